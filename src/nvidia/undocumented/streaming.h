/* Configurations whose counters all stream to memory. Uses only libc.
 *
 * An SM has counters of its own, which CUPTI uses first. It reads them by waiting for each launch
 * and then querying the registers, at 0.8 ms a launch. Most of the same signals can be routed to
 * the monitors that stream, at 0.05 ms. */
#ifndef WM_NVIDIA_UNDOCUMENTED_STREAMING_H
#define WM_NVIDIA_UNDOCUMENTED_STREAMING_H

#include "nvidia/api/bytes.h"

struct wm_cupti;

/* False where a counter cannot stream, or NVPerf is older than CUDA 13's. The caller frees the
 * bytes either way. */
bool wm_streaming_config(struct wm_bytes *config, const struct wm_cupti *cupti, const char *chip,
                         const char *const *raw_counters, size_t count);

#endif
