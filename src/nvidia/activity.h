/* CUPTI's trace of what a process runs on its GPUs. Uses only libc. A process has one trace. */
#ifndef WM_NVIDIA_ACTIVITY_H
#define WM_NVIDIA_ACTIVITY_H

#include "nvidia/hooks.h"

/* Each runs on CUPTI's thread, or on the one that flushes. */
struct wm_activity_sink {
    /* name is a kernel's symbol or a copy's direction, or NULL. */
    void (*record)(const struct wm_activity *activity, const char *name);
    /* After each buffer of records. */
    void (*pause)(size_t dropped);
};

struct wm_activity_features {
    /* Copies and contexts, beside kernels. */
    bool everything;
    /* Times are the GPU's own, not CLOCK_REALTIME. */
    bool raw_clock;
    bool switches;
};

/* It clears the features that this CUPTI lacks. It may follow wm_activity_stop. */
bool wm_activity_start(const struct wm_cupti *cupti, const struct wm_activity_sink *sink,
                       struct wm_activity_features *features, struct wm_fault *fault);
void wm_activity_stop(const struct wm_cupti *cupti);
/* Between a start and a stop, turns kernels and copies off and on. A launch whose call was made
 * while they were on still gets its record. */
bool wm_activity_follow_work(const struct wm_cupti *cupti, bool on, struct wm_fault *fault);
bool wm_activity_has_traced_graphs(void);
/* Whether a flush could hand over anything. */
bool wm_activity_has_buffers(void);
/* Hands over the buffers whose work has ended, or with `all` every one. */
bool wm_activity_flush(const struct wm_cupti *cupti, bool all, struct wm_fault *fault);

/* After the last flush, leaves the trace as another tool expects to find it. */
void wm_activity_leave(const struct wm_cupti *cupti);
/* Takes a buffer that CUPTI has handed to another tool, if it is warpmeter's. */
bool wm_activity_take_back(uint8_t *buffer, size_t used);
/* Another tool has given CUPTI this clock for the host, in any unit, or with NULL CUPTI has its own
 * again. That holds from the next start. */
void wm_activity_note_clock(uint64_t (*clock)(void));

#endif
