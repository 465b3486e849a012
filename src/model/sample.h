#ifndef WM_MODEL_SAMPLE_H
#define WM_MODEL_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

/* Whose work a sample holds. */
enum wm_owner {
    WM_OWN,
    /* It straddles a context switch, and is set apart. */
    WM_STRADDLING,
    WM_OTHER,
    WM_OWNER_COUNT,
};

struct wm_sample {
    int64_t start_ns;
    int64_t end_ns;
    enum wm_owner owner;
    /* Counter c is values[c * stride], or NaN. */
    const double *values;
    size_t stride;
};

#endif
