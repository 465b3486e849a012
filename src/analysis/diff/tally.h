/* One metric over like launches, in bounded memory: all of them, and those that are typical. */
#ifndef WM_ANALYSIS_DIFF_TALLY_H
#define WM_ANALYSIS_DIFF_TALLY_H

#include <stddef.h>

#include "analysis/diff/moments.h"

/* Starts zeroed. */
struct wm_launch_tally {
    struct wm_moments all;
    double least;
    double most;
    /* Drawn evenly from all. */
    double *kept;
    size_t kept_count;
};

void wm_launch_tally_add(struct wm_launch_tally *tally, double value);
/* Of the values that are not far from the rest. Where none is, they are those of all. */
struct wm_moments wm_launch_tally_typical(const struct wm_launch_tally *tally);
void wm_launch_tally_clear(struct wm_launch_tally *tally);

#endif
