#include "agent/count/streams.h"

#include <sched.h>

#include "base/clock.h"

enum {
    MOST_TIMES_STUCK = 5
};

static size_t find(const struct wm_streams *streams, const void *stream)
{
    size_t i = 0;
    while (i < streams->count && (streams->busy[i].handle != stream ||
                                  streams->busy[i].thread != wm_stream_owner(stream)))
        i++;
    return i;
}

void wm_streams_add(struct wm_streams *streams, void *stream)
{
    if (find(streams, stream) < streams->count)
        return;
    if (streams->count < WM_MAX_BUSY_STREAMS)
        streams->count++;
    streams->busy[streams->count - 1] = (struct wm_busy_stream){stream, wm_stream_owner(stream)};
}

void wm_streams_remove(struct wm_streams *streams, void *stream)
{
    size_t i = find(streams, stream);
    if (i < streams->count)
        streams->busy[i] = streams->busy[--streams->count];
}

/* Forgets the streams that it finds idle. */
static enum wm_stream_state poll_streams(struct wm_streams *streams, const void *except,
                                         struct wm_fault *fault)
{
    for (size_t i = streams->count; i-- > 0;) {
        struct wm_busy_stream *each = &streams->busy[i];
        if (each->handle == except || each->thread != wm_stream_owner(each->handle))
            continue;
        enum wm_stream_state state = wm_stream_query(each->handle, fault);
        if (state != WM_STREAM_IDLE)
            return state;
        *each = streams->busy[--streams->count];
    }
    return WM_STREAM_IDLE;
}

enum wm_stream_state wm_streams_wait(struct wm_streams *streams, void *except, uint64_t patience,
                                     struct wm_fault *fault)
{
    enum wm_stream_state state = poll_streams(streams, except, fault);
    if (state == WM_STREAM_BUSY && !streams->stuck) {
        uint64_t began = wm_now();
        for (uint64_t waited = 0;
             state == WM_STREAM_BUSY && waited < patience >> (2 * streams->times_stuck);
             waited = wm_now() - began) {
            if (waited < 20 * WM_MILLISECOND)
                sched_yield();
            else
                wm_sleep(100 * WM_MICROSECOND);
            state = poll_streams(streams, except, fault);
        }
        streams->times_stuck += state == WM_STREAM_BUSY && streams->times_stuck < MOST_TIMES_STUCK;
    }
    if (state == WM_STREAM_BUSY)
        streams->stuck = true;
    else if (!except || streams->count == 0)
        streams->stuck = false;
    return state;
}

enum wm_stream_state wm_streams_peek(struct wm_streams *streams, struct wm_fault *fault)
{
    enum wm_stream_state state = poll_streams(streams, NULL, fault);
    if (state == WM_STREAM_IDLE && streams->count)
        return WM_STREAM_BUSY;
    if (state == WM_STREAM_IDLE)
        streams->stuck = false;
    return state;
}
