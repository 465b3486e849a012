/* The interval of samples, from the first steps between their times. */
#ifndef WM_IMPORT_BUILDER_STEPS_H
#define WM_IMPORT_BUILDER_STEPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WM_SURVEYED_STEPS = 1001
};

/* It starts zeroed. */
struct wm_steps {
    int64_t lengths[WM_SURVEYED_STEPS];
    size_t count;
    bool has_time;
    int64_t time_ns;
};

/* False where the time goes back. */
bool wm_steps_add(struct wm_steps *steps, int64_t time_ns);
int64_t wm_steps_median(struct wm_steps *steps, int64_t fallback_ns);

#endif
