/* Streams a trace in Chrome's JSON format, one event at a time. */
#ifndef WM_IMPORT_KINETO_STREAM_H
#define WM_IMPORT_KINETO_STREAM_H

#include <stdio.h>

#include "base/strings.h"
#include "model/activity.h"

/* Far from overflow, even after a duration is added. */
#define WM_KINETO_LATEST_NS (INT64_MAX / 2)

/* It lasts until the handler returns. Its numbers are 0 where they are absent. */
struct wm_kineto_event {
    const char *category;
    const char *name;
    /* Both are -1 where they are absent or impossible. */
    int64_t start_ns;
    int64_t duration_ns;
    /* A text gives its number, as in "stream 7". */
    int64_t pid;
    int64_t thread;

    int64_t correlation;
    /* Plus 1. It ties a node of the backward pass to the operator that made it. */
    int64_t sequence;
    int64_t device;
    int64_t stream;
    struct wm_shape shape;
    /* Its arguments that are NVIDIA's metrics. */
    struct wm_strings counters;
    double *values;
};

struct wm_kineto_handler {
    void *state;
    /* For each complete event, whose phase is X. */
    void (*event)(void *state, const struct wm_kineto_event *event);
    /* For each number and text outside the events. In `"top": [{"key": value}]`, index is the
     * object's. key is "" where the value has none. */
    void (*fact)(void *state, const char *top, size_t index, const char *key, const char *value);
};

struct wm_kineto_progress {
    uint64_t events;
    /* Places that are not JSON, and the byte of the first. Reading goes on at the next event. */
    uint64_t damages;
    uint64_t first_damage;
    /* The file ends early, or no event could be found after a damage. */
    bool cut_short;
};

struct wm_kineto_progress wm_kineto_stream(FILE *file, const struct wm_kineto_handler *handler);

#endif
