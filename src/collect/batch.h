/* Turns a context's raw counter data into the values of its launches. */
#ifndef WM_COLLECT_BATCH_H
#define WM_COLLECT_BATCH_H

#include "collect/run.h"
#include "nvidia/batch_reader.h"

struct wm_waiting_launch {
    int64_t id;
    uint32_t range;
    bool is_graph;
};

/* Set the assignment, and zero the rest. */
struct wm_batches {
    const struct wm_assignment *assignment;
    /* The launches of the batch that is to come. */
    struct wm_waiting_launch *waiting;
    size_t waiting_count;
    /* The path of the CUPTI that counts, if it is of another release than ours. */
    const char *other_cupti;
    struct wm_batch_reader readers[WM_MAX_GROUPS + 2];
    /* For the plan's computed counters. */
    struct wm_column *columns;
    size_t column_count;
};

bool wm_batch_store(struct wm_batches *batches, const struct wm_run *run, const char *chip,
                    uint32_t group, const void *image, size_t size, struct wm_fault *fault);
/* Where the process has another CUPTI, names that as a cause and offers to plan with it. */
void wm_batches_blame_cupti(const struct wm_batches *batches, const struct wm_run *run,
                            struct wm_problem *problem);
void wm_batches_clear(struct wm_batches *batches);

#endif
