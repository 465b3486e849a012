#include "import/text/labels.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "import/builder/ncu_facts.h"
#include "model/definition.h"
#include "model/name.h"
#include "model/unit.h"

/* nvprof's metrics that are not counts, and have no unit that says so. */
#define NVPROF_LEVELS                                                                              \
    "*_per_* *_utilization *_overhead *_occupancy *_efficiency* *_rate *_throughput *ipc* stall_*"

static const char *counter_of_label(const struct wm_label *label)
{
    const struct wm_table *table = wm_data(WM_DATA_NCU_LABELS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *section = wm_table_cell(table, row, "section");
        if (strcmp(wm_table_cell(table, row, "label"), label->name) == 0 &&
            (!*label->section || wm_starts_with(label->section, section)) &&
            (!*label->unit || wm_cell_has(wm_table_cell(table, row, "unit"), label->unit)))
            return wm_table_cell(table, row, "metric");
    }
    return NULL;
}

bool wm_is_ncu_label(const char *name, const char *unit)
{
    if (strstr(name, "__")) {
        name = wm_name_without_group(wm_name_without_prefix(name));
        return wm_is_nvidia_name(name) && *name != '_' &&
               !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")];
    }
    double scale;
    char *base = wm_base_unit(unit, false, &scale);
    bool known = counter_of_label(&(struct wm_label){.section = "", .name = name, .unit = base});
    free(base);
    return known;
}

static char *ncu_counter(const struct wm_label *label)
{
    /* --print-metric-name label-name gives "Duration (gpu__time_duration.sum)". */
    const char *bracket = strrchr(label->name, '(');
    if (bracket && strstr(bracket, "__") && wm_ends_with(bracket, ")"))
        return wm_strndup(bracket + 1, strlen(bracket) - 2);
    /* A section's body uses the labels of its header for other metrics. */
    return *label->table ? NULL : wm_strdup(counter_of_label(label));
}

bool wm_label_has_counter(const struct wm_label *label)
{
    char *counter = label->source == WM_FROM_NCU ? ncu_counter(label) : NULL;
    free(counter);
    return counter != NULL;
}

static const char *keep(struct wm_strings *texts, char *text)
{
    wm_strings_take(texts, text);
    return text;
}

/* ncu leaves the divisor out of the unit of a rate that its sections work out. */
static void find_kind_by_name(const char *name, struct wm_foreign_metric *metric,
                              struct wm_strings *texts)
{
    struct wm_ncu_facts facts = wm_ncu_facts_of(name);
    const char *unit = keep(texts, facts.unit);
    if (wm_starts_with(name, "derived_") && strchr(unit, '/') && !strchr(metric->unit, '/'))
        metric->unit = unit;
    struct wm_counter counter = wm_foreign_counter(
        &(struct wm_foreign_metric){.name = name, .unit = *unit ? unit : metric->unit});
    metric->kind = counter.combine == WM_COMBINE_SUM && !strpbrk(metric->unit, "%/")
                       ? WM_KIND_COUNT
                       : WM_KIND_LEVEL;
    free(counter.name);
    free(counter.unit);
}

static void find_kind_by_label(const struct wm_label *label, struct wm_foreign_metric *metric,
                               struct wm_strings *texts)
{
    const struct wm_table *table = wm_data(WM_DATA_NCU_KINDS);
    for (size_t row = 0; row < table->rows && !metric->kind && !strpbrk(label->unit, "%/"); row++) {
        if (fnmatch(wm_table_cell(table, row, "section"), label->section, 0) != 0 ||
            fnmatch(wm_table_cell(table, row, "label"), label->name, 0) != 0)
            continue;
        const char *divisor = wm_table_cell(table, row, "per");
        bool counts = strcmp(wm_table_cell(table, row, "kind"), "count") == 0;
        metric->kind = counts ? WM_KIND_COUNT : WM_KIND_LEVEL;
        if (*divisor && *label->unit)
            metric->unit = keep(texts, wm_unit_product(label->unit, divisor, -1));
    }
}

/* "Achieved Occupancy" is a percentage, and nvprof's achieved_occupancy a fraction. */
static void keep_apart_from_definitions(const struct wm_label *label,
                                        struct wm_foreign_metric *metric, struct wm_strings *texts)
{
    const char *identifier = keep(texts, wm_identifier_of(metric->name));
    const struct wm_definition *definition = wm_definition_find(identifier);
    bool is_same_name = strcmp(identifier, metric->name) == 0;
    if (!definition ||
        (is_same_name && (!*label->section || strcmp(definition->unit, label->unit) == 0)))
        return;
    metric->counter = keep(texts, wm_format("ncu_%s", identifier));
    if (is_same_name)
        metric->name = keep(texts, wm_format("%s (%s)", metric->name, label->section));
}

static void describe_ncu_label(const struct wm_label *label, bool takes_counter,
                               struct wm_foreign_metric *metric, struct wm_strings *texts)
{
    char *counter = ncu_counter(label);
    const char *name = counter ? keep(texts, counter) : label->name;
    metric->counter = takes_counter ? counter : NULL;
    /* ncu adds up the points of these curves, and keeps their unit. */
    if (wm_starts_with(name, "derived__pct_occupancy_per_") ||
        wm_starts_with(name, "% Occupancy Per "))
        metric->unit = "";
    if (wm_is_nvidia_name(name))
        find_kind_by_name(name, metric, texts);
    else
        find_kind_by_label(label, metric, texts);
    if (wm_ncu_is_sampled(name))
        keep(texts, wm_ncu_mark_sampled(metric, NULL));
    else if (!metric->counter)
        keep_apart_from_definitions(label, metric, texts);
}

/* nvprof prints no unit for a count, even one of bytes. */
static const char *nvprof_unit(const char *name)
{
    const struct wm_table *table = wm_data(WM_DATA_NVPROF);
    for (size_t row = 0; row < table->rows; row++)
        if (strcmp(wm_table_cell(table, row, "name"), name) == 0) {
            const char *unit = wm_table_cell(table, row, "unit");
            return wm_cell_has("% B/s", unit) ? "" : unit;
        }
    return wm_ends_with(name, "_bytes") ? "B" : "";
}

void wm_describe_label(const struct wm_label *label, bool takes_counter,
                       struct wm_foreign_metric *metric, struct wm_strings *texts)
{
    if (label->source == WM_FROM_NCU) {
        describe_ncu_label(label, takes_counter, metric, texts);
        return;
    }
    if (!*metric->unit)
        metric->unit = nvprof_unit(label->name);
    bool is_level =
        label->source == WM_FROM_NVPROF_TRACE
            ? !wm_cell_has("Duration Size", label->name)
            : strpbrk(metric->unit, "%/") || (label->source == WM_FROM_NVPROF_METRICS &&
                                              wm_cell_matches(NVPROF_LEVELS, label->name));
    metric->kind = is_level ? WM_KIND_LEVEL : WM_KIND_COUNT;
}
