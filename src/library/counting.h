/* Counts stretches of a context's work, many to a pass, and adds them to their regions when the
 * pass ends. A failure becomes the problem of each region that it costs. */
#ifndef WM_LIBRARY_COUNTING_H
#define WM_LIBRARY_COUNTING_H

#include "catalog/metrics.h"
#include "library/gpu.h"
#include "library/graph_watch.h"
#include "library/regions.h"
#include "nvidia/batch_reader.h"
#include "nvidia/batcher.h"

/* Counters that are collected together. */
struct wm_counter_set {
    struct wm_setup setup;
    struct wm_batch_reader reader;
};

/* Set the first four fields, and zero the rest. */
struct wm_counting {
    const struct wm_binding *binding;
    struct wm_regions *regions;
    size_t capacity;
    bool waits;

    /* Why nothing can be counted any more, if that is so. */
    struct wm_problem obstacle;
    /* What fits one pass, and every counter where they do not all fit. */
    struct wm_counter_set sets[2];
    /* Of all the counters. */
    size_t passes;
    /* Only where the request has SASS counters. */
    struct wm_graph_watch *graphs;
    bool graphs_unwatched;

    struct wm_counter_set *set;
    struct wm_batcher batcher;
    bool in_stretch;
    /* The region of each stretch of the batch. */
    size_t *stretches;
};

/* Takes the GPU's counters, unless there is an obstacle. The caller stops it either way. */
bool wm_counting_start(struct wm_counting *counting, const struct wm_plan *plan,
                       struct wm_problem *error);
/* Allocates nothing. */
void wm_counting_stop(struct wm_counting *counting);

/* Ends the stretch in hand, and begins one of one pass for the region, which may be 0. */
void wm_counting_switch(struct wm_counting *counting, size_t region);
/* Brackets pass number `pass` of a region that gets them all. After false, no pass is in hand and
 * the region has its problem. */
bool wm_counting_begin_pass(struct wm_counting *counting, size_t region, size_t pass);
bool wm_counting_end_pass(struct wm_counting *counting, size_t pass);
/* Gives up the region whose pass is in hand. */
void wm_counting_cancel(struct wm_counting *counting, const struct wm_problem *why);
/* Gives every stretch that has ended to its region. */
void wm_counting_flush(struct wm_counting *counting);

#endif
