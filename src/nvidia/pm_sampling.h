/* CUPTI's PM sampling of one GPU. Uses only libc. One thread at a time may use it. */
#ifndef WM_NVIDIA_PM_SAMPLING_H
#define WM_NVIDIA_PM_SAMPLING_H

#include <stddef.h>
#include <stdint.h>

#include "nvidia/cupti.h"
#include "nvidia/driver.h"

struct wm_pm_plan {
    int gpu;
    const char *chip;
    struct wm_gpu_attributes attributes;
    const char *const *names;
    size_t count;
    uint64_t interval_ns;
    /* To a multiple of it, if the samples are too large to be read that fast. */
    bool may_lengthen;
    /* For a chip whose sampler has no timer, and counts its system clock instead. */
    bool counts_cycles;
    struct wm_mig_identity mig;
};

struct wm_pm_sampling;

/* It prepares, and takes no hardware yet. The plan's strings need not last. */
struct wm_pm_sampling *wm_pm_sampling_create(const struct wm_cupti *cupti,
                                             const struct wm_pm_plan *plan, struct wm_fault *fault);
uint64_t wm_pm_sampling_interval(const struct wm_pm_sampling *sampling);
/* It holds from the next start. */
void wm_pm_sampling_lengthen(struct wm_pm_sampling *sampling, uint64_t interval_ns);
void wm_pm_sampling_destroy(struct wm_pm_sampling *sampling);

/* Takes the counters. It may follow wm_pm_sampling_stop. */
bool wm_pm_sampling_start(struct wm_pm_sampling *sampling, struct wm_fault *fault);
/* Frees the counters, and drops what has not been read. */
void wm_pm_sampling_stop(struct wm_pm_sampling *sampling);

/* Times are the GPU's own nanoseconds. values has one for each name. */
typedef void wm_pm_visitor(void *argument, int64_t start_ns, int64_t end_ns, const double *values);

enum wm_pm_outcome {
    WM_PM_READ,
    /* The hardware's buffer filled up. Nothing more comes until it is stopped and started. */
    WM_PM_OVERFLOWED,
    WM_PM_FAILED,
};

/* Gives every sample that the hardware has finished since the last call. */
enum wm_pm_outcome wm_pm_sampling_read(struct wm_pm_sampling *sampling, wm_pm_visitor *visit,
                                       void *argument, struct wm_fault *fault);
/* How far the GPU's clock is ahead of CLOCK_REALTIME. Only while it is started. */
bool wm_pm_sampling_lead(const struct wm_pm_sampling *sampling, int64_t *lead_ns,
                         struct wm_fault *fault);

#endif
