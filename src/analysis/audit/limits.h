/* The values that cannot be true whatever else a recording holds, by data/limits.tsv. */
#ifndef WM_ANALYSIS_AUDIT_LIMITS_H
#define WM_ANALYSIS_AUDIT_LIMITS_H

#include "model/request.h"

struct wm_limit {
    size_t counter;
    double least;
    double most;
    /* The counter of the time that its value is first divided by, or -1. */
    ptrdiff_t per;
    const char *cause;
    /* Worded for the first value that broke it. */
    struct wm_problem doubt;
};

/* Those for a request's counters. */
struct wm_limits {
    const struct wm_request *request;
    struct wm_limit *items;
    size_t count;
};

/* dram_roof is in bytes per second, or NaN. */
void wm_limits_bind(struct wm_limits *limits, const struct wm_request *request, double dram_roof);
void wm_limits_clear(struct wm_limits *limits);
/* Why the value of one launch, or the mean of several or of samples, is impossible; else NULL. */
const struct wm_problem *wm_limit_check(const struct wm_limits *limits, struct wm_limit *limit,
                                        double value);

#endif
