#include "sources/queue.h"

#include <stdlib.h>
#include <string.h>

#define GAP INT64_MIN
enum {
    MOST_BYTES = 64 << 20,
    FIRST_CAPACITY = 256,
};

void wm_queue_open(struct wm_sample_queue *queue, size_t counters)
{
    *queue = (struct wm_sample_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .counters = counters};
}

static void clear(struct wm_queue_items *items)
{
    for (size_t i = 0; i < items->finding_count; i++)
        wm_problem_clear(&items->findings[i]);
    wm_strings_clear(&items->causes);
    free(items->findings);
    free(items->rows);
}

void wm_queue_close(struct wm_sample_queue *queue)
{
    clear(&queue->items);
}

static int64_t *add_row(struct wm_sample_queue *queue, int64_t start_ns, int64_t end_ns)
{
    struct wm_queue_items *items = &queue->items;
    size_t width = 2 + queue->counters;
    if (items->count == items->capacity) {
        items->capacity = items->capacity ? 2 * items->capacity : FIRST_CAPACITY;
        items->rows = wm_realloc(items->rows, items->capacity * width, sizeof(*items->rows));
    }
    int64_t *row = &items->rows[items->count++ * width];
    row[0] = start_ns;
    row[1] = end_ns;
    return row;
}

static void add_gap(struct wm_sample_queue *queue, int64_t end_ns, const char *cause)
{
    struct wm_queue_items *items = &queue->items;
    size_t last = (items->count - 1) * (2 + queue->counters);
    if (items->count && items->rows[last] == GAP &&
        strcmp(items->causes.items[items->causes.count - 1], cause) == 0) {
        items->rows[last + 1] = end_ns;
        return;
    }
    add_row(queue, GAP, end_ns);
    wm_strings_add(&items->causes, cause);
}

void wm_queue_sample(struct wm_sample_queue *queue, int64_t start_ns, int64_t end_ns,
                     const double *values)
{
    pthread_mutex_lock(&queue->lock);
    if (queue->items.count * (2 + queue->counters) * sizeof(int64_t) < MOST_BYTES)
        memcpy(add_row(queue, start_ns, end_ns) + 2, values, queue->counters * sizeof(*values));
    else
        add_gap(queue, end_ns, "warpmeter could not write the samples as fast as they came");
    pthread_mutex_unlock(&queue->lock);
}

void wm_queue_gap(struct wm_sample_queue *queue, int64_t end_ns, const char *cause)
{
    pthread_mutex_lock(&queue->lock);
    add_gap(queue, end_ns, cause);
    pthread_mutex_unlock(&queue->lock);
}

void wm_queue_finding(struct wm_sample_queue *queue, struct wm_problem *problem)
{
    pthread_mutex_lock(&queue->lock);
    *WM_APPEND(queue->items.findings, queue->items.finding_count) = *problem;
    pthread_mutex_unlock(&queue->lock);
    *problem = (struct wm_problem){0};
}

void wm_queue_drain(struct wm_sample_queue *queue, const struct wm_sample_sink *sink)
{
    pthread_mutex_lock(&queue->lock);
    struct wm_queue_items items = queue->items;
    queue->items = (struct wm_queue_items){0};
    pthread_mutex_unlock(&queue->lock);

    double *values = wm_alloc(queue->counters, sizeof(*values));
    for (size_t i = 0, gaps = 0; i < items.count; i++) {
        const int64_t *row = &items.rows[i * (2 + queue->counters)];
        if (row[0] == GAP)
            sink->gap(sink->argument, row[1], items.causes.items[gaps++]);
        else
            sink->sample(sink->argument, row[0], row[1],
                         memcpy(values, row + 2, queue->counters * sizeof(*values)));
    }
    for (size_t i = 0; i < items.finding_count; i++)
        sink->finding(sink->argument, &items.findings[i]);
    free(values);
    clear(&items);
}
