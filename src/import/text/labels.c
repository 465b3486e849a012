#include "import/text/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "model/name.h"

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
    if (strstr(name, "__"))
        return wm_is_nvidia_name(name) && *name != '_' &&
               !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")];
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

char *wm_describe_label(const struct wm_label *label, struct wm_foreign_metric *metric)
{
    if (label->source == WM_FROM_NCU) {
        char *counter = ncu_counter(label);
        metric->counter = counter;
        return counter;
    }
    if (!*metric->unit)
        metric->unit = nvprof_unit(label->name);
    bool is_level =
        label->source == WM_FROM_NVPROF_TRACE
            ? !wm_cell_has("Duration Size", label->name)
            : strpbrk(metric->unit, "%/") || (label->source == WM_FROM_NVPROF_METRICS &&
                                              wm_cell_matches(NVPROF_LEVELS, label->name));
    metric->kind = is_level ? WM_KIND_LEVEL : WM_KIND_COUNT;
    return NULL;
}
