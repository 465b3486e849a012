#include "platform/preflight.h"

#include <stdlib.h>

#include "model/chip.h"
#include "nvidia/device_support.h"
#include "nvidia/explain.h"
#include "nvidia/host.h"
#include "nvidia/machine.h"
#include "platform/support.h"

void wm_name_chip(struct wm_device *device)
{
    if (*device->chip)
        return;
    char architecture[32];
    snprintf(architecture, sizeof(architecture), "sm_%d%d", device->attributes.major,
             device->attributes.minor);
    struct wm_chip chip;
    if (wm_chip_find(device->name, &chip) || wm_chip_find(architecture, &chip))
        snprintf(device->chip, sizeof(device->chip), "%s", chip.name);
}

/* Within a major version a newer CUPTI works: 13.2 does on the driver of 13.0. */
static bool check_driver(const struct wm_cupti *cupti, struct wm_problem *obstacle)
{
    int driver = wm_driver_cuda_version();
    int toolkit = wm_toolkit_of_cupti(wm_cupti_version(cupti));
    if (!driver || wm_cuda_major(toolkit) <= wm_cuda_major(driver))
        return true;
    wm_fail(obstacle, WM_DRIVER_TOO_OLD,
            "%s is of CUDA %s and needs driver %s or newer; this driver goes up to CUDA %s",
            wm_cupti_path(cupti), wm_cuda_text(toolkit).text,
            wm_toolkit_driver(wm_cuda_version(wm_cuda_major(toolkit), 0)).text,
            wm_cuda_text(driver).text);
    wm_offer_fixes(wm_cuda_major(driver) >= 13   ? "cupti 13"
                   : wm_cuda_major(driver) == 12 ? "cupti 12"
                                                 : "old driver",
                   obstacle);
    return false;
}

bool wm_check_versions(const struct wm_cupti *cupti, const struct wm_device *device,
                       struct wm_problem *obstacle)
{
    return check_driver(cupti, obstacle) &&
           wm_support_check_own(device->chip, wm_toolkit_of_cupti(wm_cupti_version(cupti)),
                                obstacle);
}

bool wm_check_permission(struct wm_problem *obstacle)
{
    return wm_machine_access(wm_machine()) != WM_ACCESS_DENIED ||
           wm_explain_result("CUPTI_ERROR_INSUFFICIENT_PRIVILEGES", obstacle);
}

bool wm_check_platform(const struct wm_cupti *cupti, const struct wm_device *device,
                       enum wm_mode mode, struct wm_problem *obstacle)
{
    const char *refusal =
        cupti ? wm_device_refusal(cupti, device->ordinal, mode == WM_MODE_SAMPLE) : NULL;
    if (!refusal && device->attributes.uses_mps && mode == WM_MODE_KERNEL)
        refusal = "MPS";
    return !refusal || wm_explain_result(refusal, obstacle);
}

/* A failure of CUPTI's own comes last, since the checks before it name the cause better. */
static void find_obstacle(struct wm_preflight *preflight, enum wm_mode mode,
                          const struct wm_problem *failure)
{
    struct wm_problem *obstacle = &preflight->obstacle;
    if (wm_check_versions(preflight->cupti, &preflight->device, obstacle) &&
        wm_check_permission(obstacle) &&
        wm_check_platform(preflight->cupti, &preflight->device, mode, obstacle))
        wm_problem_copy(obstacle, failure);
    preflight->can_trace =
        obstacle->reason != WM_DRIVER_TOO_OLD && wm_machine_allows_trace(wm_machine());
}

bool wm_preflight(int gpu, enum wm_mode mode, struct wm_preflight *preflight,
                  struct wm_problem *error)
{
    *preflight = (struct wm_preflight){0};
    preflight->cupti = wm_driver_load() ? wm_host_locate(&preflight->obstacle) : NULL;
    struct wm_problem failure = {0};
    if (wm_device_count(&failure))
        wm_device_describe(preflight->cupti, gpu, &preflight->device, &failure);
    bool found = *preflight->device.uuid;
    bool is_absent = !found && wm_device_is_absent();
    if (found) {
        wm_name_chip(&preflight->device);
        if (preflight->cupti)
            find_obstacle(preflight, mode, &failure);
    } else if (is_absent) {
        wm_problem_copy(error, &failure);
        wm_preflight_clear(preflight);
    } else {
        wm_problem_copy(&preflight->obstacle, &failure);
        preflight->can_trace = preflight->cupti && wm_machine_allows_trace(wm_machine());
    }
    wm_problem_clear(&failure);
    return !is_absent;
}

void wm_preflight_clear(struct wm_preflight *preflight)
{
    wm_problem_clear(&preflight->obstacle);
}
