/* Combines one counter's values, over launches, samples or a region's stretches. */
#ifndef WM_MODEL_ACCUMULATOR_H
#define WM_MODEL_ACCUMULATOR_H

#include <math.h>
#include <stdint.h>

#include "model/request.h"

/* Starts zeroed. */
struct wm_accumulator {
    uint64_t count;
    double sum;
    /* The value that they all have, or NaN. */
    double common;
    /* Over those whose duration is known too. */
    double seconds;
    double sum_by_seconds;
};

/* Adds a value `repeats` times, unless it is NaN. `seconds` is the time of each, or NaN. */
static inline void wm_accumulate(struct wm_accumulator *total, double value, double seconds,
                                 uint64_t repeats)
{
    if (isnan(value))
        return;
    total->common = !total->count || total->common == value ? value : NAN;
    total->count += repeats;
    total->sum += value * (double)repeats;
    seconds = isnan(seconds) ? 0 : seconds * (double)repeats;
    total->seconds += seconds;
    total->sum_by_seconds += value * seconds;
}

/* NaN where nothing was added. A mean is weighted by duration, where that is known. */
static inline double wm_accumulated(const struct wm_accumulator *total, enum wm_combine combine)
{
    if (!total->count)
        return NAN;
    if (combine == WM_COMBINE_SUM)
        return total->sum;
    return total->seconds > 0 ? total->sum_by_seconds / total->seconds
                              : total->sum / (double)total->count;
}

#endif
