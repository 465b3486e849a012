/* Windows never stand for just the work that was sampled in the holes. This gives the difference to
 * the hands that caused it, so that a dense phase does not swell or shrink a sparse one. */
#ifndef WM_ANALYSIS_REPORT_SURPLUS_H
#define WM_ANALYSIS_REPORT_SURPLUS_H

#include "model/window.h"

/* The work that was sampled since the last claim's window, and what this one stands for. */
struct wm_work_claim {
    const struct wm_window *window;
    double work;
    double time_ns;
    double stood;
};

struct wm_credits {
    /* What each hand must stand for beside its own work. It may be negative. */
    double work[WM_HANDS];
    /* Of a hand of tokens: the work that the others would have had in the time that it stands for,
     * and how far its own may be off where the paces do not tell when its phase ended. */
    double displaced[WM_HANDS];
    double errors[WM_HANDS];
    /* The work that no window is like. */
    double excess;
};

/* Of one context's claims, in order, which it uses up. `stands` tells the hands that have more than
 * tokens. */
struct wm_credits wm_share_out_surplus(struct wm_work_claim *claims, size_t count,
                                       const bool *stands);

#endif
