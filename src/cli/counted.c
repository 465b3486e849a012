#include "cli/counted.h"

#include <stdlib.h>

#include "base/kernel_name.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "cli/stat_plan.h"
#include "collect/program.h"
#include "collect/soc_total.h"

struct job {
    struct wm_collect_options options;
    struct wm_stat_plan plan;
};

const char *const wm_pass_modes[WM_PASS_MODE_COUNT] = {
    [WM_PASSES_AUTO] = "auto", [WM_PASSES_REPLAY] = "replay", [WM_PASSES_RERUN] = "rerun"};

static void announce_run(size_t run, size_t runs)
{
    fprintf(stderr, "warpmeter: run %zu of %zu\n", run, runs);
}

static void warn_of_stuck(const char *kernel)
{
    char *name = wm_kernel_bare_name(kernel);
    wm_print_line(stderr,
                  "warpmeter: %s is taking long, and no other kernel can start while it is "
                  "counted. If it is waiting for one, press Ctrl-C and add --exclude '%s'.",
                  name, name);
    free(name);
}

static void explain_plan(const struct job *job)
{
    wm_stat_plan_print(stderr, &job->plan);
    size_t passes = wm_plan_passes(&job->plan.chips.items->groups);
    if (passes > 1 && job->options.passes == WM_PASSES_AUTO)
        fprintf(stderr, "warpmeter: %zu passes: %s\n", passes,
                job->plan.chips.items->groups.apart
                    ? "launches take turns; --passes rerun counts every one"
                    : "new kernels are replayed, then launches take turns");
}

static void describe_run(const struct job *job, struct wm_writer *writer)
{
    json_t *info = wm_device_info(&job->plan.preflight.device), *value;
    const char *key;
    json_object_foreach(info, key, value)
    {
        wm_writer_set_info(writer, key, "%s", json_string_value(value));
    }
    json_decref(info);
    wm_writer_set_info(writer, "passes", "%zu", wm_plan_passes(&job->plan.chips.items->groups));
    wm_writer_set_info(writer, "pass_mode", "%s", wm_pass_modes[job->options.passes]);
    wm_writer_set_info(writer, "every", "%u", job->options.every);
    if (job->plan.preflight.obstacle.reason)
        wm_writer_add_finding(writer, &job->plan.preflight.obstacle);
}

/* On a SoC, its whole memory traffic is sampled beside the kernels'. */
static void collect(struct job *job, struct wm_writer *writer, int *wait_status,
                    struct wm_problem *error)
{
    struct wm_samplers soc = {0};
    struct wm_recorder *recorder = job->options.recorder =
        wm_soc_open_total(&soc) ? wm_recorder_start(&soc, writer, NULL) : NULL;
    wm_collect(&job->options, writer, wait_status, error);
    if (recorder)
        wm_recorder_stop(recorder);
    wm_recorder_free(recorder);
    wm_samplers_close(&soc);
}

int wm_run_counted(const char *path, const struct wm_strings *metrics,
                   const struct wm_collect_options *options,
                   const struct wm_report_settings *summary, int *wait_status)
{
    struct wm_problem error = {0};
    struct job job = {.options = *options};
    wm_progress_begin("looking at the GPU");
    bool planned = wm_stat_plan(metrics, &job.plan, &error);
    wm_progress_end();
    struct wm_writer *writer =
        planned ? wm_begin_session(path, &job.plan.request, options->program, &error) : NULL;
    if (writer) {
        job.options.request = &job.plan.request;
        job.options.chips = &job.plan.chips;
        job.options.on_run = announce_run;
        job.options.on_stuck = warn_of_stuck;
        job.options.cupti = job.plan.preflight.cupti;
        job.options.work = job.plan.preflight.obstacle.reason ? WM_WORK_TIME : WM_WORK_COUNT;
        explain_plan(&job);
        describe_run(&job, writer);
        collect(&job, writer, wait_status, &error);
    }
    int status = writer ? wm_end_session(writer, summary, &error) : wm_exit_with(&error);
    bool found_no_gpu = job.plan.preflight.obstacle.reason == WM_NO_DEVICE;
    wm_stat_plan_clear(&job.plan);
    return found_no_gpu ? WM_EXIT_FAILED : status;
}
