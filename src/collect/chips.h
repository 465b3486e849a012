/* How each kind of GPU counts what was asked for, and how one recording holds it all. */
#ifndef WM_COLLECT_CHIPS_H
#define WM_COLLECT_CHIPS_H

#include "catalog/metrics.h"
#include "nvidia/device.h"

/* A metric whose formula differs between chips is worked out for each launch, and stored as a
 * counter of its own. */
struct wm_computed {
    size_t counter;
    char *formula;
};

struct wm_chip_plan {
    char chip[32];
    /* With none, its launches are only timed. */
    struct wm_plan groups;
    /* All of its counters, and those that tell time. */
    struct wm_strings counters;
    struct wm_strings clocks;
    struct wm_computed *computed;
    size_t computed_count;
    /* Why it lacks what another chip has. */
    struct wm_problem lack;
};

struct wm_chip_plans {
    /* The first also serves a chip that was not foreseen. */
    struct wm_chip_plan *items;
    size_t count;
    struct wm_device *devices;
    size_t device_count;
};

/* Makes one request of those that were resolved for each chip, and clears them. */
void wm_chip_plans_join(struct wm_chip_plans *plans, struct wm_request *requests,
                        struct wm_request *joined);
size_t wm_plan_passes(const struct wm_plan *plan);
void wm_chip_plans_clear(struct wm_chip_plans *plans);

#endif
