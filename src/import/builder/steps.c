#include "import/builder/steps.h"

#include "base/order.h"

bool wm_steps_add(struct wm_steps *steps, int64_t time_ns)
{
    bool in_order = !steps->has_time || time_ns >= steps->time_ns;
    if (steps->has_time && time_ns > steps->time_ns && steps->count < WM_SURVEYED_STEPS)
        steps->lengths[steps->count++] = time_ns - steps->time_ns;
    steps->has_time = true;
    steps->time_ns = time_ns;
    return in_order;
}

int64_t wm_steps_median(struct wm_steps *steps, int64_t fallback_ns)
{
    wm_sort_integers(steps->lengths, steps->count);
    return steps->count ? steps->lengths[(steps->count - 1) / 2] : fallback_ns;
}
