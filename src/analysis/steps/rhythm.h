/* Finds a program's steps in the order of its launches. */
#ifndef WM_ANALYSIS_STEPS_RHYTHM_H
#define WM_ANALYSIS_STEPS_RHYTHM_H

#include <stddef.h>

#include "analysis/steps/piece.h"

enum {
    WM_FEWEST_STEPS = 3,
    WM_SURVEYED_STARTS = 64,
};

struct wm_rhythm {
    /* That of the launch that begins each step. */
    uint64_t likeness;
    /* The first step after the warm-up. */
    int64_t start_ns;
};

/* False where nothing repeats. */
bool wm_rhythm_find(const struct wm_piece *pieces, size_t count, struct wm_rhythm *rhythm);

/* How many of the first steps are warm-up, from at most WM_SURVEYED_STARTS of their starts. */
size_t wm_warm_up_steps(const int64_t *starts_ns, size_t count);

#endif
