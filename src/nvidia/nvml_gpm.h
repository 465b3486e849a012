/* NVML's GPU performance monitoring, on Hopper and newer. It works beside any profiler. */
#ifndef WM_NVIDIA_NVML_GPM_H
#define WM_NVIDIA_NVML_GPM_H

#include <stddef.h>

#include "model/fault.h"

struct wm_gpm_meter;

enum wm_gpm_reading {
    WM_GPM_FAILED,
    /* The first after a failure has no values, and the next is measured from it. */
    WM_GPM_RESTARTED,
    WM_GPM_READ,
};

/* Takes the first reading. ids are NVML's nvmlGpmMetricId_t. */
struct wm_gpm_meter *wm_gpm_meter_open(const char *uuid, const unsigned *ids, size_t count,
                                       struct wm_fault *fault);
/* Gives each metric's mean since the last reading, in NVML's unit, or NaN where NVML refuses it.
 * Readings must be more than 100 ms apart. */
enum wm_gpm_reading wm_gpm_meter_read(struct wm_gpm_meter *meter, double *values,
                                      struct wm_fault *fault);
void wm_gpm_meter_close(struct wm_gpm_meter *meter);

#endif
