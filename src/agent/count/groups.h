/* Counts one context's launches in the groups that were ordered, and hands finished batches to
 * warpmeter. */
#ifndef WM_AGENT_COUNT_GROUPS_H
#define WM_AGENT_COUNT_GROUPS_H

#include "agent/count/carry.h"
#include "agent/count/schedule.h"
#include "agent/shared/orders.h"
#include "nvidia/batcher.h"

/* Set the first four fields as their types say, and zero the rest. */
struct wm_groups {
    struct wm_batcher batcher;
    uint32_t context_id;
    const char *chip;
    const struct wm_chip_orders *ordered;

    struct wm_setup setups[WM_MAX_GROUPS + 2];
    struct wm_decision choice;
    uint64_t opened_at;
    uint32_t launch_hash;
    struct wm_carried carried;
};

/* Whether the open batch can take a launch of this choice. */
bool wm_groups_accept(const struct wm_groups *groups, struct wm_decision choice);
/* Needs the last batch closed. */
bool wm_groups_open(struct wm_groups *groups, struct wm_decision choice, size_t capacity,
                    struct wm_fault *fault);
/* Gives the launch's place in the batch. */
uint32_t wm_groups_add(struct wm_groups *groups, uint32_t kernel, const struct wm_shape *shape);
/* Waits for the GPU. */
bool wm_groups_close(struct wm_groups *groups, struct wm_fault *fault);
void wm_groups_clear(struct wm_groups *groups);

#endif
