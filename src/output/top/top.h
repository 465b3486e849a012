/* A live view of what samplers give. */
#ifndef WM_OUTPUT_TOP_TOP_H
#define WM_OUTPUT_TOP_TOP_H

#include "collect/samplers.h"

struct wm_top_options {
    uint64_t interval_ns;
    /* The most that are made. */
    uint64_t refreshes;
    /* 0 for no limit. */
    uint64_t duration_ns;
    /* May be NULL. */
    const char *prometheus;
};

/* Runs until a limit, q, a signal, or the reader of standard output has gone. Sets *incomplete if
 * any value was missing, suspect or over a gap. */
bool wm_top_run(struct wm_samplers *samplers, const struct wm_top_options *options,
                bool *incomplete, struct wm_problem *error);

#endif
