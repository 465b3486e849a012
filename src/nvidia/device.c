#include "nvidia/device.h"

#include "base/text.h"
#include "nvidia/explain.h"

static bool load_driver(struct wm_problem *error)
{
    if (wm_driver_load())
        return true;
    wm_fail(error, WM_NO_DEVICE, "no NVIDIA driver is installed: libcuda.so.1 was not found");
    wm_offer_fixes("no driver", error);
    return false;
}

static int count_gpus(struct wm_fault *fault)
{
    return wm_driver_initialize(fault) ? wm_gpu_count(fault) : 0;
}

int wm_device_count(struct wm_problem *error)
{
    if (!load_driver(error))
        return 0;
    struct wm_fault fault;
    int count = count_gpus(&fault);
    if (!count)
        wm_explain_fault(NULL, &fault, WM_NO_DEVICE, error);
    return count;
}

bool wm_device_is_absent(void)
{
    struct wm_fault fault;
    return !wm_driver_load() ||
           (!count_gpus(&fault) && wm_result_has_reason(wm_driver_result_name(fault.result)));
}

bool wm_device_describe(const struct wm_cupti *cupti, int ordinal, struct wm_device *device,
                        struct wm_problem *error)
{
    *device = (struct wm_device){.ordinal = ordinal};
    struct wm_fault fault;
    struct wm_gpu gpu;
    if (!wm_gpu_describe(ordinal, &gpu, &fault))
        return wm_explain_fault(cupti, &fault, WM_NO_DEVICE, error);
    snprintf(device->name, sizeof(device->name), "%s", gpu.name);
    snprintf(device->uuid, sizeof(device->uuid), "%s", gpu.uuid);
    wm_gpu_read_attributes(ordinal, &device->attributes);
    if (!cupti)
        return true;
    const char *chip = wm_cupti_start(cupti, &fault) ? wm_cupti_chip(cupti, ordinal, &fault) : NULL;
    if (!chip)
        return wm_explain_fault(cupti, &fault, WM_UNSUPPORTED_PLATFORM, error);
    snprintf(device->chip, sizeof(device->chip), "%s", chip);
    return true;
}

bool wm_device_first(const struct wm_cupti *cupti, struct wm_device *device,
                     struct wm_problem *error)
{
    return wm_device_count(error) && wm_device_describe(cupti, 0, device, error);
}

static void set_number(json_t *info, const char *key, long long value)
{
    if (value > 0)
        json_object_set_new(info, key, json_sprintf("%lld", value));
}

json_t *wm_device_info(const struct wm_device *device)
{
    const struct wm_gpu_attributes *gpu = &device->attributes;
    json_t *info = json_object();
    if (*device->chip)
        json_object_set_new(info, "chip", wm_json_text(device->chip));
    if (*device->name)
        json_object_set_new(info, "device", wm_json_text(device->name));
    if (gpu->major)
        json_object_set_new(info, "compute_capability",
                            json_sprintf("%d.%d", gpu->major, gpu->minor));
    set_number(info, "sm_count", gpu->sm_count);
    set_number(info, "sm_clock_hz", 1000LL * gpu->sm_clock_khz);
    set_number(info, "memory_clock_hz", 1000LL * gpu->memory_clock_khz);
    set_number(info, "memory_bus_bits", gpu->memory_bus_bits);
    set_number(info, "max_threads_per_sm", gpu->max_threads_per_sm);
    return info;
}
