/* What can be measured on a GPU, found out before a program starts. It opens no context and no
 * session, so a profiler that holds the counters shows only once they are asked for. */
#ifndef WM_PLATFORM_PREFLIGHT_H
#define WM_PLATFORM_PREFLIGHT_H

#include "catalog/metrics.h"
#include "nvidia/device.h"

struct wm_preflight {
    /* NULL where none was found. */
    const struct wm_cupti *cupti;
    /* Where CUPTI does not name the chip, the product's name does. */
    struct wm_device device;
    /* Why the counters cannot be read in that mode, with the fixes for this machine. */
    struct wm_problem obstacle;
    /* The activity trace should work, whatever the obstacle. */
    bool can_trace;
};

/* Fails, with nothing to clear, only where there is certainly no GPU. Where the driver just fails
 * to describe it, that is the obstacle, and the device is blank. */
bool wm_preflight(int gpu, enum wm_mode mode, struct wm_preflight *preflight,
                  struct wm_problem *error);
void wm_preflight_clear(struct wm_preflight *preflight);

/* The preflight's steps, which `doctor` shows one by one. Each gives false and the obstacle. */
bool wm_check_versions(const struct wm_cupti *cupti, const struct wm_device *device,
                       struct wm_problem *obstacle);
bool wm_check_permission(struct wm_problem *obstacle);
bool wm_check_platform(const struct wm_cupti *cupti, const struct wm_device *device,
                       enum wm_mode mode, struct wm_problem *obstacle);

/* Fills in a chip that is "", from the product's name or the compute capability. */
void wm_name_chip(struct wm_device *device);

#endif
