/* A metric's formula, tied to the places of its counters. */
#ifndef WM_MODEL_COLUMN_H
#define WM_MODEL_COLUMN_H

#include "model/formula.h"
#include "model/request.h"

/* How a counter's value depends on the time that it covers. */
enum wm_nature {
    /* Work done, such as bytes. */
    WM_NATURE_COUNT,
    /* Work for each unit of time, such as a share of the peak. */
    WM_NATURE_FLOW,
    /* Time itself, in seconds or cycles. */
    WM_NATURE_TIME,
    /* A quotient of two counts, which has no value where nothing happens. */
    WM_NATURE_RATIO,
    /* Anything else, such as a clock rate. */
    WM_NATURE_LEVEL,
};

enum wm_nature wm_nature_of(const struct wm_counter *counter);

struct wm_column {
    /* NULL where the metric is one counter as it stands. */
    struct wm_formula *formula;
    /* For each of the formula's inputs, its counter's index. */
    size_t *inputs;
    size_t input_count;
    /* Why it has no value anywhere. */
    struct wm_problem problem;
};

void wm_column_bind(struct wm_column *column, const struct wm_metric *metric,
                    const struct wm_request *counters);
void wm_column_clear(struct wm_column *column);

/* inputs are in the column's order. False on a division by zero. */
bool wm_column_evaluate(const struct wm_column *column, const double *inputs, double *result);

#endif
