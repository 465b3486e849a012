#include "nvidia/undocumented/pm_image.h"

#include "nvidia/api/cupti_calls.h"
#include "nvidia/undocumented/periodic.h"

enum {
    MOST_DEVICES = 64
};

static bool is_instance(const struct wm_cupti *cupti, size_t device,
                        const struct wm_mig_identity *mig)
{
    NVPW_Device_GetMigAttributes_Params found = {
        WM_PARAMS(NVPW_Device_GetMigAttributes_Params, computeInstanceId), .deviceIndex = device};
    struct wm_fault ignored;
    return WM_CALL_NVPERF(cupti, &ignored, NVPW_Device_GetMigAttributes, &found) &&
           found.isMigPartition && found.gpuInstanceId == mig->gpu_instance &&
           found.computeInstanceId == mig->compute_instance;
}

bool wm_nvperf_device(const struct wm_cupti *cupti, const struct wm_gpu_attributes *gpu,
                      const struct wm_mig_identity *mig, size_t *device, struct wm_fault *fault)
{
    NVPW_InitializeTarget_Params plain = {WM_PARAMS(NVPW_InitializeTarget_Params, pPriv)};
    NVPW_GetDeviceCount_Params count = {WM_PARAMS(NVPW_GetDeviceCount_Params, numDevices)};
    if (!WM_CALL_NVPERF(cupti, fault, NVPW_InitializeTarget, &plain) ||
        !WM_CALL_NVPERF(cupti, fault, NVPW_CUDA_LoadDriver, &plain) ||
        !WM_CALL_NVPERF(cupti, fault, NVPW_GetDeviceCount, &count))
        return false;
    *device = 0;
    /* An SoC's one GPU is on no bus. */
    if (count.numDevices == 1)
        return true;
    NVPW_PciBusId buses[MOST_DEVICES];
    NVPW_Device_GetPciBusIds_Params list = {
        WM_PARAMS(NVPW_Device_GetPciBusIds_Params, numDevices), .pBusIds = buses,
        .numDevices = count.numDevices < MOST_DEVICES ? count.numDevices : MOST_DEVICES};
    if (!WM_CALL_NVPERF(cupti, fault, NVPW_Device_GetPciBusIds, &list))
        return false;
    for (; *device < list.numDevices; ++*device)
        if (buses[*device].domain == (uint32_t)gpu->pci_domain &&
            buses[*device].bus == gpu->pci_bus && buses[*device].device == gpu->pci_device &&
            (!mig->is_instance || is_instance(cupti, *device, mig)))
            return true;
    return wm_succeeded(fault, "NVPW_Device_GetPciBusIds", NVPA_STATUS_UNSUPPORTED_GPU);
}

bool wm_nvperf_device_time(const struct wm_cupti *cupti, size_t device, int64_t *time_ns,
                           struct wm_fault *fault)
{
    struct wm_device_time_params time = {.structSize = sizeof(time), .device = device};
    bool read = WM_CALL_NVPERF(cupti, fault, NVPW_GPU_PeriodicSampler_GetGpuTimestamp, &time);
    *time_ns = (int64_t)time.time_ns;
    return read;
}

static struct wm_ring_options ring_of(const struct wm_bytes *layout, uint32_t slots)
{
    return (struct wm_ring_options){sizeof(struct wm_ring_options), layout->data, layout->size,
                                    slots, NVPW_PERIODIC_SAMPLER_COUNTER_DATA_APPEND_MODE_CIRCULAR};
}

bool wm_pm_image_size(const struct wm_cupti *cupti, size_t device, const struct wm_bytes *layout,
                      uint32_t slots, size_t *size, struct wm_fault *fault)
{
    struct wm_ring_options ring = ring_of(layout, slots);
    struct wm_ring_size_params params = {sizeof(params), NULL, device, &ring, 0};
    bool known = WM_CALL_NVPERF(cupti, fault,
                                NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize, &params);
    *size = params.size;
    return known;
}

bool wm_pm_image_clear(const struct wm_cupti *cupti, size_t device, const struct wm_bytes *layout,
                       uint32_t slots, struct wm_bytes *image, struct wm_fault *fault)
{
    struct wm_ring_options ring = ring_of(layout, slots);
    struct wm_ring_clear_params params = {sizeof(params), NULL,        device,
                                          &ring,          image->data, image->size};
    return WM_CALL_NVPERF(cupti, fault, NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize,
                          &params);
}
