/* Carries samples, gaps and findings from a sampler's thread to its sink, in order. */
#ifndef WM_SOURCES_QUEUE_H
#define WM_SOURCES_QUEUE_H

#include <pthread.h>

#include "sources/sampler.h"

struct wm_queue_items {
    /* For each item: its start, its end, then the bits of its values. A gap starts at INT64_MIN. */
    int64_t *rows;
    size_t count;
    size_t capacity;
    /* One for each gap. */
    struct wm_strings causes;
    struct wm_problem *findings;
    size_t finding_count;
};

struct wm_sample_queue {
    pthread_mutex_t lock;
    size_t counters;
    struct wm_queue_items items;
};

void wm_queue_open(struct wm_sample_queue *queue, size_t counters);
void wm_queue_close(struct wm_sample_queue *queue);

/* When the queue is full, the sample becomes a gap. */
void wm_queue_sample(struct wm_sample_queue *queue, int64_t start_ns, int64_t end_ns,
                     const double *values);
void wm_queue_gap(struct wm_sample_queue *queue, int64_t end_ns, const char *cause);
/* Takes the problem, and leaves it cleared. */
void wm_queue_finding(struct wm_sample_queue *queue, struct wm_problem *problem);

void wm_queue_drain(struct wm_sample_queue *queue, const struct wm_sample_sink *sink);

#endif
