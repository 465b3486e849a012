/* Turns what a user types into counters that a chip can collect, or into the reason why not. */
#ifndef WM_CATALOG_METRICS_H
#define WM_CATALOG_METRICS_H

#include "model/request.h"

#define WM_MAX_LIST_BYTES 65536
#define WM_MAX_METRICS 512

/* Counters that are collected together. */
struct wm_group {
    struct wm_strings counters;
    /* More than 1 only for counters that each need several passes alone. */
    size_t passes;
};

struct wm_plan {
    struct wm_group *groups;
    size_t group_count;
    /* No one configuration holds all the groups, so kernels cannot be replayed. */
    bool apart;
};

/* The metrics of one chip in one mode. */
struct wm_catalog;
struct wm_cupti;

/* chip is a chip, product or architecture, in any letter case. */
struct wm_catalog *wm_catalog_open(const struct wm_cupti *cupti, const char *chip,
                                   enum wm_mode mode, struct wm_problem *error);
/* For questions only. It finds CUPTI itself, takes this machine's GPU where chip is NULL, and
 * answers from a table for the chips that only nvprof can profile. It also has the counters that a
 * Jetson's SoC samples. */
struct wm_catalog *wm_catalog_browse(const char *chip, enum wm_mode mode, struct wm_problem *error);
/* Resolves against the counters of a recording, without CUPTI. chip may be NULL. */
struct wm_catalog *wm_catalog_of_counters(const char *chip, enum wm_mode mode,
                                          const struct wm_counter *counters, size_t count);
void wm_catalog_close(struct wm_catalog *catalog);

/* Appends the metrics of a comma-separated list to a request, which starts zeroed. A metric that
 * the request already has is not repeated. One that cannot be had is appended with its problem. */
void wm_resolve(struct wm_catalog *catalog, const char *list, struct wm_request *request);

/* Splits a request's counters into few groups of one pass each, and at most one last group for
 * the counters that need several passes alone. WM_DURATION_COUNTER, if requested, is in the first
 * group and in each other that it does not make longer. */
void wm_plan_groups(struct wm_catalog *catalog, const struct wm_request *request,
                    struct wm_plan *plan);
void wm_plan_clear(struct wm_plan *plan);

/* The passes of one configuration that holds the whole request; 0 where there is nothing to
 * configure. added[i] becomes the passes that metric i adds to those before it. */
size_t wm_count_passes(struct wm_catalog *catalog, const struct wm_request *request, size_t *added);

#endif
