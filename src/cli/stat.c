#include "cli/stat.h"

#include <stdlib.h>
#include <string.h>

#include "base/kernel_name.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/pattern.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "cli/stat_plan.h"
#include "collect/collect.h"
#include "collect/program.h"
#include "collect/recorder.h"
#include "collect/soc_total.h"
#include "nvidia/locate.h"

struct settings {
    struct wm_strings metrics;
    const char *kernels;
    const char *excluded;
    const char *ranges;
    const char *excluded_ranges;
    const char *output;
    const char *passes;
    uint64_t launch_skip;
    uint64_t launch_count;
    uint64_t batch;
    uint64_t every;
    bool strict;
};

struct job {
    const struct settings *settings;
    struct wm_collect_options options;
    char *path;
    struct wm_stat_plan plan;
};

enum {
    LARGEST_EVERY = 1000000
};

#define AT(field) offsetof(struct settings, field)

static const struct wm_option options[] = {
    {"metrics", 'm', WM_OPTION_LIST, AT(metrics), "LIST",
     "comma-separated metrics (default @default)"},
    {"kernel", 'k', WM_OPTION_TEXT, AT(kernels), "REGEX", "only kernels whose name matches"},
    {"exclude", 'x', WM_OPTION_TEXT, AT(excluded), "REGEX", "leave out kernels whose name matches"},
    {"range", 'r', WM_OPTION_TEXT, AT(ranges), "REGEX", "only launches inside such an NVTX range"},
    {"exclude-range", 0, WM_OPTION_TEXT, AT(excluded_ranges), "REGEX",
     "leave out launches inside such an NVTX range"},
    {"launch-skip", 's', WM_OPTION_COUNT, AT(launch_skip), "N",
     "skip each process's first N matching launches"},
    {"launch-count", 'c', WM_OPTION_COUNT, AT(launch_count), "N",
     "then measure at most N launches"},
    {"output", 'o', WM_OPTION_TEXT, AT(output), "FILE", WM_OUTPUT_HELP},
    {"passes", 0, WM_OPTION_TEXT, AT(passes), "MODE", "for several passes: auto, replay or rerun"},
    {"every", 0, WM_OPTION_COUNT, AT(every), "N", "count one batch in N, and only time the others"},
    {"batch", 0, WM_OPTION_COUNT, AT(batch), "N",
     "launches in a batch; more is faster, takes memory"},
    {"strict", 0, WM_OPTION_FLAG, AT(strict), NULL, "exit with 3 if anything is missing"},
    {0},
};

