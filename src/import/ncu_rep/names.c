/* The report's metric names, and their units. */
#include "import/ncu_rep/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "model/name.h"
#include "model/unit.h"

void wm_ncu_add_name(struct wm_ncu_report *report, const char *text)
{
    WM_APPEND(report->names, report->name_count)->text = wm_strdup(text);
    *wm_index_at(&report->by_text, text) = (int64_t)report->name_count;
}

void wm_ncu_clear_names(struct wm_ncu_report *report)
{
    for (size_t i = 0; i < report->name_count; i++) {
        free(report->names[i].text);
        free(report->names[i].unit);
    }
    free(report->names);
    wm_index_clear(&report->by_text);
}

struct wm_ncu_name *wm_ncu_name(struct wm_ncu_report *report, const char *text)
{
    int64_t number = wm_index_find(report->by_text, text);
    return number ? &report->names[number - 1] : NULL;
}

/* NULL unless the suffix makes a rate. */
static const char *divisor_of(const char *name)
{
    const char *last = strrchr(wm_name_suffix(name), '.');
    if (last && strcmp(last, ".per_second") == 0)
        return "s";
    return last && wm_cell_matches(".per_cycle_* .peak_sustained", last) ? "cycle" : NULL;
}

static void find_percentage(struct wm_ncu_name *name, const char *bare)
{
    const struct wm_table *table = wm_data(WM_DATA_NCU_SERIES);
    for (size_t row = 0; row < table->rows && !name->percentage; row++)
        if (wm_cell_matches(wm_table_cell(table, row, "names"), bare)) {
            name->percentage = wm_table_cell(table, row, "counter");
            name->to_percentage = strtod(wm_table_cell(table, row, "scale"), NULL);
        }
}

void wm_ncu_describe(struct wm_ncu_name *name)
{
    if (name->unit)
        return;
    const struct wm_table *table = wm_data(WM_DATA_NCU_METRICS);
    const char *bare = wm_name_without_group(wm_name_without_prefix(name->text));
    const char *unit = "", *scale = "", *counter = "";
    for (size_t row = 0; row < table->rows; row++)
        if (wm_cell_matches(wm_table_cell(table, row, "names"), bare)) {
            unit = wm_table_cell(table, row, "unit");
            scale = wm_table_cell(table, row, "scale");
            counter = wm_table_cell(table, row, "counter");
            break;
        }
    const char *divisor = divisor_of(bare);
    name->unit = divisor ? wm_unit_product(unit, divisor, -1) : wm_strdup(unit);
    name->scale = *scale ? strtod(scale, NULL) : 1;
    name->counter = *counter ? counter : NULL;
    find_percentage(name, bare);
}

const Ncu__Metric *wm_ncu_entry(struct wm_ncu_report *report, const char *text)
{
    const struct wm_ncu_name *name = wm_ncu_name(report, text);
    return name && name->result == report->result ? name->entry : NULL;
}

double wm_ncu_number(const Ncu__Value *value)
{
    switch (value ? value->kind_case : NCU__VALUE__KIND__NOT_SET) {
    case NCU__VALUE__KIND_SINGLE:
        return value->single;
    case NCU__VALUE__KIND_REAL:
        return value->real;
    case NCU__VALUE__KIND_SMALL:
        return value->small;
    case NCU__VALUE__KIND_LARGE:
        return (double)value->large;
    default:
        return NAN;
    }
}
