#include <stdlib.h>

#include "base/clock.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "collect/collect.h"
#include "collect/program.h"
#include "collect/signals.h"
#include "nvidia/locate.h"

#define SHORTEST_INTERVAL WM_MICROSECOND
#define DEFAULT_INTERVAL (100 * WM_MICROSECOND)

struct settings {
    struct wm_strings metrics;
    uint64_t interval;
    uint64_t duration;
    const char *output;
    bool no_trace;
    bool strict;
};

#define AT(field) offsetof(struct settings, field)

static const struct wm_option options[] = {
    {"metrics", 'm', WM_OPTION_LIST, AT(metrics), "LIST",
     "comma-separated metrics (default @timeline)"},
    {"interval", 'i', WM_OPTION_DURATION, AT(interval), "TIME",
     "the length of a sample (default 100us)"},
    {"duration", 'd', WM_OPTION_DURATION, AT(duration), "TIME",
     "watch every GPU for this long, with no program"},
    {"output", 'o', WM_OPTION_TEXT, AT(output), "FILE", WM_OUTPUT_HELP},
    {"no-trace", 0, WM_OPTION_FLAG, AT(no_trace), NULL,
     "put nothing into the program; only sample"},
    {"strict", 0, WM_OPTION_FLAG, AT(strict), NULL,
     "exit with 3 if anything is missing or suspect"},
    {0},
};

extern const struct wm_command wm_record_command;

static void warn(const struct wm_problem *finding)
{
    wm_problem_print(stderr, "warpmeter", finding);
}

static void warn_of_missing(const struct wm_samplers *samplers)
{
    struct wm_strings told = {0};
    for (size_t i = 0; i < samplers->count; i++) {
        const struct wm_request *request = &samplers->items[i]->timeline.request;
        for (const struct wm_metric *metric = request->metrics;
             metric < request->metrics + request->metric_count; metric++) {
            char *subject = wm_format("warpmeter: %s will be missing", metric->request);
            if (metric->problem.reason && wm_strings_find(&told, subject) < 0)
                wm_problem_print(stderr, subject, &metric->problem);
            wm_strings_take(&told, subject);
        }
    }
    wm_strings_clear(&told);
}

/* What a trace gives each launch. With no sampler, the rest of the request is missing there. */
static void describe_launches(const struct wm_samplers *samplers, const struct wm_strings *lists,
                              struct wm_request *request)
{
    struct wm_catalog *catalog = wm_catalog_of_counters(
        NULL, WM_MODE_KERNEL, &(struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM}, 1);
    wm_resolve(catalog, "duration", request);
    if (!samplers->count && !lists->count)
        wm_resolve(catalog, "@timeline", request);
    for (size_t i = 0; !samplers->count && i < lists->count; i++)
        wm_resolve(catalog, lists->items[i], request);
    for (size_t i = 0; i < request->metric_count; i++)
        if (request->metrics[i].problem.reason == WM_NOT_COLLECTED)
            wm_problem_copy(&request->metrics[i].problem, &samplers->findings[0]);
    wm_catalog_close(catalog);
}

/* A signal ends it early, with all that was sampled. */
static void watch(struct wm_recorder *recorder, struct wm_writer *writer, uint64_t duration,
                  struct wm_problem *error)
{
    uint64_t period = wm_recorder_period(recorder), end = wm_now() + duration;
    for (uint64_t now;
         !wm_signals_ending() && (now = wm_now()) < end && wm_writer_commit(writer, error);) {
        wm_sleep(end - now < period ? end - now : period);
        wm_recorder_poll(recorder);
    }
}

