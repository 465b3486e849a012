/* The NVTX ranges that are open in this process. Thread-safe. */
#ifndef WM_AGENT_SHARED_RANGES_H
#define WM_AGENT_SHARED_RANGES_H

#include "nvidia/nvtx.h"
#include "wire/protocol.h"

extern const struct wm_nvtx_hooks wm_range_hooks;

struct wm_range_facts {
    /* 0 outside every range. */
    uint32_t id;
    bool selected;
};

/* The range that this thread is in, which it announces to warpmeter when it is new. A thread with
 * none of its own is in the main thread's, as PyTorch's backward pass is. */
struct wm_range_facts wm_range_of_thread(void);

/* Around a fork: before it, then in the parent, and in the child, which may yet start CUDA. */
void wm_ranges_hold(void);
void wm_ranges_let_go(void);
void wm_ranges_forget(void);

#endif
