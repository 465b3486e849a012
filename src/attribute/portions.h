/* Shares out a scene's slices, each whole, in proportion to what the fit expects. */
#ifndef WM_ATTRIBUTE_PORTIONS_H
#define WM_ATTRIBUTE_PORTIONS_H

#include "attribute/feed.h"
#include "attribute/fit.h"

/* What one launch has got of one counter so far. */
struct wm_portion {
    double amount;
    /* The time that the amount covers. */
    double time_ns;
    double variance;
};

struct wm_sharing {
    struct wm_classes classes;
    /* One for each of the feed's counters. Its members are NULL where that is not solved for. */
    struct wm_fit *fits;
    size_t width;
};

/* Adds counter c's portion of a stint to portions[place * stride + targets[c]], unless that target
 * is -1. */
void wm_share_out(struct wm_sharing *sharing, struct wm_feed *feed, const ptrdiff_t *targets,
                  struct wm_portion *portions, size_t stride);
void wm_sharing_clear(struct wm_sharing *sharing);

#endif
