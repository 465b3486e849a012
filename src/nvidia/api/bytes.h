/* The images that CUPTI and NVPerf fill. Uses only libc. */
#ifndef WM_NVIDIA_API_BYTES_H
#define WM_NVIDIA_API_BYTES_H

#include <stddef.h>
#include <stdint.h>

#include "model/fault.h"

struct wm_bytes {
    uint8_t *data;
    size_t size;
};

/* Replaces the bytes with `size` zeroes. */
bool wm_bytes_allocate(struct wm_bytes *bytes, size_t size, struct wm_fault *fault);

#endif