static const char *const pass_modes[] = {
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
    wm_writer_set_info(writer, "pass_mode", "%s", pass_modes[job->options.passes]);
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

static int record_and_report(struct job *job, int *wait_status)
{
    struct wm_problem error = {0};
    const char *path = job->path = wm_output_path(job->settings->output, &error);
    wm_cupti_follow_program(job->options.program[0]);
    wm_progress_begin("looking at the GPU");
    bool planned = path && wm_program_exists(job->options.program[0], &error) &&
                   wm_stat_plan(&job->settings->metrics, &job->plan, &error);
    wm_progress_end();
    struct wm_writer *writer =
        planned ? wm_begin_session(path, &job->plan.request, job->options.program, &error) : NULL;
    if (!writer)
        return wm_exit_with(&error);
    job->options.cupti = job->plan.preflight.cupti;
    job->options.work = job->plan.preflight.obstacle.reason ? WM_WORK_TIME : WM_WORK_COUNT;
    explain_plan(job);
    describe_run(job, writer);
    collect(job, writer, wait_status, &error);
    int status = wm_end_session(writer, job->settings->strict, &error);
    return job->plan.preflight.obstacle.reason == WM_NO_DEVICE ? WM_EXIT_FAILED : status;
}

static enum wm_passes pass_mode(const struct settings *settings)
{
    enum wm_passes mode = 0;
    while (mode < WM_COUNT_OF(pass_modes) && strcmp(pass_modes[mode], settings->passes) != 0)
        mode++;
    return mode;
}

/* Gives 0, or the exit status. */
static int check_settings(const struct settings *settings, char **program)
{
    const struct wm_command *command = &wm_stat_command;
    if (!program[0])
        return wm_usage_error(command, "name a program to run, after --");
    if (pass_mode(settings) == WM_COUNT_OF(pass_modes))
        return wm_usage_error(command, "--passes takes auto, replay or rerun, not '%s'",
                              settings->passes);
    if (settings->batch < 1 || settings->batch > WM_LARGEST_BATCH)
        return wm_usage_error(command, "--batch takes 1 to %d", WM_LARGEST_BATCH);
    if (settings->every < 1 || settings->every > LARGEST_EVERY)
        return wm_usage_error(command, "--every takes 1 to %d", LARGEST_EVERY);
    if (settings->every > 1 && pass_mode(settings) != WM_PASSES_AUTO)
        return wm_usage_error(command,
                              "--every cannot go with --passes %s, which counts every launch",
                              settings->passes);
    if (settings->launch_count < 1)
        return wm_usage_error(command, "--launch-count takes 1 or more");
    if (wm_strings_find(&settings->metrics, "") >= 0)
        return wm_usage_error(command, "--metrics is empty");
    if (!*settings->output)
        return wm_usage_error(command, "--output needs a file name");
    return 0;
}

static int run_job(const struct settings *settings, char **program, int *wait_status)
{
    int status = check_settings(settings, program);
    struct wm_problem error = {0};
    regex_t *patterns[] = {wm_pattern_compile(settings->kernels, &error),
                           wm_pattern_compile(settings->excluded, &error),
                           wm_pattern_compile(settings->ranges, &error),
                           wm_pattern_compile(settings->excluded_ranges, &error)};
    if (error.reason)
        status = wm_exit_with(&error);

    struct job job = {.settings = settings};
    job.options = (struct wm_collect_options){.program = program,
                                              .request = &job.plan.request,
                                              .chips = &job.plan.chips,
                                              .passes = pass_mode(settings),
                                              .selection = {patterns[0], patterns[1]},
                                              .ranges = {patterns[2], patterns[3]},
                                              .launch_skip = settings->launch_skip,
                                              .launch_count = settings->launch_count,
                                              .batch_size = (uint32_t)settings->batch,
                                              .every = (uint32_t)settings->every,
                                              .on_run = announce_run,
                                              .on_stuck = warn_of_stuck};
    if (status == 0)
        status = record_and_report(&job, wait_status);
    wm_stat_plan_clear(&job.plan);
    free(job.path);
    for (size_t i = 0; i < WM_COUNT_OF(patterns); i++)
        wm_pattern_free(patterns[i]);
    return status;
}

static int run(int argc, char **argv)
{
    struct settings settings = {.output = WM_DEFAULT_RECORDING,
                                .passes = pass_modes[WM_PASSES_AUTO],
                                .launch_count = UINT64_MAX,
                                .batch = WM_DEFAULT_BATCH,
                                .every = 1};
    int status;
    int wait_status = 0;
    /* Whole lines, so that a table is not written cell by cell. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    char **program = wm_parse_options(&wm_stat_command, argc, argv, &settings, &status);
    if (program)
        status = run_job(&settings, program, &wait_status);
    wm_strings_clear(&settings.metrics);
    return wait_status ? wm_program_pass_on(wait_status) : status;
}

const struct wm_command wm_stat_command = {
    .name = "stat",
    .summary = "Run a program and count each of its kernel launches.",
    .usage = "warpmeter stat [OPTION...] -- PROGRAM [ARGUMENT...]",
    .examples = "  warpmeter stat -- python train.py\n"
                "  warpmeter stat -m dram__bytes_read.sum,flops_fp32 -k gemm -- ./app\n"
                "  warpmeter stat --launch-skip 1000 --launch-count 500 -o step.db -- ./app\n"
                "  warpmeter stat --exclude-range warmup -- python train.py\n"
                "  warpmeter stat --every 20 -- python train.py\n",
    .options = options,
    .takes_program = true,
    .run = run,
};
