/* Pairs the kernels of two recordings by name. */
#ifndef WM_ANALYSIS_NAMES_MATCH_H
#define WM_ANALYSIS_NAMES_MATCH_H

#include "model/recording.h"

struct wm_candidates {
    const struct wm_kernel **kernels;
    size_t count;
    /* For each, the index of its partner on the other side, or -1. */
    ptrdiff_t *partners;
};

/* Fills in both sides' partners. A looser spelling makes a pair only where it leaves no choice. */
void wm_match_kernels(struct wm_candidates sides[2]);

#endif
