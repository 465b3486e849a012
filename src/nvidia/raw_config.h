/* Per-kernel configurations from NVPerf, for a CUPTI without the host API. Uses only libc. */
#ifndef WM_NVIDIA_RAW_CONFIG_H
#define WM_NVIDIA_RAW_CONFIG_H

#include "nvidia/api/bytes.h"
#include "nvidia/cupti.h"

/* Gives the passes, or 0 on failure. The caller frees the bytes either way. */
size_t wm_raw_config(struct wm_bytes *config, const struct wm_cupti *cupti, const char *chip,
                     const char *const *names, size_t count, struct wm_fault *fault);

#endif
