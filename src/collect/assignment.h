/* What one kind of GPU is to count in one run of the program. */
#ifndef WM_COLLECT_ASSIGNMENT_H
#define WM_COLLECT_ASSIGNMENT_H

#include "collect/collect.h"

struct wm_assignment {
    const struct wm_chip_plan *plan;
    struct wm_orders orders;
    /* By the orders' group numbers. */
    const struct wm_strings *groups[WM_MAX_GROUPS + 2];
};

/* Those of all the chips, of which there is at least one. */
struct wm_assignments {
    struct wm_assignment *items;
    size_t count;
};

/* How often the program runs, and whether any chip replays kernels. */
size_t wm_runs_needed(const struct wm_collect_options *options);
bool wm_needs_replay(const struct wm_collect_options *options);

/* Adds each chip's groups to the orders that all share. The caller frees the items. */
struct wm_assignments wm_assign(const struct wm_collect_options *options,
                                const struct wm_orders *common, size_t run_index);
const struct wm_assignment *wm_assignment_of(const struct wm_assignments *assignments,
                                             const char *chip);
/* Writes the files that the agent reads. */
bool wm_assignments_write(const struct wm_assignments *assignments, const char *folder,
                          struct wm_problem *error);

#endif
