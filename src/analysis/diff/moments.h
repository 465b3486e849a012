/* A running mean and variance, by Welford's method. Starts zeroed. */
#ifndef WM_ANALYSIS_DIFF_MOMENTS_H
#define WM_ANALYSIS_DIFF_MOMENTS_H

struct wm_moments {
    double count;
    double mean;
    /* Of the differences from the mean. */
    double squares;
};

static inline void wm_moments_add(struct wm_moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

#endif
