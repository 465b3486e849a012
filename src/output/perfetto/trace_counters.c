#include "output/perfetto/trace_counters.h"

#include <math.h>
#include <stdlib.h>

#include "output/common/placement.h"

#define NO_DATA "no data"

/* Consecutive samples that lack a value for one reason. */
struct hole {
    uint64_t track;
    /* A constant, or NULL while none is open. */
    const char *why;
    int64_t start_ns;
    int64_t end_ns;
};

struct counter {
    /* 0 for a missing or suspect series. */
    uint64_t track;
    struct hole hole;
};

struct writer {
    struct wm_trace *trace;
    const struct wm_track *track;
    int64_t shift_ns;
    uint64_t group;
    struct hole unsampled;
    size_t gaps_written;
    struct counter *counters;
};

static void close_hole(struct writer *writer, struct hole *hole)
{
    if (hole->why)
        wm_trace_slice(writer->trace, hole->track, hole->start_ns + writer->shift_ns,
                       hole->end_ns + writer->shift_ns, NO_DATA, hole->why);
    hole->why = NULL;
}

static void widen_hole(struct writer *writer, struct hole *hole, const char *why, int64_t start_ns,
                       int64_t end_ns)
{
    if (hole->why != why || hole->end_ns != start_ns) {
        close_hole(writer, hole);
        hole->why = why;
        hole->start_ns = start_ns;
    }
    hole->end_ns = end_ns;
}

static void write_gaps(struct writer *writer, int64_t until_ns)
{
    const struct wm_outline *outline = &writer->track->outline;
    for (; writer->gaps_written < outline->gap_count; writer->gaps_written++) {
        const struct wm_gap *gap = &outline->gaps[writer->gaps_written];
        if (gap->start_ns >= until_ns)
            break;
        char *why = wm_format("gap: %s", gap->cause);
        widen_hole(writer, &writer->unsampled, why, gap->start_ns, gap->end_ns);
        close_hole(writer, &writer->unsampled);
        free(why);
    }
}

static void write_value(struct writer *writer, size_t series, const struct wm_point *point)
{
    struct counter *counter = &writer->counters[series];
    if (isfinite(point->values[series])) {
        wm_trace_value(writer->trace, counter->track, point->start_ns + writer->shift_ns,
                       point->values[series]);
        return;
    }
    if (!counter->hole.track) {
        char *name = wm_format("%s: " NO_DATA, writer->track->series[series].metric->request);
        counter->hole.track = wm_trace_add_track(writer->trace, writer->group, name);
        free(name);
    }
    static const char why[] = "no value: a counter was not read, or the formula divides by zero";
    widen_hole(writer, &counter->hole, why, point->start_ns, point->end_ns);
}

static void write_point(void *argument, const struct wm_point *point)
{
    static const char *const owners[] = {
        [WM_STRADDLING] = "across a context switch", [WM_OTHER] = "other contexts' time"};
    struct writer *writer = argument;
    write_gaps(writer, point->start_ns);
    if (point->owner != WM_OWN) {
        widen_hole(writer, &writer->unsampled, owners[point->owner], point->start_ns,
                   point->end_ns);
        return;
    }
    for (size_t i = 0; i < writer->track->series_count; i++)
        if (writer->counters[i].track)
            write_value(writer, i, point);
}

/* A series that cannot be trusted gets no counter, but one slice that says why. */
static uint64_t add_series(struct writer *writer, const struct wm_series *series, int64_t start_ns,
                           int64_t end_ns)
{
    const struct wm_metric *metric = series->metric;
    const struct wm_value *mean = &series->mean;
    if (wm_has_number(mean->state)) {
        char *unit =
            wm_format("%s%s%s", metric->unit, isnan(series->totals[WM_OWN]) ? "" : " a sample",
                      metric->proxy ? " (estimated from a proxy)" : "");
        uint64_t counter = wm_trace_add_counter(writer->trace, writer->group, metric->request,
                                                unit + (*unit == ' '));
        free(unit);
        return counter;
    }
    char *why = wm_format("%s: %s", wm_state_name(mean->state), mean->problem->message);
    uint64_t track = wm_trace_add_track(writer->trace, writer->group, metric->request);
    wm_trace_note_text(writer->trace, "reason", wm_reason_name(mean->problem->reason));
    wm_trace_slice(writer->trace, track, start_ns, end_ns, NO_DATA, why);
    free(why);
    return 0;
}

bool wm_trace_counters(struct wm_trace *trace, const struct wm_track *track, int64_t shift_ns,
                       int64_t start_ns, int64_t end_ns, struct wm_problem *error)
{
    char *title = wm_track_title(track);
    struct writer writer = {.trace = trace,
                            .track = track,
                            .shift_ns = shift_ns,
                            .group = wm_trace_add_track(trace, 0, title),
                            .counters = wm_alloc(track->series_count, sizeof(struct counter))};
    free(title);
    writer.unsampled.track = wm_trace_add_track(trace, writer.group, NO_DATA);
    for (size_t i = 0; i < track->series_count; i++)
        writer.counters[i].track = add_series(&writer, &track->series[i], start_ns, end_ns);

    int64_t first_ns, last_ns;
    wm_track_extent(track, &first_ns, &last_ns);
    if (track->outline.samples && start_ns < first_ns + shift_ns)
        wm_trace_slice(trace, writer.unsampled.track, start_ns, first_ns + shift_ns, NO_DATA,
                       "before the first sample");
    bool read = wm_track_visit(track, write_point, &writer, error);
    write_gaps(&writer, INT64_MAX);
    close_hole(&writer, &writer.unsampled);
    if (track->outline.samples && last_ns + shift_ns < end_ns)
        wm_trace_slice(trace, writer.unsampled.track, last_ns + shift_ns, end_ns, NO_DATA,
                       "after the last sample");
    for (size_t i = 0; i < track->series_count; i++)
        close_hole(&writer, &writer.counters[i].hole);
    free(writer.counters);
    return read;
}
