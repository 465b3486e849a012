#ifndef WM_STORE_PASSED_OVER_H
#define WM_STORE_PASSED_OVER_H

#include "store/reader.h"

/* Why launches lack counters by design, where the way that they were collected leaves some out.
 * Otherwise the problem stays as it is. */
void wm_recording_why_passed_over(const struct wm_recording *recording, struct wm_problem *why);

#endif
