#include "output/top/panel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/count.h"

/* Samples come in batches, so one refresh may get none and the next two. */
#define PATIENCE WM_SECOND

static void open_row(struct wm_live_row *row, const struct wm_metric *metric,
                     const struct wm_request *counters)
{
    row->metric = metric;
    wm_column_bind(&row->column, metric, counters);
    row->is_count = wm_column_is_count(&row->column, counters);
    char *unit = wm_format("%s%s", metric->unit, row->is_count ? "/s" : "");
    row->unit = wm_printable(unit);
    free(unit);
    for (size_t i = 0; i < WM_HISTORY; i++)
        row->history[i] = NAN;
}

static void withhold_all(struct wm_live_panel *panel, enum wm_reason reason, const char *cause)
{
    for (struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count; row++) {
        wm_fail(&row->problem, reason, "%s", cause);
        row->value = (struct wm_value){.state = WM_MISSING,
                                       .problem = row->column.problem.reason ? &row->column.problem
                                                                             : &row->problem};
    }
}

void wm_live_panel_open(struct wm_live_panel *panel, const struct wm_sampler *sampler)
{
    const struct wm_request *request = &sampler->timeline.request;
    size_t count = request->counter_count;
    *panel = (struct wm_live_panel){
        .sampler = sampler,
        .rows = wm_alloc(request->metric_count, sizeof(*panel->rows)),
        .row_count = request->metric_count,
        .counters = {.counters = wm_alloc(count + 1, sizeof(struct wm_counter)),
                     .counter_count = count + 1},
        .sums = wm_alloc(count + 1, sizeof(*panel->sums))};
    for (size_t i = 0; i < count; i++)
        panel->counters.counters[i] = request->counters[i];
    panel->counters.counters[count] =
        (struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM};
    panel->audit = wm_live_audit_open(sampler->timeline.source, sampler->chip, &panel->counters);
    if (sampler->timeline.gpu == WM_WHOLE_SOC)
        snprintf(panel->name, sizeof(panel->name), "SoC");
    else
        snprintf(panel->name, sizeof(panel->name), "GPU %d", sampler->timeline.gpu);
    for (size_t i = 0; i < panel->row_count; i++)
        open_row(&panel->rows[i], &request->metrics[i], &panel->counters);
    withhold_all(panel, WM_NO_SAMPLES, "no sample has come yet");
}

void wm_live_panel_add_sample(struct wm_live_panel *panel, double seconds, const double *values)
{
    size_t duration = panel->counters.counter_count - 1;
    for (size_t i = 0; i < duration; i++)
        wm_accumulate(&panel->sums[i], isfinite(values[i]) ? values[i] : NAN, seconds, 1);
    wm_accumulate(&panel->sums[duration], seconds, seconds, 1);
    panel->seconds += seconds;
    panel->heard_at = wm_now();
}

void wm_live_panel_add_gap(struct wm_live_panel *panel, const char *cause)
{
    if (!panel->gap_cause)
        panel->gap_cause = wm_strdup(cause);
    panel->heard_at = wm_now();
}

/* A count that some samples lack is scaled up to the time of them all. NaN where all lack it. */
static double combined(const struct wm_live_panel *panel, size_t counter)
{
    const struct wm_accumulator *sum = &panel->sums[counter];
    enum wm_combine combine = panel->counters.counters[counter].combine;
    return wm_accumulated(sum, combine) *
           (combine == WM_COMBINE_SUM ? panel->seconds / sum->seconds : 1);
}

