/* A rule for the values of one launch, or of one kernel's totals. */
#ifndef WM_ANALYSIS_AUDIT_ROWS_H
#define WM_ANALYSIS_AUDIT_ROWS_H

#include "analysis/audit/evidence.h"

struct wm_row_check {
    const struct wm_rules *rules;
    struct wm_rule *rule;
    struct wm_counter_choice counters;
    struct wm_counter_choice with;
    struct wm_witnesses evidence;
    /* Worded when it is first needed. */
    struct wm_problem doubt;
    struct wm_problem shared_doubt;
    struct wm_problem unchecked_doubt;
};

/* False, with nothing to clear, where the rule can never hold for this request. */
bool wm_row_check_bind(struct wm_row_check *check, const struct wm_rules *rules,
                       struct wm_rule *rule, const struct wm_request *request);
void wm_row_check_clear(struct wm_row_check *check);
/* As wm_audit_row. */
void wm_row_check_apply(struct wm_row_check *check, const double *values,
                        const struct wm_problem **doubts);

#endif
