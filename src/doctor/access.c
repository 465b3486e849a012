/* The steps about what stands between this process and the counters: permission, other profilers,
 * the platform, and a SoC's memory controller. */
#include "doctor/steps.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "model/chip.h"
#include "nvidia/explain.h"
#include "nvidia/machine.h"
#include "nvidia/profilers.h"
#include "platform/preflight.h"
#include "platform/probe.h"

enum {
    MOST_PROCESSES_SHOWN = 4
};

static void keep_from_counters(struct wm_gpu_state *state)
{
    state->no_stat = state->no_record = true;
}

void wm_examine_permission(struct wm_examination *examination)
{
    static const struct {
        const char *name;
        const char *text;
    } findings[] = {
        [WM_ACCESS_UNKNOWN] = {"unknown", "the driver does not publish its rule"},
        [WM_ACCESS_EVERYONE] = {"everyone", "every user may read the counters"},
        [WM_ACCESS_PRIVILEGED] = {"privileged",
                                  "the counters are restricted, and this process may read them"},
        [WM_ACCESS_DENIED] = {"denied", "the counters are restricted"},
    };
    const struct wm_checkup *checkup = examination->checkup;
    enum wm_counter_access access = wm_machine_access(wm_machine());
    json_object_set_new(checkup->facts, "permission", json_string(findings[access].name));
    struct wm_check *check = examination->permission =
        wm_checkup_begin(examination->checkup, "permission",
                         checkup->device_count || access != WM_ACCESS_UNKNOWN, "no GPU");
    if (check->skipped)
        return;
    wm_check_say(check, "%s", findings[access].text);
    struct wm_problem problem = {0};
    wm_check_permission(&problem);
    if (wm_check_take(check, &problem))
        return;
    for (size_t i = 0; i < checkup->device_count; i++) {
        keep_from_counters(&examination->gpus[i]);
        examination->gpus[i].no_trace |= !wm_machine_allows_trace(wm_machine());
    }
}

static void list_processes(struct wm_check *check, const struct wm_device *device, json_t *facts)
{
    struct wm_gpu_process *processes;
    size_t count;
    struct wm_fault ignored;
    if (!wm_nvml_processes(device->uuid, &processes, &count, &ignored))
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct wm_gpu_process *process = &processes[i];
        if (process->is_local && process->pid == getpid())
            continue;
        if (json_array_size(list) < MOST_PROCESSES_SHOWN)
            wm_check_say(check, "GPU %d is also used by process %d (%s)", device->ordinal,
                         process->pid, *process->name ? process->name : "not visible from here");
        json_array_append_new(list, json_pack("{si so}", "pid", process->pid, "name",
                                              wm_json_text(*process->name ? process->name : NULL)));
    }
    if (json_array_size(list) > MOST_PROCESSES_SHOWN)
        wm_check_say(check, "GPU %d is used by %zu more", device->ordinal,
                     json_array_size(list) - MOST_PROCESSES_SHOWN);
    json_object_set_new(facts, "processes", list);
    free(processes);
}

void wm_examine_holders(struct wm_examination *examination)
{
    const struct wm_checkup *checkup = examination->checkup;
    size_t count;
    struct wm_profiler *profilers = wm_find_profilers(&count);
    struct wm_check *check = examination->holders =
        wm_checkup_begin(examination->checkup, "holders", checkup->device_count > 0, "no GPU");
    if (!count && !check->skipped)
        wm_check_say(check, "no other profiler was seen");
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        wm_check_say(check, "%s is running, as process %d", profilers[i].name, profilers[i].pid);
        json_array_append_new(
            list, json_pack("{ss si}", "name", profilers[i].name, "pid", profilers[i].pid));
    }
    json_object_set_new(checkup->facts, "profilers", list);
    free(profilers);
    const char *injected = getenv("CUDA_INJECTION64_PATH");
    if (injected && *injected)
        wm_check_say(check, "CUDA_INJECTION64_PATH names %s, which warpmeter displaces", injected);
    for (size_t i = 0; i < checkup->device_count; i++)
        list_processes(check, &checkup->devices[i],
                       json_array_get(json_object_get(checkup->facts, "gpus"), i));
}

