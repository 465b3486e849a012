/* The report's metric names, and their units. */
#include "import/ncu_rep/report.h"

#include <math.h>
#include <stdlib.h>

void wm_ncu_add_name(struct wm_ncu_report *report, const char *text)
{
    WM_APPEND(report->names, report->name_count)->text = wm_strdup(text);
    *wm_index_at(&report->by_text, text) = (int64_t)report->name_count;
}

void wm_ncu_clear_names(struct wm_ncu_report *report)
{
    for (size_t i = 0; i < report->name_count; i++) {
        free(report->names[i].text);
        free(report->names[i].facts.unit);
    }
    free(report->names);
    wm_index_clear(&report->by_text);
}

struct wm_ncu_name *wm_ncu_name(struct wm_ncu_report *report, const char *text)
{
    int64_t number = wm_index_find(report->by_text, text);
    return number ? &report->names[number - 1] : NULL;
}

void wm_ncu_describe(struct wm_ncu_name *name)
{
    if (!name->facts.unit)
        name->facts = wm_ncu_facts_of(name->text);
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
