#include "import/builder/ncu_facts.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "model/name.h"
#include "model/unit.h"

/* NULL unless the suffix makes a rate. */
static const char *divisor_of(const char *name)
{
    const char *last = strrchr(wm_name_suffix(name), '.');
    if (last && strcmp(last, ".per_second") == 0)
        return "s";
    return last && wm_cell_matches(".per_cycle_* .peak_sustained", last) ? "cycle" : NULL;
}

static void find_percentage(struct wm_ncu_facts *facts, const char *bare)
{
    const struct wm_table *table = wm_data(WM_DATA_NCU_SERIES);
    for (size_t row = 0; row < table->rows && !facts->percentage; row++)
        if (wm_cell_matches(wm_table_cell(table, row, "names"), bare)) {
            facts->percentage = wm_table_cell(table, row, "counter");
            facts->to_percentage = strtod(wm_table_cell(table, row, "scale"), NULL);
        }
}

struct wm_ncu_facts wm_ncu_facts_of(const char *name)
{
    const struct wm_table *table = wm_data(WM_DATA_NCU_METRICS);
    const char *bare = wm_name_without_group(wm_name_without_prefix(name));
    const char *unit = "", *scale = "", *counter = "";
    for (size_t row = 0; row < table->rows; row++)
        if (wm_cell_matches(wm_table_cell(table, row, "names"), bare)) {
            unit = wm_table_cell(table, row, "unit");
            scale = wm_table_cell(table, row, "scale");
            counter = wm_table_cell(table, row, "counter");
            break;
        }
    const char *divisor = divisor_of(bare);
    struct wm_ncu_facts facts = {.unit =
                                     divisor ? wm_unit_product(unit, divisor, -1) : wm_strdup(unit),
                                 .scale = *scale ? strtod(scale, NULL) : 1,
                                 .counter = *counter ? counter : NULL};
    find_percentage(&facts, bare);
    return facts;
}

bool wm_ncu_is_sampled(const char *name)
{
    const char *group = strstr(name, ".Triage");
    return wm_starts_with(name, WM_SAMPLING_PREFIX) || (group && strstr(group, "__"));
}

char *wm_ncu_mark_sampled(struct wm_foreign_metric *metric, const char *note)
{
    char *counter = wm_format(
        "sampled_%s", wm_name_without_prefix(metric->counter ? metric->counter : metric->name));
    metric->counter = counter;
    metric->proxy = true;
    metric->note = note ? note : "ncu's figure over all the samples, those of other contexts too";
    return counter;
}
