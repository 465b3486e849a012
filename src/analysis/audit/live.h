/* The rules for a timeline, tried on each stretch of its samples as they come. */
#ifndef WM_ANALYSIS_AUDIT_LIVE_H
#define WM_ANALYSIS_AUDIT_LIVE_H

#include "model/recording.h"

struct wm_live_audit;

/* The counters are the timeline's, and may go on with the duration. They must outlast it. */
struct wm_live_audit *wm_live_audit_open(const char *source, const char *chip,
                                         const struct wm_request *counters);
void wm_live_audit_close(struct wm_live_audit *audit);
/* values are the stretch's totals, or NaN. doubts[i] becomes why value i is suspect, or NULL. */
void wm_live_audit_apply(struct wm_live_audit *audit, const double *values, double seconds,
                         const struct wm_problem **doubts);

#endif
