#include "analysis/diff/tally.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/order.h"

/* The bulk is what is left without this share of the values at each end. */
#define TRIMMED 0.2
/* A value is an outlier this many widths of the bulk away from it: 6 standard deviations from the
 * mean of a normal distribution. */
#define WIDTHS 3.0
/* With few values the bulk can be narrow by chance, so it must also be off by this share. */
#define FAR 0.25

enum {
    MOST_KEPT = 128,
    FEWEST_FOR_A_BULK = 3
};

/* The same for each run, so that a diff can be repeated. From SplitMix64. */
static uint64_t scramble(uint64_t number)
{
    number *= UINT64_C(0x9e3779b97f4a7c15);
    number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    return (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb) >> 16;
}

void wm_launch_tally_add(struct wm_launch_tally *tally, double value)
{
    tally->least = tally->kept_count ? fmin(tally->least, value) : value;
    tally->most = tally->kept_count ? fmax(tally->most, value) : value;
    wm_moments_add(&tally->all, value);
    if (tally->kept_count < MOST_KEPT) {
        *WM_APPEND(tally->kept, tally->kept_count) = value;
        return;
    }
    uint64_t seen = (uint64_t)tally->all.count, place = scramble(seen) % seen;
    if (place < MOST_KEPT)
        tally->kept[place] = value;
}

struct wm_moments wm_launch_tally_typical(const struct wm_launch_tally *tally)
{
    size_t count = tally->kept_count;
    if (count < FEWEST_FOR_A_BULK)
        return tally->all;
    double sorted[MOST_KEPT];
    memcpy(sorted, tally->kept, count * sizeof(*sorted));
    wm_sort_doubles(sorted, count);
    size_t trimmed = (size_t)fmax(1, TRIMMED * (double)count);
    double low = sorted[trimmed], high = sorted[count - 1 - trimmed];
    /* Of three or four, too few are left to show a width. */
    double far = count < 5 ? 4 * FAR : FAR;
    double reach = fmax(WIDTHS * (high - low), far * fabs(sorted[count / 2]));
    if (tally->least >= low - reach && tally->most <= high + reach)
        return tally->all;
    struct wm_moments typical = {0};
    for (size_t i = 0; i < count; i++)
        if (sorted[i] >= low - reach && sorted[i] <= high + reach)
            wm_moments_add(&typical, sorted[i]);
    return typical;
}

void wm_launch_tally_clear(struct wm_launch_tally *tally)
{
    free(tally->kept);
    *tally = (struct wm_launch_tally){0};
}
