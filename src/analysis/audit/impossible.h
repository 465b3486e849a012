/* Holds a recording's launches and samples against their limits. */
#ifndef WM_ANALYSIS_AUDIT_IMPOSSIBLE_H
#define WM_ANALYSIS_AUDIT_IMPOSSIBLE_H

#include "analysis/audit/limits.h"
#include "store/reader.h"

struct wm_impossibles {
    const struct wm_recording *recording;
    struct wm_limits limits;
    /* For each kernel, NULL or for each limit whether one of its launches broke it. */
    bool **broken;
};

/* The caller clears it either way. */
bool wm_impossibles_find(struct wm_impossibles *found, const struct wm_recording *recording,
                         double dram_roof, struct wm_problem *error);
void wm_impossibles_clear(struct wm_impossibles *found);
/* As wm_audit_limits. */
void wm_impossibles_mark(struct wm_impossibles *found, int64_t kernel, uint64_t launches,
                         const double *values, const struct wm_problem **doubts);
/* Doubts the counters whose mean over the samples is impossible. One short sample may stray.
 * *doubts is NULL, or has one for each of the timeline's counters. */
bool wm_doubt_impossible_series(const struct wm_recording *recording, int64_t timeline,
                                struct wm_problem **doubts, struct wm_problem *error);

#endif
