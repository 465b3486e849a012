/* The GPUs of this machine. */
#ifndef WM_NVIDIA_DEVICE_H
#define WM_NVIDIA_DEVICE_H

#include "base/problem.h"
#include "nvidia/cupti.h"
#include "nvidia/driver.h"

struct wm_device {
    /* As CUPTI spells it: "GH100". */
    char chip[32];
    char name[128];
    int ordinal;
    /* 32 hexadecimal digits. */
    char uuid[33];
    struct wm_gpu_attributes attributes;
};

/* Loads and initialises the driver. Gives the number of visible GPUs, or 0 and an error. */
int wm_device_count(struct wm_problem *error);
/* Whether it is certain that no program can use a GPU. A driver that fails without such a cause may
 * yet serve another process. */
bool wm_device_is_absent(void);
/* Needs wm_device_count. The chip stays "" where cupti is NULL, and where CUPTI fails, which is an
 * error that leaves the rest filled in. */
bool wm_device_describe(const struct wm_cupti *cupti, int ordinal, struct wm_device *device,
                        struct wm_problem *error);
/* Describes the first visible GPU. */
bool wm_device_first(const struct wm_cupti *cupti, struct wm_device *device,
                     struct wm_problem *error);

/* A recording's info keys, as a new JSON object of strings: chip, device, compute_capability,
 * sm_count, sm_clock_hz, memory_clock_hz, memory_bus_bits and max_threads_per_sm. What is not known
 * is left out. */
json_t *wm_device_info(const struct wm_device *device);

#endif
