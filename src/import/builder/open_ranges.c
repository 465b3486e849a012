#include "import/builder/open_ranges.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <uthash.h>

#include "base/index.h"

enum {
    /* Of one thread. Further ones are stored, but nothing is put inside them. */
    MOST_OPEN_RANGES = 256,
};

#define ANY_DOMAIN (-1)

struct open_range {
    struct wm_span span;
    int64_t domain;
};

struct thread {
    uint64_t key;
    /* By start. */
    struct open_range *open;
    size_t open_count;
    UT_hash_handle hh;
};

struct wm_open_ranges {
    struct wm_writer *writer;
    struct thread *threads;
    /* By parent and name. */
    struct wm_index *ids;
    int64_t latest_ns;
};

struct wm_open_ranges *wm_open_ranges_create(struct wm_writer *writer)
{
    struct wm_open_ranges *ranges = wm_alloc(1, sizeof(*ranges));
    ranges->writer = writer;
    return ranges;
}

static struct thread *thread_of(struct wm_open_ranges *ranges, int pid, int id)
{
    uint64_t key = (uint64_t)pid << 32 | (uint32_t)id;
    struct thread *thread;
    HASH_FIND(hh, ranges->threads, &key, sizeof(key), thread);
    if (!thread) {
        thread = wm_alloc(1, sizeof(*thread));
        thread->key = key;
        HASH_ADD(hh, ranges->threads, key, sizeof(key), thread);
    }
    return thread;
}

/* Ranges with a start and an end need not nest. One of another domain counts only if it ends
 * within the default domain's innermost. */
static int64_t innermost_until(const struct thread *thread, int64_t time_ns, int64_t domain)
{
    size_t own = thread->open_count;
    while (own && (thread->open[own - 1].domain || thread->open[own - 1].span.end_ns < time_ns))
        own--;
    const struct wm_span *outer = own ? &thread->open[own - 1].span : NULL;
    for (size_t i = thread->open_count; i-- > own;) {
        const struct open_range *each = &thread->open[i];
        if ((domain == ANY_DOMAIN || each->domain == domain) && each->span.end_ns >= time_ns &&
            (!outer || each->span.end_ns <= outer->end_ns))
            return each->span.range;
    }
    return outer ? outer->range : 0;
}

static void forget_closed(struct thread *thread, int64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < thread->open_count; i++)
        if (thread->open[i].span.end_ns > time_ns)
            thread->open[kept++] = thread->open[i];
    thread->open_count = kept;
}

static int64_t range_of(struct wm_open_ranges *ranges, const char *name, int64_t parent)
{
    char *key = wm_format("%" PRId64 " %s", parent, name);
    int64_t *id = wm_index_at(&ranges->ids, key);
    free(key);
    if (!*id)
        *id = wm_writer_add_range(ranges->writer, name, parent);
    return *id;
}

void wm_open_ranges_add(struct wm_open_ranges *ranges, const struct wm_foreign_range *range,
                        int outer_thread)
{
    struct wm_span span = range->span;
    bool closed = span.end_ns != WM_NEVER_CLOSED;
    ranges->latest_ns = MAX(ranges->latest_ns, closed ? span.end_ns : span.start_ns);
    struct thread *thread = thread_of(ranges, span.pid, span.thread);
    forget_closed(thread, span.start_ns);
    int64_t parent = innermost_until(thread, span.end_ns, range->domain);
    if (!parent)
        parent = innermost_until(thread_of(ranges, span.pid, outer_thread), span.end_ns, 0);
    span.range = range_of(ranges, range->name, parent);
    if (closed)
        wm_writer_add_span(ranges->writer, &span);
    if (range->moves || thread->open_count == MOST_OPEN_RANGES)
        return;
    thread->open = wm_realloc(thread->open, thread->open_count + 1, sizeof(*thread->open));
    thread->open[thread->open_count++] = (struct open_range){span, range->domain};
}

int64_t wm_open_ranges_at(struct wm_open_ranges *ranges, int pid, int thread, int outer_thread,
                          int64_t time_ns)
{
    int64_t range = innermost_until(thread_of(ranges, pid, thread), time_ns + 1, ANY_DOMAIN);
    return range ? range : innermost_until(thread_of(ranges, pid, outer_thread), time_ns + 1, 0);
}

void wm_open_ranges_close(struct wm_open_ranges *ranges, int64_t end_ns)
{
    struct thread *thread = ranges->threads;
    HASH_CLEAR(hh, ranges->threads);
    for (struct thread *next; thread; thread = next) {
        for (size_t i = 0; i < thread->open_count; i++) {
            struct wm_span *span = &thread->open[i].span;
            if (span->end_ns != WM_NEVER_CLOSED)
                continue;
            span->end_ns = MAX(end_ns, ranges->latest_ns);
            wm_writer_add_span(ranges->writer, span);
        }
        next = thread->hh.next;
        free(thread->open);
        free(thread);
    }
    wm_index_clear(&ranges->ids);
    free(ranges);
}
