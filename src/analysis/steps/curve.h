/* How long a GPU has been busy by each moment, in bounded memory. It is exact until it has 260,000
 * gaps, and from then on is straight across ever more of them. */
#ifndef WM_ANALYSIS_STEPS_CURVE_H
#define WM_ANALYSIS_STEPS_CURVE_H

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct wm_busy_curve {
    struct wm_knot *knots;
    size_t count;
    int64_t busy_ns;
    /* The knots of a gap that is shorter are not kept. */
    int64_t shortest_gap_ns;
};

/* Stretches come in order, and do not overlap. */
void wm_busy_curve_add(struct wm_busy_curve *curve, int64_t start_ns, int64_t end_ns);
double wm_busy_between(const struct wm_busy_curve *curve, int64_t start_ns, int64_t end_ns);
void wm_busy_curve_clear(struct wm_busy_curve *curve);

#endif
