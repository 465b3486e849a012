/* Metrics, and the launches that hold their values. */
#include "import/builder/builder_parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/data.h"
#include "base/units.h"
#include "model/name.h"

/* Counters become columns, whose names SQLite compares in any letter case. */
static int64_t *counter_owner(struct wm_builder *builder, const char *name)
{
    char *key = wm_lower_case(name);
    int64_t *owner = wm_index_at(&builder->by_counter, key);
    free(key);
    return owner;
}

static void add_metric(struct wm_builder *builder, const struct wm_foreign_metric *foreign)
{
    struct wm_counter counter = wm_foreign_counter(foreign);
    *WM_APPEND(builder->metrics, builder->metric_count) = (struct wm_built_metric){
        .name = wm_strdup(foreign->name),
        .note = wm_strdup(foreign->note),
        .counter = counter,
        .slot = -1,
        .known = foreign->known,
        .proxy = foreign->proxy,
        .has_alias = foreign->counter != NULL,
        .gives_duration = strcmp(counter.unit, "s") == 0 &&
                          wm_cell_has("Duration gpu__time_duration gpu__time_duration.avg "
                                      "gpu__time_duration.min gpu__time_duration.max",
                                      foreign->name)};
    if (builder->metric_count == WM_DURATION_METRIC + 1)
        *counter_owner(builder, counter.name) = WM_DURATION_METRIC + 1;
}

size_t wm_builder_metric(struct wm_builder *builder, const struct wm_foreign_metric *metric)
{
    char *key = wm_format("%s\n%s", metric->name, metric->unit ? metric->unit : "");
    int64_t *number = wm_index_at(&builder->by_name_and_unit, key);
    free(key);
    if (!*number) {
        add_metric(builder, metric);
        *number = (int64_t)builder->metric_count;
    }
    return (size_t)*number - 1;
}

/* Two metrics share a counter where both name it, in the same unit. */
static bool can_take(struct wm_builder *builder, const struct wm_built_metric *metric)
{
    const struct wm_counter *counter = &metric->counter;
    int64_t owner = *counter_owner(builder, counter->name);
    if (!owner)
        return strcasecmp(counter->name, "launch") != 0;
    const struct wm_counter *held = &builder->metrics[owner - 1].counter;
    return (metric->has_alias || strcmp(counter->name, metric->name) == 0) &&
           strcmp(held->name, counter->name) == 0 && strcmp(held->unit, counter->unit) == 0;
}

static void give_slot(struct wm_builder *builder, struct wm_built_metric *metric)
{
    int64_t number = metric - builder->metrics + 1;
    while (!can_take(builder, metric)) {
        char *taken = metric->counter.name;
        metric->counter.name = wm_format("%s_%lld", taken, (long long)number);
        free(taken);
    }
    int64_t *owner_number = counter_owner(builder, metric->counter.name);
    if (!*owner_number)
        *owner_number = number;
    struct wm_built_metric *owner = &builder->metrics[*owner_number - 1];
    if (owner->slot < 0 &&
        (owner->slot = wm_writer_add_counter(builder->writer, &owner->counter)) >= 0)
        *WM_APPEND(builder->values, builder->value_count) = NAN;
    metric->slot = owner->slot;
    metric->overflowed = owner->slot < 0;
}

static bool has_duration(const struct wm_builder *builder)
{
    ptrdiff_t slot = builder->metrics[WM_DURATION_METRIC].slot;
    return slot >= 0 && !isnan(builder->values[slot]);
}

static void store_value(struct wm_builder *builder, struct wm_built_metric *metric, double value)
{
    if (!isfinite(value))
        return;
    if (metric->slot < 0 && !metric->overflowed)
        give_slot(builder, metric);
    if (metric->slot >= 0)
        builder->values[metric->slot] = value;
}

void wm_builder_set_duration(struct wm_builder *builder, double seconds)
{
    store_value(builder, &builder->metrics[WM_DURATION_METRIC], seconds);
}

void wm_builder_set(struct wm_builder *builder, size_t metric, double value)
{
    if (builder->metrics[metric].gives_duration && !has_duration(builder))
        wm_builder_set_duration(builder, value);
    store_value(builder, &builder->metrics[metric], value);
}

size_t wm_builder_put(struct wm_builder *builder, const char *name, const char *unit, double value)
{
    double scale;
    char *base = wm_base_unit(unit, false, &scale);
    size_t metric =
        wm_builder_metric(builder, &(struct wm_foreign_metric){.name = name, .unit = base});
    free(base);
    wm_builder_set(builder, metric, value * scale);
    return metric;
}

