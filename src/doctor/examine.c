/* Takes the steps in their order, then the proof, and says what still works. */
#include "doctor/steps.h"

#include <stdlib.h>
#include <string.h>

#include "nvidia/host.h"

static void plan_proof(struct wm_checkup *checkup, const char *command, size_t gpu)
{
    *WM_APPEND(checkup->proofs, checkup->proof_count) =
        (struct wm_proof){.command = command, .device = &checkup->devices[gpu]};
}

static void take_problems(struct wm_examination *examination, struct wm_check *check,
                          const struct wm_proof *proof)
{
    struct wm_gpu_state *state = &examination->gpus[proof->device - examination->checkup->devices];
    /* A command whose other results are right has the counters, and falls back to nothing. */
    bool has_counters = !proof->problem_count;
    for (size_t i = 0; i < proof->trial_count; i++)
        has_counters |= proof->trials[i].passed;
    *(strcmp(proof->command, "stat") == 0 ? &state->no_stat : &state->no_record) = !has_counters;
    for (size_t i = 0; i < proof->problem_count; i++) {
        struct wm_problem problem = {0};
        wm_problem_copy(&problem, &proof->problems[i]);
        if (problem.reason == WM_COUNTERS_BUSY || problem.reason == WM_NO_PERMISSION) {
            wm_check_say(check, "%s could not get the counters of GPU %d", proof->command,
                         proof->device->ordinal);
            struct wm_check *owner =
                problem.reason == WM_COUNTERS_BUSY ? examination->holders : examination->permission;
            /* stat and record meet the same obstacle at different calls. */
            if (!owner->problem_count)
                wm_check_take(owner, &problem);
            wm_problem_clear(&problem);
            continue;
        }
        char *cause = problem.message;
        problem.message =
            wm_format("%s on GPU %d: %s", proof->command, proof->device->ordinal, cause);
        free(cause);
        wm_check_take(check, &problem);
    }
}

static void prove(struct wm_examination *examination)
{
    struct wm_checkup *checkup = examination->checkup;
    for (size_t i = 0; i < checkup->device_count; i++) {
        if (!examination->gpus[i].no_stat)
            plan_proof(checkup, "stat", i);
        if (!examination->gpus[i].no_record)
            plan_proof(checkup, "record", i);
    }
    struct wm_check *check =
        wm_checkup_begin(examination->checkup, "proof", checkup->proof_count > 0,
                         checkup->device_count ? "the counters are out of reach" : "no GPU");
    if (check->skipped)
        return;
    wm_prove(examination->cupti, checkup->proofs, checkup->proof_count);
    size_t trials = 0, passed = 0;
    for (const struct wm_proof *proof = checkup->proofs;
         proof < checkup->proofs + checkup->proof_count; proof++) {
        take_problems(examination, check, proof);
        trials += proof->trial_count;
        for (size_t i = 0; i < proof->trial_count; i++)
            passed += proof->trials[i].passed;
    }
    if (trials)
        wm_check_say(check, "%zu of %zu results agree with the truth", passed, trials);
    check->skipped = !trials && !check->problem_count;
}

static void list_what_works(const struct wm_examination *examination)
{
    bool counts = false, samples = false, traces = false, has_gpm = false;
    for (size_t i = 0; i < examination->checkup->device_count; i++) {
        const struct wm_gpu_state *gpu = &examination->gpus[i];
        counts |= !gpu->no_stat;
        samples |= !gpu->no_record;
        traces |= !gpu->no_trace;
        has_gpm |= gpu->nvml.has_gpm;
    }
    struct wm_problem *works = &examination->checkup->still_working;
    if (traces)
        wm_offer_command(works, "warpmeter stat -- PROGRAM",
                         counts ? "counters for each kernel"
                                : "launches and durations, without counters");
    if (samples || has_gpm || examination->has_soc_bandwidth) {
        const char *what = samples   ? "counters over time"
                           : has_gpm ? "NVML's GPM metrics, every 200 ms"
                                     : "the load on the SoC's memory";
        wm_offer_command(works, "warpmeter record --duration 10s", what);
        wm_offer_command(works, "warpmeter top", what);
    }
    wm_offer_command(works, "warpmeter report FILE", "reads recordings, and other tools' files");
    wm_offer_command(works, "warpmeter diff OLD NEW", "compares two of them");
    if (examination->cupti_has_names) {
        wm_offer_command(works, "warpmeter check --chip h100 -m METRIC", "for any chip");
        wm_offer_command(works, "warpmeter list --chip h100", "for any chip");
    }
    wm_offer_command(works, "warpmeter doctor --chip CHIP --cuda VERSION", "for another machine");
}

void wm_check_machine(struct wm_checkup *checkup)
{
    *checkup = (struct wm_checkup){.facts = json_object()};
    struct wm_problem no_cupti = {0};
    /* CUPTI is loaded before the driver starts, as it is in a run. */
    struct wm_examination examination = {checkup, .cupti = wm_host_locate(&no_cupti)};
    wm_examine_driver(&examination);
    wm_examine_gpus(&examination);
    wm_examine_cupti(&examination, &no_cupti);
    wm_examine_versions(&examination);
    wm_examine_permission(&examination);
    wm_examine_holders(&examination);
    wm_examine_platform(&examination);
    wm_examine_soc(&examination);
    prove(&examination);
    if (!wm_checkup_passed(checkup))
        list_what_works(&examination);
    for (size_t i = 0; i < checkup->device_count; i++)
        wm_problem_clear(&examination.gpus[i].failure);
    free(examination.gpus);
}
