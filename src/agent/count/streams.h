/* The streams of one context that may have kernels running.
 *
 * A counted launch waits on the GPU for all earlier work. If that work is itself waiting for this
 * launch, the program would hang, so we wait here first, where we can give up. */
#ifndef WM_AGENT_COUNT_STREAMS_H
#define WM_AGENT_COUNT_STREAMS_H

#include "nvidia/driver.h"
#include "wire/protocol.h"

enum {
    WM_MAX_BUSY_STREAMS = 64
};

/* A kernel with one of these is left uncounted because it may be waiting for a later launch. */
#define WM_MAY_WAIT (WM_TRAIT_EXCLUDED | WM_TRAIT_COMMUNICATES)

struct wm_busy_stream {
    void *handle;
    /* Its wm_stream_owner. */
    const void *thread;
    /* The WM_MAY_WAIT traits of its uncounted kernels. */
    uint32_t traits;
};

/* Starts zeroed. */
struct wm_streams {
    struct wm_busy_stream busy[WM_MAX_BUSY_STREAMS];
    size_t count;
    bool stuck;
    unsigned times_stuck;
    unsigned times_hurried;
    /* Of the streams that the last wait found busy. */
    uint32_t busy_traits;
};

void wm_streams_add(struct wm_streams *streams, void *stream, uint32_t traits);
void wm_streams_remove(struct wm_streams *streams, void *stream);
/* Waits before a launch on the stream `own`, or with NULL before none. Unless `all` is set, that
 * stream is waited for only where it may hold a waiting kernel. Each time that patience runs out,
 * the next wait is shorter. Other threads' default streams cannot be watched, and count as idle. */
enum wm_stream_state wm_streams_wait(struct wm_streams *streams, void *own, bool all,
                                     uint64_t patience, struct wm_fault *fault);
/* Does not wait, and counts other threads' default streams as busy. */
enum wm_stream_state wm_streams_peek(struct wm_streams *streams, struct wm_fault *fault);

#endif
