/* Decides what `stat` will measure, before the program starts. */
#ifndef WM_CLI_STAT_PLAN_H
#define WM_CLI_STAT_PLAN_H

#include "collect/chips.h"
#include "platform/preflight.h"

struct wm_stat_plan {
    /* Of the first GPU that can count, or else the first. Where it has an obstacle, launches are
     * only traced, and every other metric is missing. */
    struct wm_preflight preflight;
    struct wm_request request;
    /* The preflight's comes first. */
    struct wm_chip_plans chips;
};

/* Fails where not even a trace can be had. The caller clears the plan either way. */
bool wm_stat_plan(const struct wm_strings *lists, struct wm_stat_plan *plan,
                  struct wm_problem *error);
/* Tells of what will be missing. */
void wm_stat_plan_print(FILE *out, const struct wm_stat_plan *plan);
void wm_stat_plan_clear(struct wm_stat_plan *plan);

#endif
