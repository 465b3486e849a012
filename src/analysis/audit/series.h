/* A rule for the counters of one timeline. */
#ifndef WM_ANALYSIS_AUDIT_SERIES_H
#define WM_ANALYSIS_AUDIT_SERIES_H

#include "analysis/audit/rule.h"
#include "store/reader.h"

/* *doubts is NULL until there is one, and then has one for each of the timeline's counters. Those
 * that have a reason are left alone. */
bool wm_audit_series(const struct wm_recording *recording, int64_t timeline,
                     const struct wm_rules *rules, struct wm_rule *rule, struct wm_problem **doubts,
                     struct wm_problem *error);

#endif
