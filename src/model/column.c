#include "model/column.h"

#include <stdlib.h>
#include <string.h>

#include "model/recording.h"

enum wm_nature wm_nature_of(const struct wm_counter *counter)
{
    const char *name = counter->name;
    bool is_clock = strstr(name, "cycles_elapsed") || strstr(name, ".peak_sustained_elapsed");
    if (counter->combine == WM_COMBINE_SUM)
        return is_clock || strcmp(counter->unit, "s") == 0 || wm_ends_with(name, "_elapsed")
                   ? WM_NATURE_TIME
                   : WM_NATURE_COUNT;
    if (!is_clock && (wm_ends_with(name, "_elapsed") || wm_ends_with(name, ".per_second")))
        return WM_NATURE_FLOW;
    bool is_ratio =
        strchr(name, '.') && (wm_ends_with(name, "_active") || wm_ends_with(name, ".pct") ||
                              wm_ends_with(name, ".ratio"));
    return is_ratio ? WM_NATURE_RATIO : WM_NATURE_LEVEL;
}

void wm_column_bind(struct wm_column *column, const struct wm_metric *metric,
                    const struct wm_request *counters)
{
    *column = (struct wm_column){0};
    wm_problem_copy(&column->problem, &metric->problem);
    if (column->problem.reason)
        return;
    const struct wm_strings *inputs = &(struct wm_strings){(char **)&metric->formula, 1};
    if (wm_request_find_counter(counters, metric->formula) < 0) {
        if (!(column->formula = wm_formula_parse(metric->formula, &column->problem)))
            return;
        inputs = wm_formula_inputs(column->formula);
    }
    column->inputs = wm_alloc(inputs->count, sizeof(*column->inputs));
    for (size_t i = 0; i < inputs->count; i++) {
        ptrdiff_t index = wm_request_find_counter(counters, inputs->items[i]);
        if (index < 0 || i >= WM_MAX_COUNTERS) {
            wm_fail(&column->problem, WM_NOT_COLLECTED, "the recording lacks %s", inputs->items[i]);
            return;
        }
        column->inputs[column->input_count++] = (size_t)index;
    }
}

void wm_column_clear(struct wm_column *column)
{
    wm_formula_free(column->formula);
    free(column->inputs);
    wm_problem_clear(&column->problem);
}

bool wm_column_evaluate(const struct wm_column *column, const double *inputs, double *result)
{
    if (column->formula)
        return wm_formula_evaluate(column->formula, inputs, result);
    *result = inputs[0];
    return true;
}
