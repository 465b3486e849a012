/* Keeps one context's session and open batch, and hands finished batches to warpmeter. */
#ifndef WM_AGENT_COUNT_BATCHER_H
#define WM_AGENT_COUNT_BATCHER_H

#include "agent/count/carry.h"
#include "agent/count/schedule.h"
#include "nvidia/session.h"

/* Set the first four fields, and zero the rest. */
struct wm_batcher {
    const struct wm_cupti *cupti;
    void *context;
    uint32_t context_id;
    const char *chip;

    struct wm_setup setups[WM_MAX_GROUPS + 2];
    struct wm_session *session;
    struct wm_choice choice;
    size_t capacity;
    bool roomy;

    bool open;
    size_t launches;
    uint64_t opened_at;
    uint32_t launch_hash;
    struct wm_carried carried;
};

/* Whether the open batch can take a launch of this choice. */
bool wm_batcher_accepts(const struct wm_batcher *batcher, struct wm_choice choice);
/* Needs the last batch closed. Keeps the session if it suits the choice. */
bool wm_batcher_open(struct wm_batcher *batcher, struct wm_choice choice, size_t capacity,
                     struct wm_fault *fault);
/* Gives the launch's place in the batch. */
uint32_t wm_batcher_add(struct wm_batcher *batcher, uint32_t kernel, const struct wm_shape *shape);
/* Waits for the GPU. */
bool wm_batcher_close(struct wm_batcher *batcher, struct wm_fault *fault);
/* Drops an open batch. */
void wm_batcher_end_session(struct wm_batcher *batcher);
void wm_batcher_clear(struct wm_batcher *batcher);

#endif