static int record(const struct settings *settings, char **program, const char *path,
                  int *wait_status)
{
    struct wm_problem error = {0};
    struct wm_samplers samplers = {0};
    bool traces = program[0] && !settings->no_trace;
    wm_cupti_follow_program(program[0]);
    wm_progress_begin("looking at the GPU");
    bool opened = (!program[0] || wm_program_exists(program[0], &error)) &&
                  wm_samplers_open(&samplers,
                                   &(struct wm_sampler_options){.metrics = &settings->metrics,
                                                                .interval_ns = settings->interval,
                                                                .traces = traces},
                                   &error);
    wm_progress_end();
    traces = traces && samplers.cupti;
    struct wm_request durations = {0};
    if (traces)
        describe_launches(&samplers, &settings->metrics, &durations);
    struct wm_writer *writer = opened ? wm_begin_session(path, &durations, program, &error) : NULL;
    if (!writer) {
        wm_request_clear(&durations);
        wm_samplers_close(&samplers);
        return wm_exit_with(&error);
    }
    warn_of_missing(&samplers);
    if (!samplers.count)
        fputs("warpmeter: nothing can be sampled, so only kernels and their times will be traced\n",
              stderr);
    struct wm_recorder *recorder = wm_recorder_start(&samplers, writer, warn);
    if (program[0] && !settings->no_trace && !traces)
        wm_writer_add_finding(
            writer,
            &(struct wm_problem){.reason = WM_NOT_COLLECTED,
                                 .message = "kernels were not traced, as that needs a GPU and a "
                                            "CUPTI that suits it; see `warpmeter doctor`"});
    if (program[0])
        wm_collect(&(struct wm_collect_options){.program = program,
                                                .work = traces ? WM_WORK_TRACE : WM_WORK_NONE,
                                                .cupti = samplers.cupti,
                                                .request = &durations,
                                                .recorder = recorder,
                                                .on_failure = warn},
                   writer, wait_status, &error);
    else
        watch(recorder, writer, settings->duration, &error);
    wm_recorder_stop(recorder);
    wm_recorder_free(recorder);
    wm_request_clear(&durations);
    bool found_no_gpu = !samplers.count && samplers.findings[0].reason == WM_NO_DEVICE;
    wm_samplers_close(&samplers);
    int status = wm_end_session(writer, settings->strict, &error);
    return found_no_gpu ? WM_EXIT_FAILED : status;
}

static int check_and_record(const struct settings *settings, char **program, int *wait_status)
{
    const struct wm_command *command = &wm_record_command;
    if (!program[0] == !settings->duration)
        return wm_usage_error(command, "give either --duration or a program to run, after --");
    if (settings->interval < SHORTEST_INTERVAL)
        return wm_usage_error(command, "--interval takes 1us or more");
    if (wm_strings_find(&settings->metrics, "") >= 0)
        return wm_usage_error(command, "--metrics is empty");
    if (!*settings->output)
        return wm_usage_error(command, "--output needs a file name");
    struct wm_problem error = {0};
    char *path = wm_output_path(settings->output, &error);
    int status = path ? record(settings, program, path, wait_status) : wm_exit_with(&error);
    free(path);
    return status;
}

static int run(int argc, char **argv)
{
    struct settings settings = {.output = WM_DEFAULT_RECORDING, .interval = DEFAULT_INTERVAL};
    int status;
    int wait_status = 0;
    setvbuf(stderr, NULL, _IOLBF, 0);
    char **program = wm_parse_options(&wm_record_command, argc, argv, &settings, &status);
    if (program)
        status = check_and_record(&settings, program, &wait_status);
    wm_strings_clear(&settings.metrics);
    return wait_status ? wm_program_pass_on(wait_status) : status;
}

const struct wm_command wm_record_command = {
    .name = "record",
    .summary = "Sample counters over time, under a program's kernels or for the whole GPU.",
    .usage = "warpmeter record [OPTION...] (--duration TIME | -- PROGRAM [ARGUMENT...])",
    .examples = "  warpmeter record -- python train.py\n"
                "  warpmeter record -i 20us -m dram_read_bytes,tensor_active -- ./app\n"
                "  warpmeter record --duration 10s\n",
    .options = options,
    .takes_program = true,
    .run = run,
};
