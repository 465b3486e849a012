#include "platform/pmu.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/data.h"
#include "base/sysroot.h"
#include "platform/event.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* What read() gives for an event. */
struct reading {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

struct wm_pmu_event {
    int file;
    struct reading last;
};

static void explain_refusal(struct wm_problem *problem, const char *pmu, const char *event)
{
    if (errno != EACCES && errno != EPERM) {
        wm_fail(problem, WM_UNSUPPORTED_PLATFORM, "the kernel refused to count %s/%s/: %s", pmu,
                event, strerror(errno));
        return;
    }
    wm_fail(problem, WM_NO_PERMISSION,
            "the memory PMU %s counts for the whole machine, which needs root or CAP_PERFMON", pmu);
    wm_offer_command(problem, "sudo warpmeter ...", "the same command, as root");
    wm_offer_command(problem, "sudo sysctl kernel.perf_event_paranoid=0", "for every user");
}

static void open_event(struct wm_pmu_counter *counter, const char *folder, const char *event,
                       const char *terms)
{
    struct perf_event_attr attributes;
    int cpu;
    if (!wm_event_describe(folder, event, terms, &attributes, &cpu, &counter->problem))
        return;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int file = (int)syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        explain_refusal(&counter->problem, basename(folder), event);
    else
        WM_APPEND(counter->events, counter->event_count)->file = file;
}

static void open_row(struct wm_pmu_counter *counter, const struct wm_table *table, size_t row)
{
    const char *event = wm_table_cell(table, row, "event");
    char *pattern = wm_format(PMU_FOLDER "/%s/events/%s", wm_table_cell(table, row, "pmus"), event);
    struct wm_strings paths = {0};
    wm_sysroot_glob(pattern, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        char *folder = paths.items[i];
        folder[strlen(folder) - strlen("/events/") - strlen(event)] = '\0';
        wm_strings_add(&counter->pmus, basename(folder));
        if (!counter->problem.reason)
            open_event(counter, folder, event, wm_table_cell(table, row, "terms"));
    }
    const char *note = wm_table_cell(table, row, "note");
    counter->note = paths.count && *note ? wm_strdup(note) : NULL;
    counter->bytes_per_count = strtod(wm_table_cell(table, row, "bytes"), NULL);
    wm_strings_clear(&paths);
    free(pattern);
}

bool wm_pmu_open(struct wm_pmu_counter *counter, const char *name)
{
    const struct wm_table *table = wm_data(WM_DATA_SOC_EVENTS);
    *counter = (struct wm_pmu_counter){0};
    for (size_t row = 0; row < table->rows && !counter->pmus.count; row++)
        if (strcmp(wm_table_cell(table, row, "counter"), name) == 0)
            open_row(counter, table, row);
    if (!counter->pmus.count)
        wm_fail(&counter->problem, WM_NOT_ON_CHIP,
                "this kernel has no memory PMU that counts %s, so that part of the traffic cannot "
                "be told from the rest",
                name);
    return !counter->problem.reason;
}

double wm_pmu_read(struct wm_pmu_counter *counter, char **cause)
{
    if (counter->problem.reason)
        return NAN;
    double bytes = 0;
    for (size_t i = 0; i < counter->event_count; i++) {
        struct wm_pmu_event *event = &counter->events[i];
        struct reading now = event->last;
        bool answered = read(event->file, &now, sizeof(now)) == sizeof(now);
        /* With more events than counters, the kernel takes turns, and a count is only a part. */
        bool whole = now.running_ns - event->last.running_ns >=
                     (now.enabled_ns - event->last.enabled_ns) / 100 * 99;
        bytes += answered && whole
                     ? (double)(now.count - event->last.count) * counter->bytes_per_count
                     : NAN;
        event->last = now;
        if (isnan(bytes) && cause && !*cause)
            *cause = wm_format("%s %s", counter->pmus.items[i],
                               answered ? "was shared with another profiler" : "stopped counting");
    }
    return bytes;
}

void wm_pmu_close(struct wm_pmu_counter *counter)
{
    for (size_t i = 0; i < counter->event_count; i++)
        close(counter->events[i].file);
    free(counter->events);
    free(counter->note);
    wm_strings_clear(&counter->pmus);
    wm_problem_clear(&counter->problem);
    *counter = (struct wm_pmu_counter){0};
}
