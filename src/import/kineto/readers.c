/* The traces of PyTorch's profiler, which Kineto writes. */
#include "import/builder/reader.h"

#include <errno.h>
#include <string.h>

#include "base/units.h"
#include "import/kineto/launches.h"

static bool is_trace(const struct wm_input *input)
{
    const char *start = input->head + strspn(input->head, "\xEF\xBB\xBF \t\r\n");
    if (*start == '[')
        return start[1 + strspn(start + 1, " \t\r\n")] == '{' && strstr(start, "\"ph\"");
    return *start == '{' &&
           (strstr(start, "\"traceEvents\"") || strstr(start, "\"deviceProperties\"") ||
            strstr(start, "\"distributedInfo\""));
}

static void explain_no_kernels(const struct wm_kineto_trace *trace)
{
    struct wm_problem finding = {0};
    if (trace->launch_calls) {
        wm_fail(&finding, WM_SAMPLES_LOST,
                "%s launch calls were traced, and no kernel's record came back, as when CUPTI is "
                "older than the GPU or its driver, or serves another profiler",
                wm_format_count(trace->launch_calls).text);
        wm_offer_command(&finding, "warpmeter doctor", "checks the driver, CUPTI and the GPU");
    } else {
        wm_fail(
            &finding, WM_NOT_COLLECTED, "%s",
            trace->operators
                ? "the trace has no kernel: none ran on a GPU, its activities lack "
                  "ProfilerActivity.CUDA, or CUPTI did not start"
                : "the trace has neither kernels nor operators as PyTorch's profiler writes them");
    }
    wm_offer_command(&finding, "warpmeter record -- PROGRAM", "traces the kernels itself");
    wm_writer_add_finding(wm_builder_writer(trace->builder), &finding);
    wm_problem_clear(&finding);
}

static void store_findings(const struct wm_kineto_trace *trace, struct wm_kineto_progress progress)
{
    struct wm_builder *builder = trace->builder;
    wm_messages_store(&trace->messages, builder, true);
    if (progress.damages)
        wm_builder_finding(
            builder, WM_BAD_FILE,
            "the trace is not valid JSON in %s %s, from byte %s on: the rest of such "
            "an event was left out",
            wm_format_count(progress.damages).text, progress.damages == 1 ? "place" : "places",
            wm_format_count(progress.first_damage).text);
    if (progress.cut_short)
        wm_builder_finding(
            builder, WM_BAD_FILE,
            "the trace is cut short: %s events were read, with %s kernels and copies",
            wm_format_count(progress.events).text, wm_format_count(trace->work_count).text);
    else if (!trace->kernels && !trace->counted_count &&
             (trace->launch_calls || !trace->work_count))
        explain_no_kernels(trace);
    if (trace->untimed)
        wm_builder_finding(builder, WM_SAMPLES_LOST,
                           "%s kernels and copies have no possible times, and were left out",
                           wm_format_count(trace->untimed).text);
    if (trace->kernels && trace->counted_count)
        wm_builder_finding(builder, WM_NOT_COLLECTED,
                           "the trace's counters were left out, since it does not say which of its "
                           "launches they belong to");
}

static bool read_trace(const struct wm_input *input, struct wm_builder *builder,
                       struct wm_problem *error)
{
    struct wm_kineto_trace trace = {.builder = builder};
    struct wm_kineto_progress progress = wm_kineto_read(&trace, input->stream);
    bool read = !ferror(input->stream) ||
                wm_fail(error, WM_BAD_FILE, "cannot read %s: %s", input->name, strerror(errno));
    if (read) {
        wm_kineto_store(&trace);
        store_findings(&trace, progress);
    }
    wm_kineto_clear(&trace);
    return read;
}

static const struct wm_reader reader = {"pytorch-trace", "traces of PyTorch's profiler", is_trace,
                                        read_trace};

const struct wm_reader *const wm_kineto_readers[] = {&reader, NULL};
