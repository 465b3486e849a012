/* The steps about what is installed: the driver, the GPUs, CUPTI, and how they suit each other. */
#include "doctor/steps.h"

#include <stdlib.h>

#include "base/text.h"
#include "nvidia/explain.h"
#include "nvidia/host.h"
#include "nvidia/machine.h"
#include "platform/preflight.h"
#include "platform/support.h"

static json_t *text_or_null(const char *text)
{
    return wm_json_text(*text ? text : NULL);
}

void wm_examine_driver(struct wm_examination *examination)
{
    struct wm_check *check = wm_checkup_add(examination->checkup, "driver");
    const char *module = wm_machine()->module_version;
    struct wm_problem problem = {0};
    if (!wm_driver_load()) {
        if (*module)
            wm_check_say(check, "kernel module %s, without its library", module);
        json_object_set_new(examination->checkup->facts, "driver", json_null());
        wm_device_count(&problem);
        wm_check_take(check, &problem);
        return;
    }
    struct wm_fault fault;
    bool has_nvml = wm_nvml_describe_system(&examination->system, &fault);
    const char *version = has_nvml ? examination->system.driver_version : module;
    int cuda = wm_driver_cuda_version();
    wm_check_say(check, "%s%s%s", *version ? version : "libcuda.so.1",
                 cuda ? ", for CUDA up to " : "", cuda ? wm_cuda_text(cuda).text : "");
    if (!has_nvml)
        wm_check_say(check, "no NVML (%s), so no GPM metrics and no list of processes",
                     wm_nvml_result_text(fault.result));
    json_object_set_new(examination->checkup->facts, "driver",
                        json_pack("{so so sb}", "version", text_or_null(version), "cuda",
                                  text_or_null(cuda ? wm_cuda_text(cuda).text : ""), "nvml",
                                  has_nvml));
}

static void describe_gpu(struct wm_examination *examination, struct wm_check *check, int ordinal)
{
    struct wm_checkup *checkup = examination->checkup;
    struct wm_device *device = &checkup->devices[checkup->device_count];
    struct wm_gpu_state *state = &examination->gpus[checkup->device_count];
    wm_device_describe(examination->cupti, ordinal, device, &state->failure);
    if (!*device->uuid) {
        wm_check_take(check, &state->failure);
        return;
    }
    checkup->device_count++;
    wm_name_chip(device);
    struct wm_fault ignored;
    wm_nvml_describe_gpu(device->uuid, &state->nvml, &ignored);
    wm_check_say(check, "GPU %d: %s (%s, sm_%d%d, %d SMs)", ordinal, device->name,
                 *device->chip ? device->chip : "an unknown chip", device->attributes.major,
                 device->attributes.minor, device->attributes.sm_count);
    json_t *facts = json_pack("{si ss sb sb sb sb}", "gpu", ordinal, "uuid", device->uuid, "gpm",
                              state->nvml.has_gpm, "mig", state->nvml.is_mig_instance, "vgpu",
                              state->nvml.is_virtual, "mps", device->attributes.uses_mps);
    json_object_update_new(facts, wm_device_info(device));
    json_array_append_new(json_object_get(checkup->facts, "gpus"), facts);
}

void wm_examine_gpus(struct wm_examination *examination)
{
    struct wm_checkup *checkup = examination->checkup;
    json_object_set_new(checkup->facts, "gpus", json_array());
    struct wm_check *check =
        wm_checkup_begin(examination->checkup, "gpus", wm_driver_load(), "no driver");
    struct wm_problem problem = {0};
    int count = check->skipped ? 0 : wm_device_count(&problem);
    wm_check_take(check, &problem);
    checkup->devices = wm_alloc((size_t)count, sizeof(*checkup->devices));
    examination->gpus = wm_alloc((size_t)count, sizeof(*examination->gpus));
    for (int ordinal = 0; ordinal < count; ordinal++)
        describe_gpu(examination, check, ordinal);
    bool nouveau;
    size_t on_bus = wm_machine_count_gpus(&nouveau);
    if (on_bus > (size_t)count)
        wm_check_say(check, "the PCI bus has %zu of NVIDIA's", on_bus);
    if (count && wm_machine_is(wm_machine(), "chosen"))
        wm_check_say(check, "CUDA_VISIBLE_DEVICES is %s", getenv("CUDA_VISIBLE_DEVICES"));
}

void wm_examine_cupti(struct wm_examination *examination, struct wm_problem *not_found)
{
    const struct wm_cupti *cupti = examination->cupti;
    struct wm_check *check = wm_checkup_add(examination->checkup, "cupti");
    json_object_set_new(examination->checkup->facts, "cupti", json_null());
    if (!wm_check_take(check, not_found))
        return;
    struct wm_strings chips = {0};
    struct wm_problem problem = {0};
    examination->cupti_has_names = wm_host_chips(cupti, &chips, &problem);
    wm_strings_clear(&chips);
    wm_check_take(check, &problem);
    int toolkit = examination->cupti_has_names ? wm_toolkit_of_cupti(wm_cupti_version(cupti)) : 0;
    wm_check_say(check, "%s%s%s", toolkit ? wm_cuda_text(toolkit).text : "",
                 toolkit ? ", from " : "", wm_cupti_path(cupti));
    json_object_set_new(examination->checkup->facts, "cupti",
                        json_pack("{so so}", "path", wm_json_text(wm_cupti_path(cupti)), "version",
                                  text_or_null(toolkit ? wm_cuda_text(toolkit).text : "")));
}

static bool cupti_knows(const struct wm_cupti *cupti, const char *chip, struct wm_problem *problem)
{
    struct wm_catalog *catalog = wm_catalog_open(cupti, chip, WM_MODE_KERNEL, problem);
    wm_catalog_close(catalog);
    if (problem->reason == WM_BAD_USAGE)
        wm_explain_result("CUPTI_ERROR_INVALID_CHIP_NAME", problem);
    return catalog != NULL;
}

static bool chip_can_sample(const struct wm_cupti *cupti, const char *chip)
{
    struct wm_host *host = wm_host_open(cupti, chip, true);
    wm_host_close(host);
    return host != NULL;
}

void wm_examine_versions(struct wm_examination *examination)
{
    const struct wm_checkup *checkup = examination->checkup;
    const struct wm_cupti *cupti = examination->cupti;
    struct wm_check *check = wm_checkup_begin(examination->checkup, "versions",
                                              examination->cupti_has_names && checkup->device_count,
                                              checkup->device_count ? "no CUPTI" : "no GPU");
    for (size_t i = 0; i < checkup->device_count; i++) {
        const struct wm_device *device = &checkup->devices[i];
        struct wm_gpu_state *state = &examination->gpus[i];
        struct wm_problem problem = {0};
        state->no_stat = check->skipped || !wm_check_versions(cupti, device, &problem) ||
                         !cupti_knows(cupti, device->chip, &problem);
        state->no_record = state->no_stat || !wm_host_can_sample(cupti, &problem);
        state->no_trace = check->skipped || problem.reason == WM_DRIVER_TOO_OLD;
        if (!wm_check_take(check, &problem) || check->skipped)
            continue;
        state->no_record = !chip_can_sample(cupti, device->chip);
        wm_check_say(check, "the driver, CUPTI and %s suit each other%s", device->chip,
                     state->no_record ? ", but that chip cannot sample" : "");
    }
}
