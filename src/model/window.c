#include "model/window.h"

#include <math.h>

/* In the middle of untraced time, since a launch's times are only near its window's. */
static int64_t threshold_of(const struct wm_window *window)
{
    struct wm_period period = window->period;
    return window->is_pause ? period.start_ns / 2 + period.end_ns / 2
                            : period.start_ns - (window->count > 1 ? 0 : window->hole_ns / 2);
}

ptrdiff_t wm_window_of(const struct wm_window *windows, size_t count,
                       const struct wm_launch *launch)
{
    int64_t time_ns = launch->called_ns ?: launch->start_ns;
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (threshold_of(&windows[middle]) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return (ptrdiff_t)low - 1;
}

double wm_extra_of(const struct wm_window *window, const struct wm_launch *launch)
{
    if (!window)
        return 0;
    if (!window->cut_ns)
        return window->extra;
    return launch->called_ns < window->cut_ns ? window->extra_before_cut : 0;
}

struct wm_period wm_untraced_by(const struct wm_window *window)
{
    struct wm_period period = window->period;
    if (window->count > 1)
        return (struct wm_period){0, 0};
    return (struct wm_period){period.start_ns - window->hole_ns,
                              window->is_pause ? period.end_ns : period.start_ns};
}

const char *wm_untraced_words(const struct wm_window *window)
{
    return window->is_pause ? "not traced: the program's own profiler"
                            : "not traced: between windows";
}

void wm_extras_of_launch(struct wm_extras *extras, double extra, unsigned hand,
                         const struct wm_launch *launch)
{
    *extras = (struct wm_extras){.traced = 1};
    extras->launches[hand] = extra;
    extras->seconds[hand] = extra * (double)(launch->end_ns - launch->start_ns) / 1e9;
}

void wm_extras_add(struct wm_extras *sum, const struct wm_extras *part)
{
    sum->traced += part->traced;
    for (size_t hand = 0; hand < WM_HANDS; hand++) {
        sum->launches[hand] += part->launches[hand];
        sum->seconds[hand] += part->seconds[hand];
    }
}

double wm_sum_of_hands(const double *hands)
{
    double sum = 0;
    for (size_t hand = 0; hand < WM_HANDS; hand++)
        sum += hands[hand];
    return sum;
}

uint64_t wm_round_on(double number, double *remainder)
{
    double whole = fmin(fmax(round(number + *remainder), 0), 0x1p53);
    *remainder += number - whole;
    return (uint64_t)whole;
}
