/* Arranges each thread's NVTX spans in stacks, in which they nest. */
#ifndef WM_OUTPUT_COMMON_NESTING_H
#define WM_OUTPUT_COMMON_NESTING_H

#include "store/reader.h"

struct wm_nested_span {
    struct wm_span span;
    /* 0, unless it overlaps another span of its thread without lying inside it. */
    size_t stack;
    size_t depth;
};

struct wm_nesting {
    /* By thread and stack, and in each by start, outermost first. */
    struct wm_nested_span *spans;
    size_t count;
};

/* The caller frees the spans either way. */
bool wm_nest_spans(struct wm_nesting *nesting, const struct wm_recording *recording,
                   struct wm_problem *error);

static inline bool wm_same_thread(const struct wm_nested_span *a, const struct wm_nested_span *b)
{
    return a->span.pid == b->span.pid && a->span.thread == b->span.thread;
}

#endif
