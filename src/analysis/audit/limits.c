#include "analysis/audit/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/audit/rule.h"
#include "base/units.h"

#define DRAM_BYTES "dram__bytes*.sum"
#define DRAM_RATES "dram__bytes*.sum.per_second dram_*_throughput"
/* The roof comes from the memory's stated clock, which a card may exceed. */
#define ROOF_SLACK 1.25

static bool find_roof(const struct wm_request *request, double dram_roof, struct wm_limit *limit)
{
    const struct wm_counter *counter = &request->counters[limit->counter];
    if (wm_cell_matches(DRAM_BYTES, counter->name))
        limit->per = wm_request_find_counter(request, WM_DURATION_COUNTER);
    limit->most = ROOF_SLACK * dram_roof;
    limit->cause = "the device's memory cannot be so fast";
    return limit->per >= 0 ||
           (strcmp(counter->unit, "B/s") == 0 && wm_cell_matches(DRAM_RATES, counter->name));
}

static bool find_limit(const struct wm_counter *counter, struct wm_limit *limit)
{
    const struct wm_table *table = wm_data(WM_DATA_LIMITS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *units = wm_table_cell(table, row, "units");
        if ((*units && !wm_cell_matches(units, counter->unit)) ||
            !wm_cell_matches(wm_table_cell(table, row, "counters"), counter->name))
            continue;
        limit->least = strtod(wm_table_cell(table, row, "least"), NULL);
        limit->most = strtod(wm_table_cell(table, row, "most"), NULL);
        limit->cause = wm_table_cell(table, row, "cause");
        return true;
    }
    return false;
}

void wm_limits_bind(struct wm_limits *limits, const struct wm_request *request, double dram_roof)
{
    *limits = (struct wm_limits){.request = request};
    for (size_t i = 0; i < request->counter_count; i++) {
        struct wm_limit limit = {.counter = i, .per = -1}, roof = limit;
        if (!isnan(dram_roof) && find_roof(request, dram_roof, &roof))
            *WM_APPEND(limits->items, limits->count) = roof;
        if (find_limit(&request->counters[i], &limit))
            *WM_APPEND(limits->items, limits->count) = limit;
    }
}

void wm_limits_clear(struct wm_limits *limits)
{
    for (size_t i = 0; i < limits->count; i++)
        wm_problem_clear(&limits->items[i].doubt);
    free(limits->items);
}

const struct wm_problem *wm_limit_check(const struct wm_limits *limits, struct wm_limit *limit,
                                        double value)
{
    if (!(value < limit->least || value > limit->most))
        return NULL;
    if (limit->doubt.reason)
        return &limit->doubt;
    wm_fail(&limit->doubt, WM_IMPOSSIBLE_VALUE, "%s reads %s, and %s",
            wm_counter_label(limits->request, limit->counter),
            wm_format_quantity(
                value, limit->per >= 0 ? "B/s" : limits->request->counters[limit->counter].unit)
                .text,
            limit->cause);
    wm_offer_command(&limit->doubt, "nvidia-smi",
                     "shows other work on the GPU; measure again without it, in fewer passes or "
                     "with a longer kernel");
    return &limit->doubt;
}
