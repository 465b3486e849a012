/* Finds in a long run's totals the moment from which the same launches took more or less time. */
#ifndef WM_ANALYSIS_REPORT_SHIFT_H
#define WM_ANALYSIS_REPORT_SHIFT_H

#include "store/reader.h"

/* Leaves the finding as it is where there is none. */
bool wm_find_shift(const struct wm_recording *recording, struct wm_problem *finding,
                   struct wm_problem *error);

#endif
