/* What a metric's name tells in ncu's output, whether that is a report or text. */
#ifndef WM_IMPORT_BUILDER_NCU_FACTS_H
#define WM_IMPORT_BUILDER_NCU_FACTS_H

#include "import/builder/naming.h"

struct wm_ncu_facts {
    /* The caller frees it. A report's number times scale is in this unit. */
    char *unit;
    double scale;
    /* Today's name for an old one, or NULL. */
    const char *counter;
    /* The percentage that portable names know its series as, or NULL, and the factor to that. */
    const char *percentage;
    double to_percentage;
};

struct wm_ncu_facts wm_ncu_facts_of(const char *name);
/* Whether the name alone shows that it comes from PM sampling. */
bool wm_ncu_is_sampled(const char *name);
/* Makes the metric estimated, and hides it from formulas, which would take samples for the kernel's
 * own count. note is NULL for ncu's total. Gives its counter, which the caller frees. */
char *wm_ncu_mark_sampled(struct wm_foreign_metric *metric, const char *note);

#endif
