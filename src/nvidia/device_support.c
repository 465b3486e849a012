#include "nvidia/device_support.h"

#include "nvidia/api/cupti_calls.h"

enum {
    /* CUPTI_PROFILER_PM_SAMPLING, which the first releases of 12.6 lack. */
    API_OF_SAMPLING = 3
};

static bool is_refused(CUpti_Profiler_Support_Level level)
{
    return level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
           level == CUPTI_PROFILER_CONFIGURATION_DISABLED;
}

const char *wm_device_refusal(const struct wm_cupti *cupti, int ordinal, bool sampling)
{
    struct wm_fault fault;
    CUpti_Profiler_DeviceSupported_Params answer = {
        WM_PARAMS(CUpti_Profiler_DeviceSupported_Params, api), .cuDevice = ordinal,
        .api = CUPTI_PROFILER_RANGE_PROFILING};
    if (sampling && wm_cupti_version(cupti) >= WM_CUPTI_12_8)
        answer.api = (CUpti_Profiler_API)API_OF_SAMPLING;
    bool answered = WM_CALL_CUPTI(cupti, &fault, cuptiProfilerDeviceSupported, &answer);
    if (!answered && fault.result == CUPTI_ERROR_INVALID_PARAMETER) {
        /* That is where the struct ends for CUPTI 12.0 and 12.1. */
        answer.structSize =
            CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_DeviceSupported_Params, confidentialCompute);
        answered = WM_CALL_CUPTI(cupti, &fault, cuptiProfilerDeviceSupported, &answer);
    }
    if (!answered || !is_refused(answer.isSupported))
        return NULL;
    if (answer.vGpu == CUPTI_PROFILER_CONFIGURATION_DISABLED)
        return "CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES";
    if (is_refused(answer.vGpu))
        return "CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED";
    if (is_refused(answer.confidentialCompute))
        return "CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED";
    if (is_refused(answer.cmp))
        return "CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED";
    if (is_refused(answer.sli))
        return "CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED";
    if (is_refused(answer.wsl))
        return "CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED";
    return "CUPTI_ERROR_NOT_SUPPORTED";
}
