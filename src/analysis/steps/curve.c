#include "analysis/steps/curve.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
    MOST_KNOTS = 1 << 18
};

/* A stretch between two gaps that are kept. */
struct wm_knot {
    int64_t start_ns;
    int64_t end_ns;
    /* By its end. */
    int64_t busy_ns;
};

static void join_across_short_gaps(struct wm_busy_curve *curve)
{
    curve->shortest_gap_ns = 2 * curve->shortest_gap_ns + 1000;
    struct wm_knot *kept = curve->knots;
    for (const struct wm_knot *knot = kept + 1; knot < curve->knots + curve->count; knot++)
        if (knot->start_ns - kept->end_ns > curve->shortest_gap_ns)
            *++kept = *knot;
        else
            *kept = (struct wm_knot){kept->start_ns, knot->end_ns, knot->busy_ns};
    curve->count = (size_t)(kept - curve->knots) + 1;
}

void wm_busy_curve_add(struct wm_busy_curve *curve, int64_t start_ns, int64_t end_ns)
{
    if (!curve->knots)
        curve->knots = wm_realloc(NULL, MOST_KNOTS, sizeof(*curve->knots));
    while (curve->count == MOST_KNOTS)
        join_across_short_gaps(curve);
    if (!curve->count || start_ns - curve->knots[curve->count - 1].end_ns > curve->shortest_gap_ns)
        curve->knots[curve->count++].start_ns = start_ns;
    curve->knots[curve->count - 1].end_ns = end_ns;
    curve->knots[curve->count - 1].busy_ns = curve->busy_ns += end_ns - start_ns;
}

static double busy_by(const struct wm_busy_curve *curve, int64_t time_ns)
{
    size_t low = 0, high = curve->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (curve->knots[middle].end_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    double before = low ? (double)curve->knots[low - 1].busy_ns : 0;
    if (low == curve->count || time_ns <= curve->knots[low].start_ns)
        return before;
    const struct wm_knot *knot = &curve->knots[low];
    return before + ((double)knot->busy_ns - before) * (double)(time_ns - knot->start_ns) /
                        (double)(knot->end_ns - knot->start_ns);
}

double wm_busy_between(const struct wm_busy_curve *curve, int64_t start_ns, int64_t end_ns)
{
    return busy_by(curve, end_ns) - busy_by(curve, start_ns);
}

void wm_busy_curve_clear(struct wm_busy_curve *curve)
{
    free(curve->knots);
}
