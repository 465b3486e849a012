/* The parts of NVPerf's periodic sampler that we call. Each libnvperf_host exports them, but only
 * the Nsight Perf SDK's headers declare them. For src/nvidia and the fake GPU. */
#ifndef WM_NVIDIA_UNDOCUMENTED_PERIODIC_H
#define WM_NVIDIA_UNDOCUMENTED_PERIODIC_H

#include <stddef.h>
#include <stdint.h>

struct wm_ring_options {
    size_t structSize;
    const uint8_t *layout;
    size_t layout_size;
    uint32_t slots;
    uint32_t append_mode;
};

struct wm_ring_size_params {
    size_t structSize;
    void *reserved;
    size_t device;
    const struct wm_ring_options *options;
    size_t size;
};

struct wm_ring_clear_params {
    size_t structSize;
    void *reserved;
    size_t device;
    const struct wm_ring_options *options;
    uint8_t *image;
    size_t size;
};

struct wm_device_time_params {
    size_t structSize;
    void *reserved;
    size_t device;
    uint64_t time_ns;
};

struct wm_device_scratch_params {
    size_t structSize;
    void *reserved;
    const char *chip;
    size_t size;
};

struct wm_device_evaluator_params {
    size_t structSize;
    void *reserved;
    uint8_t *scratch;
    size_t scratch_size;
    const char *chip;
    const uint8_t *image;
    size_t image_size;
    struct NVPW_MetricsEvaluator *evaluator;
};

#endif
