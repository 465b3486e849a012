/* Gives a recording's subtotals as launches with repeats. */
#ifndef WM_ANALYSIS_REPORT_STORED_H
#define WM_ANALYSIS_REPORT_STORED_H

#include "attribute/solver.h"
#include "store/reader.h"

/* The share's values are those of the mean launch, and its spreads those of all together. */
typedef void wm_stored_visitor(void *argument, const struct wm_launch *launch,
                               const struct wm_share *share, bool is_past_limits);

/* request is a wm_choice's for the launches. */
bool wm_visit_stored(const struct wm_recording *recording, const struct wm_request *request,
                     wm_stored_visitor *visit, void *argument, struct wm_problem *error);

#endif
