/* The rules of data/zeros.tsv. */
#ifndef WM_ANALYSIS_AUDIT_RULE_H
#define WM_ANALYSIS_AUDIT_RULE_H

#include "base/data.h"
#include "catalog/metrics.h"

/* The source of the rules for a kernel's values. */
#define WM_SOURCE_LAUNCH "launch"

/* Which launches show that the GPU had work. */
enum wm_kernel_evidence {
    WM_KERNELS_NONE,
    WM_KERNELS_ANY,
    WM_KERNELS_LONG,
};

/* data/zeros.tsv explains the fields. */
struct wm_rule {
    const char *source;
    const char *counters;
    const char *with;
    const char *when;
    double least;
    enum wm_kernel_evidence kernels;
    const char *cause;
    const char *metrics;
    const char *commands;
    /* Its alternatives, once they have been needed. */
    struct wm_problem offers;
};

/* Those for one chip. */
struct wm_rules {
    /* May be NULL. */
    const char *chip;
    struct wm_rule *items;
    size_t count;
    const struct wm_table *zeros;
    const struct wm_table *roles;
};

/* Some of a request's counters. A zeroed struct is none. */
struct wm_counter_choice {
    size_t *indices;
    size_t count;
};

void wm_rules_load(struct wm_rules *rules, const char *chip);
void wm_rules_clear(struct wm_rules *rules);
/* Words a rule's doubt as "OBSERVATION: cause", with what to run instead. */
void wm_rule_doubt(const struct wm_rules *rules, struct wm_rule *rule, const char *observation,
                   struct wm_problem *doubt);

/* The counters that match one of the space-separated shell patterns. The caller frees indices. */
struct wm_counter_choice wm_select_counters(const struct wm_request *request, const char *patterns);
/* The name under which the report shows a counter. */
const char *wm_counter_label(const struct wm_request *request, size_t counter);

#endif
