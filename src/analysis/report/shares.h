/* Feeds a recording's launches and samples to the solver. */
#ifndef WM_ANALYSIS_REPORT_SHARES_H
#define WM_ANALYSIS_REPORT_SHARES_H

#include "analysis/report/track.h"
#include "attribute/solver.h"

/* request is a wm_choice's for the launches, and there is a track for each timeline. `only`
 * may be NULL. */
bool wm_visit_shares(const struct wm_recording *recording, const struct wm_request *request,
                     const struct wm_track *tracks, const struct wm_untotalled *only, bool in_order,
                     wm_share_visitor *visit, void *argument, struct wm_problem *error);

#endif
