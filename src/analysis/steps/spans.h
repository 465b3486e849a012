/* What the times of NVTX ranges say. */
#ifndef WM_ANALYSIS_STEPS_SPANS_H
#define WM_ANALYSIS_STEPS_SPANS_H

#include "analysis/report/totals.h"
#include "analysis/steps/ledger.h"

/* The range that is a process's step, and the options for its ledger. 0 and zeroes where none is.
 */
bool wm_find_step_range(const struct wm_recording *recording, const struct wm_totals *totals,
                        int pid, int64_t *range, struct wm_ledger_options *options,
                        struct wm_problem *error);

#endif
