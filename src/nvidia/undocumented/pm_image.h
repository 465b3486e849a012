/* The counter data that samples are decoded into, and the GPU's clock, both from NVPerf.
 *
 * CUPTI's own image keeps each SM's count. That makes it 80 times as large as ours, and a sample
 * takes half as long again to decode and seven times as long to evaluate. */
#ifndef WM_NVIDIA_UNDOCUMENTED_PM_IMAGE_H
#define WM_NVIDIA_UNDOCUMENTED_PM_IMAGE_H

#include "nvidia/api/attributes.h"
#include "nvidia/api/bytes.h"

struct wm_cupti;

/* NVPerf numbers every GPU and MIG instance of the machine, whichever of them CUDA shows. */
bool wm_nvperf_device(const struct wm_cupti *cupti, const struct wm_gpu_attributes *gpu,
                      const struct wm_mig_identity *mig, size_t *device, struct wm_fault *fault);
bool wm_nvperf_device_time(const struct wm_cupti *cupti, size_t device, int64_t *time_ns,
                           struct wm_fault *fault);

bool wm_pm_image_size(const struct wm_cupti *cupti, size_t device, const struct wm_bytes *layout,
                      uint32_t slots, size_t *size, struct wm_fault *fault);
/* An empty ring of slots, in an image that has that size already. */
bool wm_pm_image_clear(const struct wm_cupti *cupti, size_t device, const struct wm_bytes *layout,
                       uint32_t slots, struct wm_bytes *image, struct wm_fault *fault);

#endif
