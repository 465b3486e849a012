#include "agent/count/streams.h"

#include <sched.h>

#include "base/clock.h"

/* For an excluded kernel on another stream, which is likely to be waiting for this very launch. */
#define SHORT_PATIENCE (250 * WM_MILLISECOND)
enum {
    MOST_TIMES_STUCK = 5,
    MOST_TIMES_HURRIED = 3,
};

static size_t find(const struct wm_streams *streams, const void *stream)
{
    size_t i = 0;
    while (i < streams->count && (streams->busy[i].handle != stream ||
                                  streams->busy[i].thread != wm_stream_owner(stream)))
        i++;
    return i;
}

void wm_streams_add(struct wm_streams *streams, void *stream, uint32_t traits)
{
    size_t i = find(streams, stream);
    if (i == streams->count) {
        streams->count += streams->count < WM_MAX_BUSY_STREAMS;
        i = streams->count - 1;
        streams->busy[i] = (struct wm_busy_stream){stream, wm_stream_owner(stream), 0};
    }
    streams->busy[i].traits |= traits & WM_MAY_WAIT;
}

void wm_streams_remove(struct wm_streams *streams, void *stream)
{
    size_t i = find(streams, stream);
    if (i < streams->count)
        streams->busy[i] = streams->busy[--streams->count];
}

/* Forgets the streams that it finds idle. *hurry says whether SHORT_PATIENCE applies. */
static enum wm_stream_state poll_streams(struct wm_streams *streams, const void *own, bool all,
                                         bool *hurry, struct wm_fault *fault)
{
    enum wm_stream_state worst = WM_STREAM_IDLE;
    *hurry = false;
    streams->busy_traits = 0;
    for (size_t i = streams->count; i-- > 0;) {
        struct wm_busy_stream *each = &streams->busy[i];
        /* The legacy stream is where programs queue long work that waits for nothing. */
        bool may_queue = each->handle == own && !all && (!each->traits || wm_stream_is_legacy(own));
        if (may_queue || each->thread != wm_stream_owner(each->handle))
            continue;
        enum wm_stream_state state = wm_stream_query(each->handle, fault);
        if (state == WM_STREAM_BROKEN)
            return state;
        if (state == WM_STREAM_IDLE) {
            *each = streams->busy[--streams->count];
            continue;
        }
        worst = state;
        streams->busy_traits |= each->traits;
        *hurry |= own && each->handle != own && each->traits & WM_TRAIT_EXCLUDED;
    }
    return worst;
}

enum wm_stream_state wm_streams_wait(struct wm_streams *streams, void *own, bool all,
                                     uint64_t patience, struct wm_fault *fault)
{
    bool hurry;
    enum wm_stream_state state = poll_streams(streams, own, all, &hurry, fault);
    for (uint64_t began = wm_now(); state == WM_STREAM_BUSY && !streams->stuck;) {
        uint64_t waited = wm_now() - began;
        if (hurry && waited >= SHORT_PATIENCE >> (2 * streams->times_hurried)) {
            streams->times_hurried += streams->times_hurried < MOST_TIMES_HURRIED;
            break;
        }
        if (waited >= patience >> (2 * streams->times_stuck)) {
            streams->times_stuck += streams->times_stuck < MOST_TIMES_STUCK;
            break;
        }
        if (waited < 20 * WM_MILLISECOND)
            sched_yield();
        else
            wm_sleep(100 * WM_MICROSECOND);
        state = poll_streams(streams, own, all, &hurry, fault);
    }
    if (state == WM_STREAM_BUSY)
        streams->stuck = true;
    else if (all || streams->count == 0)
        streams->stuck = false;
    return state;
}

enum wm_stream_state wm_streams_peek(struct wm_streams *streams, struct wm_fault *fault)
{
    bool hurry;
    enum wm_stream_state state = poll_streams(streams, NULL, true, &hurry, fault);
    if (state == WM_STREAM_IDLE && streams->count)
        return WM_STREAM_BUSY;
    if (state == WM_STREAM_IDLE)
        streams->stuck = false;
    return state;
}
