/* One device in the live view: it joins a sampler's samples into one value for each refresh. */
#ifndef WM_OUTPUT_TOP_PANEL_H
#define WM_OUTPUT_TOP_PANEL_H

#include "analysis/audit/live.h"
#include "model/accumulator.h"
#include "model/column.h"
#include "model/value.h"
#include "sources/sampler.h"

enum {
    WM_HISTORY = 512
};

struct wm_live_row {
    const struct wm_metric *metric;
    /* A count is shown for each second, so this may differ from the metric's. */
    char *unit;
    struct wm_value value;
    /* The newest comes last. NaN is a gap. */
    double history[WM_HISTORY];

    struct wm_column column;
    bool is_count;
    struct wm_problem problem;
};

struct wm_live_panel {
    const struct wm_sampler *sampler;
    /* "GPU 0" or "SoC". */
    char name[24];
    struct wm_live_row *rows;
    size_t row_count;
    /* By wm_now, or 0 before the first sample or gap. */
    uint64_t heard_at;

    /* The sampler's counters, and then the duration. */
    struct wm_request counters;
    struct wm_live_audit *audit;
    /* Since the last refresh. */
    struct wm_accumulator *sums;
    double seconds;
    char *gap_cause;
};

void wm_live_panel_open(struct wm_live_panel *panel, const struct wm_sampler *sampler);
void wm_live_panel_add_sample(struct wm_live_panel *panel, double seconds, const double *values);
void wm_live_panel_add_gap(struct wm_live_panel *panel, const char *cause);
/* Turns what was added since the last call into each row's value, and extends the history. */
void wm_live_panel_refresh(struct wm_live_panel *panel);
/* Leaves every row without a value, since no more samples will come. */
void wm_live_panel_stop(struct wm_live_panel *panel);
void wm_live_panel_close(struct wm_live_panel *panel);

#endif