int64_t wm_builder_add_launches(struct wm_builder *builder, const struct wm_launch *launch,
                                uint64_t count)
{
    struct wm_launch whole = *launch;
    if (!whole.context)
        whole.context =
            wm_builder_context(builder, NULL, 0, 0, builder->device, builder->capability);
    if (whole.end_ns > whole.start_ns && !has_duration(builder))
        wm_builder_set_duration(builder,
                                (double)((uint64_t)whole.end_ns - (uint64_t)whole.start_ns) / 1e9);
    int64_t id = 0;
    for (uint64_t left = MIN(count, WM_MOST_REPEATS), part; left; left -= part) {
        part = MIN(left, UINT32_MAX);
        whole.repeats = count > 1 ? (uint32_t)part : launch->repeats;
        id = wm_writer_add_launch(builder->writer, &whole);
        wm_writer_add_values(builder->writer, id, builder->values);
    }
    for (size_t i = 0; i < builder->value_count; i++)
        builder->values[i] = NAN;
    return id;
}

int64_t wm_builder_add_launch(struct wm_builder *builder, const struct wm_launch *launch)
{
    return wm_builder_add_launches(builder, launch, 1);
}

static void store_metric(struct wm_builder *builder, struct wm_built_metric *built)
{
    struct wm_metric metric = {.request = built->name,
                               .unit = built->counter.unit,
                               .proxy = built->proxy,
                               .notes = {&built->note, built->note != NULL}};
    if (built->slot >= 0)
        metric.formula = built->counter.name;
    else if (built->overflowed)
        wm_fail(&metric.problem, WM_NOT_COLLECTED, "a recording has no room for more metrics");
    else if (built->known)
        wm_fail(&metric.problem, WM_NOT_COLLECTED, "%s",
                builder->blame ? builder->blame : "the tool got no number for it");
    else
        wm_builder_explain(builder, built->has_alias ? built->counter.name : built->name,
                           WM_MODE_KERNEL, builder->blame, &metric.problem);
    wm_writer_add_metric(builder->writer, &metric);
    wm_problem_clear(&metric.problem);
}

/* Those with values choose first. An n/a often comes without its unit, so one whose name is taken
 * is the same metric, and loses its name. */
static void make_names_unique(struct wm_builder *builder)
{
    struct wm_index *taken = NULL;
    for (int valued = 1; valued >= 0; valued--)
        for (size_t i = 0; i < builder->metric_count; i++) {
            struct wm_built_metric *built = &builder->metrics[i];
            if ((built->slot >= 0 || built->overflowed) != valued)
                continue;
            while (built->name && ((*wm_index_at(&taken, built->name))++ ||
                                   (i == WM_DURATION_METRIC && !valued))) {
                const char *unit = *built->counter.unit ? built->counter.unit : "no unit";
                char *name = built->name;
                built->name = valued ? wm_format("%s (%s)", name, unit) : NULL;
                free(name);
            }
        }
    wm_index_clear(&taken);
}

void wm_builder_store_metrics(struct wm_builder *builder)
{
    make_names_unique(builder);
    size_t overflowed = 0;
    /* A narrow table shows the first metrics, so the hardware's come first and the settings last.
     */
    for (int rank = 0; rank <= 2; rank++)
        for (size_t i = 0; i < builder->metric_count; i++) {
            struct wm_built_metric *built = &builder->metrics[i];
            if (!built->name || wm_is_tool_value(built->name) + wm_is_setting(built->name) != rank)
                continue;
            store_metric(builder, built);
            overflowed += built->overflowed;
        }
    if (overflowed)
        wm_builder_finding(builder, WM_NOT_COLLECTED,
                           "the values of %s metrics were left out: a "
                           "recording holds %s",
                           wm_format_count(overflowed).text,
                           wm_format_count(builder->value_count).text);
}

void wm_builder_free_metrics(struct wm_builder *builder)
{
    for (size_t i = 0; i < builder->metric_count; i++) {
        free(builder->metrics[i].name);
        free(builder->metrics[i].note);
        free(builder->metrics[i].counter.name);
        free(builder->metrics[i].counter.unit);
    }
    free(builder->metrics);
    free(builder->values);
    wm_index_clear(&builder->by_name_and_unit);
    wm_index_clear(&builder->by_counter);
}
