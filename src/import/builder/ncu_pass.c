#include "import/builder/ncu_pass.h"

#include <math.h>
#include <stdlib.h>

#include "import/builder/ncu_facts.h"
#include "import/builder/steps.h"

/* Counters that were added with no points get none. */
static void keep_series(struct wm_ncu_pass *pass, struct wm_points points)
{
    while (pass->series_count < pass->timeline.request.counter_count)
        *WM_APPEND(pass->series, pass->series_count) = (struct wm_points){0};
    pass->series[pass->series_count - 1] = points;
}

void wm_ncu_pass_add(struct wm_ncu_pass *pass, const struct wm_foreign_metric *series,
                     struct wm_points points)
{
    if (pass->timeline.request.counter_count >= WM_MAX_COUNTERS) {
        free(points.items);
        return;
    }
    /* A first sample with the time 0 reaches back before sampling began, and is left out. */
    size_t kept = 0;
    for (size_t i = 0; i < points.count; i++)
        if (points.items[i].key > (kept ? points.items[kept - 1].key : 0))
            points.items[kept++] = points.items[i];
    wm_add_series(&pass->timeline.request, series);
    keep_series(pass, (struct wm_points){points.items, kept});
}

/* These counters have no metric, so they show only through a portable name or a formula. */
static void add_percentage(struct wm_ncu_pass *pass, size_t index)
{
    struct wm_request *request = &pass->timeline.request;
    struct wm_points from = pass->series[index];
    if (!from.count || request->metrics[index].proxy || request->counter_count >= WM_MAX_COUNTERS)
        return;
    struct wm_ncu_facts facts = wm_ncu_facts_of(request->metrics[index].request);
    free(facts.unit);
    if (!facts.percentage || wm_request_find_counter(request, facts.percentage) >= 0)
        return;
    struct wm_points scaled = {wm_alloc(from.count, sizeof(*from.items)), from.count};
    for (size_t i = 0; i < from.count; i++)
        scaled.items[i] =
            (struct wm_pass_point){from.items[i].key, from.items[i].value * facts.to_percentage};
    *WM_APPEND(request->counters, request->counter_count) =
        wm_foreign_counter(&(struct wm_foreign_metric){.name = facts.percentage, .unit = "%"});
    keep_series(pass, scaled);
}

static void bound_launch(struct wm_ncu_pass *pass)
{
    int64_t start_ns = WM_NCU_LATEST_NS, end_ns = 0;
    for (size_t i = 0; i < pass->starts.count; i++)
        if (pass->starts.items[i].key > 0 && pass->starts.items[i].key < start_ns)
            start_ns = pass->starts.items[i].key;
    for (size_t i = 0; i < pass->ends.count; i++)
        if (pass->ends.items[i].key > end_ns)
            end_ns = pass->ends.items[i].key;
    if (start_ns < end_ns) {
        pass->timeline.launch_start_ns = start_ns;
        pass->timeline.launch_end_ns = end_ns;
    }
}

/* For an interval that was set in cycles. */
static int64_t median_length(const struct wm_points *clock)
{
    struct wm_steps steps = {0};
    for (size_t i = 0; i < clock->count; i++)
        wm_steps_add(&steps, clock->items[i].key);
    return wm_steps_median(&steps, 1);
}

/* The times must not go back, since *next keeps the place. */
static double value_at(const struct wm_points *series, size_t *next, int64_t time_ns)
{
    while (*next < series->count && series->items[*next].key < time_ns)
        ++*next;
    bool found = *next < series->count && series->items[*next].key == time_ns;
    return found ? series->items[*next].value : NAN;
}

/* A sample lasts until the next one, as those that the hardware merged do, unless some were
 * dropped. */
static void add_samples(struct wm_writer *writer, int64_t id, const struct wm_ncu_pass *pass,
                        const struct wm_points *clock)
{
    int64_t interval_ns = pass->timeline.interval_ns;
    double *values = wm_alloc(pass->series_count, sizeof(*values));
    size_t *places = wm_alloc(pass->series_count, sizeof(*places));
    for (size_t sample = 0; sample < clock->count; sample++) {
        int64_t start_ns = clock->items[sample].key, end_ns = start_ns + interval_ns;
        int64_t next_ns = sample + 1 < clock->count ? clock->items[sample + 1].key : end_ns;
        bool precedes_gap = pass->has_dropped && next_ns - end_ns > interval_ns / 2;
        for (size_t i = 0; i < pass->series_count; i++)
            values[i] = value_at(&pass->series[i], &places[i], start_ns);
        wm_writer_add_sample(writer, id, start_ns, precedes_gap ? end_ns : next_ns, values);
        if (precedes_gap)
            wm_writer_add_gap(writer, id, next_ns, "ncu dropped samples");
    }
    free(places);
    free(values);
}

static void store(struct wm_ncu_pass *pass, struct wm_builder *builder)
{
    if (pass->series_count < pass->timeline.request.counter_count)
        keep_series(pass, (struct wm_points){0});
    for (size_t i = 0; i < pass->timeline.request.metric_count; i++)
        add_percentage(pass, i);
    const struct wm_points *clock = pass->series;
    for (size_t i = 0; i < pass->series_count; i++)
        if (pass->series[i].count > clock->count)
            clock = &pass->series[i];
    if (!pass->timeline.interval_ns)
        pass->timeline.interval_ns = median_length(clock);
    pass->timeline.source = "ncu";
    bound_launch(pass);

    struct wm_writer *writer = wm_builder_writer(builder);
    int64_t id = wm_writer_add_timeline(writer, &pass->timeline);
    add_samples(writer, id, pass, clock);
    for (size_t i = 0; i < pass->switches.count; i++) {
        struct wm_pass_point point = pass->switches.items[i];
        if (point.key > 0 && !isnan(point.value))
            wm_writer_add_switch(writer, id, &(struct wm_switch){point.key, 0, point.value != 0});
    }
    wm_writer_end_timeline(writer, id);
    if (pass->has_dropped)
        wm_builder_finding(builder, WM_SAMPLES_LOST,
                           "ncu dropped samples, so some timelines are incomplete; give it a "
                           "longer --pm-sampling-interval or a larger --pm-sampling-buffer-size");
}

void wm_ncu_pass_store(struct wm_ncu_pass *pass, struct wm_builder *builder)
{
    if (pass->timeline.request.counter_count)
        store(pass, builder);
    for (size_t i = 0; i < pass->series_count; i++)
        free(pass->series[i].items);
    free(pass->series);
    free(pass->starts.items);
    free(pass->ends.items);
    free(pass->switches.items);
    wm_request_clear(&pass->timeline.request);
}