/* Sets the row's problem, if this counter gives it one, and gives the state that it allows. */
static enum wm_state judge_input(const struct wm_live_panel *panel, size_t index,
                                 const struct wm_problem *doubt, struct wm_problem *problem)
{
    const struct wm_counter *counter = &panel->counters.counters[index];
    double seconds = panel->sums[index].seconds;
    /* A ratio has no value while its unit is idle, and nothing was lost then. */
    bool is_ratio = wm_nature_of(counter) == WM_NATURE_RATIO;
    if (!seconds && is_ratio) {
        wm_fail(problem, WM_DIVISION_BY_ZERO, "%s has no value while its unit is idle",
                counter->name);
        return WM_MISSING;
    }
    if (doubt) {
        wm_problem_copy(problem, doubt);
        return WM_SUSPECT;
    }
    if (seconds == panel->seconds || is_ratio)
        return WM_MEASURED;
    wm_fail(problem, WM_SAMPLES_LOST, "samples lack %s", counter->name);
    return seconds ? WM_ESTIMATED : WM_MISSING;
}

static void evaluate(const struct wm_live_panel *panel, const double *values,
                     const struct wm_problem *const *doubts, struct wm_live_row *row)
{
    const struct wm_column *column = &row->column;
    enum wm_state state = row->metric->proxy || panel->gap_cause ? WM_ESTIMATED : WM_MEASURED;
    wm_problem_clear(&row->problem);
    if (panel->gap_cause)
        wm_fail(&row->problem, WM_SAMPLES_LOST, "%s", panel->gap_cause);
    double *inputs = wm_alloc(column->input_count, sizeof(*inputs));
    for (size_t i = 0; i < column->input_count; i++) {
        struct wm_problem problem = {0};
        enum wm_state allowed =
            judge_input(panel, column->inputs[i], doubts[column->inputs[i]], &problem);
        if (problem.reason && allowed >= state) {
            wm_problem_copy(&row->problem, &problem);
            state = allowed;
        }
        wm_problem_clear(&problem);
        inputs[i] = values[column->inputs[i]];
    }
    double number = NAN;
    if (wm_has_number(state) &&
        !(wm_column_evaluate(column, inputs, &number) && isfinite(number))) {
        wm_fail(&row->problem, WM_DIVISION_BY_ZERO, "the expression divides by zero");
        state = WM_MISSING;
    }
    free(inputs);
    row->value = (struct wm_value){.state = state,
                                   .number = row->is_count ? number / panel->seconds : number,
                                   .problem = row->problem.reason ? &row->problem : NULL};
}

void wm_live_panel_refresh(struct wm_live_panel *panel)
{
    uint64_t patience = PATIENCE + (uint64_t)panel->sampler->timeline.interval_ns;
    if (!panel->seconds && panel->gap_cause)
        withhold_all(panel, WM_SAMPLES_LOST, panel->gap_cause);
    else if (!panel->seconds && wm_now() - panel->heard_at > patience)
        withhold_all(panel, WM_NO_SAMPLES, "no samples are coming");
    size_t count = panel->counters.counter_count;
    double *values = wm_alloc(count, sizeof(*values));
    const struct wm_problem **doubts = wm_alloc(count, sizeof(struct wm_problem *));
    for (size_t i = 0; i < count; i++)
        values[i] = combined(panel, i);
    wm_live_audit_apply(panel->audit, values, panel->seconds, doubts);
    for (struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count; row++) {
        if (panel->seconds && !row->column.problem.reason)
            evaluate(panel, values, doubts, row);
        memmove(row->history, row->history + 1, sizeof(row->history) - sizeof(*row->history));
        row->history[WM_HISTORY - 1] = row->value.problem ? NAN : row->value.number;
    }
    free(values);
    free(doubts);
    memset(panel->sums, 0, count * sizeof(*panel->sums));
    panel->seconds = 0;
    free(panel->gap_cause);
    panel->gap_cause = NULL;
}

void wm_live_panel_stop(struct wm_live_panel *panel)
{
    withhold_all(panel, WM_NOT_COLLECTED, "warpmeter top has ended");
}

void wm_live_panel_close(struct wm_live_panel *panel)
{
    for (struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count; row++) {
        wm_column_clear(&row->column);
        wm_problem_clear(&row->problem);
        free(row->unit);
    }
    wm_live_audit_close(panel->audit);
    free(panel->rows);
    free(panel->counters.counters);
    free(panel->sums);
    free(panel->gap_cause);
}
