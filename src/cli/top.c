#include "output/top/top.h"

#include "base/clock.h"
#include "cli/command.h"
#include "cli/progress.h"

#define SHORTEST_INTERVAL (10 * WM_MILLISECOND)

struct settings {
    struct wm_strings metrics;
    struct wm_top_options top;
    bool strict;
};

#define AT(field) offsetof(struct settings, field)

static const struct wm_option options[] = {
    {"metrics", 'm', WM_OPTION_LIST, AT(metrics), "LIST",
     "comma-separated metrics (default @live)"},
    {"interval", 'i', WM_OPTION_DURATION, AT(top.interval_ns), "TIME",
     "the time between refreshes (default 1s)"},
    {"count", 'n', WM_OPTION_COUNT, AT(top.refreshes), "N", "end after N refreshes"},
    {"duration", 'd', WM_OPTION_DURATION, AT(top.duration_ns), "TIME", "end after this long"},
    {"prometheus", 0, WM_OPTION_OUTPUT, AT(top.prometheus), "FILE",
     "keep FILE up to date for node_exporter's textfile collector"},
    {"strict", 0, WM_OPTION_FLAG, AT(strict), NULL,
     "exit with 3 if anything was missing or suspect"},
    {0},
};

extern const struct wm_command wm_top_command;

static int watch(const struct settings *settings)
{
    struct wm_problem error = {0};
    struct wm_samplers samplers = {0};
    struct wm_sampler_options wanted = {
        .metrics = &settings->metrics, .interval_ns = settings->top.interval_ns, .live = true};
    wm_progress_begin("looking at the GPU");
    bool opened = wm_samplers_open(&samplers, &wanted, &error);
    wm_progress_end();
    bool incomplete = false;
    bool done = opened && wm_top_run(&samplers, &settings->top, &incomplete, &error);
    wm_samplers_close(&samplers);
    if (!done)
        return wm_exit_with(&error);
    return settings->strict && incomplete ? WM_EXIT_INCOMPLETE : WM_EXIT_DONE;
}

static int check_and_watch(const struct settings *settings, char **operands)
{
    const struct wm_command *command = &wm_top_command;
    if (operands[0])
        return wm_usage_error(command, "top watches every GPU and runs no program; "
                                       "`warpmeter record -- PROGRAM` does");
    if (settings->top.interval_ns < SHORTEST_INTERVAL)
        return wm_usage_error(command,
                              "--interval takes 10ms or more; `warpmeter record` samples faster");
    if (!settings->top.refreshes)
        return wm_usage_error(command, "--count takes 1 or more");
    if (wm_strings_find(&settings->metrics, "") >= 0)
        return wm_usage_error(command, "--metrics is empty");
    return watch(settings);
}

static int run(int argc, char **argv)
{
    struct settings settings = {.top = {.interval_ns = WM_SECOND, .refreshes = UINT64_MAX}};
    int status;
    char **operands = wm_parse_options(&wm_top_command, argc, argv, &settings, &status);
    if (operands)
        status = check_and_watch(&settings, operands);
    wm_strings_clear(&settings.metrics);
    return status;
}

const struct wm_command wm_top_command = {
    .name = "top",
    .summary = "Watch the activity of every GPU, and of a Jetson's memory, as it happens.",
    .usage = "warpmeter top [OPTION...]",
    .examples = "  warpmeter top\n"
                "  warpmeter top -i 200ms -m dram_bandwidth,tensor_active -n 50 >log.txt\n"
                "  warpmeter top --prometheus /var/lib/node_exporter/gpu.prom >/dev/null\n",
    .options = options,
    .run = run,
};
