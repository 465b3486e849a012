/* The kernels' time on each rank of a job, and how uneven it is. */
#ifndef WM_ANALYSIS_REPORT_RANKS_H
#define WM_ANALYSIS_REPORT_RANKS_H

#include "analysis/report/totals.h"

enum {
    WM_MOST_CULPRITS = 3
};

struct wm_rank_totals {
    /* As in the contexts. The host may be NULL. */
    const char *rank;
    const char *host;
    uint64_t launches;
    uint64_t timed;
    /* Both are NaN where no launch was timed. A rank that is done early waits for the others in
     * its communication kernels, so those are kept out of its work. */
    double work_seconds;
    double communication_seconds;
};

/* A kernel that takes the slowest rank longer than the mean rank. */
struct wm_culprit {
    const struct wm_kernel *kernel;
    double excess_seconds;
};

struct wm_ranks {
    /* In order of rank. */
    struct wm_rank_totals *items;
    size_t count;
    /* By work. The rest holds only where these are not NULL, which takes two timed ranks. */
    const struct wm_rank_totals *slowest;
    const struct wm_rank_totals *fastest;
    double mean_seconds;
    struct wm_culprit culprits[WM_MOST_CULPRITS];
    size_t culprit_count;
    /* Ranks that the job has and the recording lacks, and ranks without a time. */
    struct wm_problem absent;
    struct wm_problem untimed;
};

/* The caller clears them either way. */
bool wm_ranks_compute(struct wm_ranks *ranks, const struct wm_launches *launches,
                      const struct wm_totals *totals, struct wm_problem *error);
void wm_ranks_clear(struct wm_ranks *ranks);

/* The share by which a rank's work exceeds the mean. That of the slowest is the imbalance. */
static inline double wm_above_mean(const struct wm_ranks *ranks, const struct wm_rank_totals *rank)
{
    return rank->work_seconds / ranks->mean_seconds - 1;
}

/* "3 on node7". */
char *wm_rank_name(const char *rank, const char *host);

#endif
