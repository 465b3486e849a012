#include "import/builder/steps.h"

#include <stdlib.h>

bool wm_steps_add(struct wm_steps *steps, int64_t time_ns)
{
    bool in_order = !steps->has_time || time_ns >= steps->time_ns;
    if (steps->has_time && time_ns > steps->time_ns && steps->count < WM_SURVEYED_STEPS)
        steps->lengths[steps->count++] = time_ns - steps->time_ns;
    steps->has_time = true;
    steps->time_ns = time_ns;
    return in_order;
}

static int by_length(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t wm_steps_median(struct wm_steps *steps, int64_t fallback_ns)
{
    qsort(steps->lengths, steps->count, sizeof(*steps->lengths), by_length);
    return steps->count ? steps->lengths[(steps->count - 1) / 2] : fallback_ns;
}