static void note_platform(struct wm_check *check, json_t *names, bool holds, const char *name,
                          const char *text)
{
    size_t lines = check->lines.count;
    if (holds)
        wm_check_say(check, "%s", text);
    if (check->lines.count > lines)
        json_array_append_new(names, json_string(name));
}

static void describe_platform(const struct wm_examination *examination, struct wm_check *check,
                              json_t *names)
{
    static const struct {
        const char *trait;
        const char *text;
    } systems[] = {
        {"container", "a container, in which the host's driver decides on permission"},
        {"docker", "Docker"},
        {"podman", "Podman"},
        {"apptainer", "Apptainer"},
        {"kubernetes", "Kubernetes"},
        {"wsl", "WSL, where counters need Windows 11 and are allowed in NVIDIA's Control Panel"},
        {"jetson", "a Jetson, where profiling needs root"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(systems); i++)
        note_platform(check, names, wm_machine_is(wm_machine(), systems[i].trait), systems[i].trait,
                      systems[i].text);
    note_platform(check, names, examination->system.confidential, "confidential",
                  examination->system.developer_tools
                      ? "confidential computing, in its mode for developer tools"
                      : "confidential computing");
    for (size_t i = 0; i < examination->checkup->device_count; i++) {
        const struct wm_nvml_gpu *gpu = &examination->gpus[i].nvml;
        note_platform(check, names, gpu->is_mig_instance, "mig",
                      "MIG: the units that an instance shares with others cannot be counted");
        note_platform(check, names, gpu->is_virtual, "vgpu",
                      "a virtual GPU, whose host must enable profiling");
        note_platform(check, names, examination->checkup->devices[i].attributes.uses_mps, "mps",
                      "MPS: programs started here become its clients");
        note_platform(check, names, gpu->one_process_only, "exclusive",
                      "the compute mode admits one process at a time");
    }
    if (!check->lines.count)
        wm_check_say(check, "no container, WSL, MIG, MPS, vGPU, confidential computing or Jetson");
}

void wm_examine_platform(struct wm_examination *examination)
{
    const struct wm_checkup *checkup = examination->checkup;
    struct wm_check *check = wm_checkup_add(examination->checkup, "platform");
    json_t *names = json_array();
    describe_platform(examination, check, names);
    json_object_set_new(checkup->facts, "platform", names);
    for (size_t i = 0; i < checkup->device_count; i++) {
        const struct wm_cupti *cupti = examination->cupti_has_names ? examination->cupti : NULL;
        struct wm_gpu_state *state = &examination->gpus[i];
        struct wm_problem problem = {0};
        bool was_clear = !state->no_stat;
        if (examination->system.confidential && !examination->system.developer_tools) {
            wm_explain_result("CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED", &problem);
            state->no_trace = true;
        } else if (state->nvml.compute_prohibited) {
            wm_explain_result("CUDA_ERROR_DEVICE_UNAVAILABLE", &problem);
            state->no_trace = true;
        } else if (wm_check_platform(cupti, &checkup->devices[i], WM_MODE_KERNEL, &problem) &&
                   was_clear) {
            wm_problem_copy(&problem, &state->failure);
            state->no_trace |= problem.reason == WM_DRIVER_TOO_OLD;
        }
        if (!wm_check_take(check, &problem))
            keep_from_counters(state);
    }
}

void wm_examine_soc(struct wm_examination *examination)
{
    struct wm_soc_probe probe;
    if (!wm_soc_probe(&probe))
        return;
    struct wm_check *check = wm_checkup_add(examination->checkup, "soc");
    json_t *facts = json_object();
    for (const struct wm_soc_fact *fact = probe.facts; fact < probe.facts + probe.fact_count;
         fact++) {
        wm_check_say(check, "%s: %s", fact->key, fact->text);
        json_object_set_new(facts, fact->key,
                            isnan(fact->number) ? wm_json_text(fact->text)
                                                : json_real(fact->number));
    }
    json_object_set_new(examination->checkup->facts, "soc", facts);
    for (size_t i = 0; i < probe.problem_count; i++) {
        struct wm_problem problem = {0};
        wm_problem_copy(&problem, &probe.problems[i]);
        wm_check_take(check, &problem);
    }
    examination->has_soc_bandwidth =
        json_object_get(facts, "emc_utilization") || json_object_get(facts, "dram_bandwidth");
    wm_soc_probe_clear(&probe);
}
