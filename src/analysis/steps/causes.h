/* Why a GPU was idle between two launches. */
#ifndef WM_ANALYSIS_STEPS_CAUSES_H
#define WM_ANALYSIS_STEPS_CAUSES_H

#include "analysis/steps/piece.h"

struct wm_idle_cause {
    enum wm_loss_kind kind;
    uint32_t line;
};

/* The gap runs from `since_ns` to the start of `next`. */
struct wm_idle_cause wm_cause_of_gap(const struct wm_piece *last, int64_t since_ns,
                                     const struct wm_piece *next);

#endif
