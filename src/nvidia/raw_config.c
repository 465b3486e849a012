#include "nvidia/raw_config.h"

#include <errno.h>
#include <stdlib.h>

#include "nvidia/api/cupti_calls.h"
#include "nvidia/evaluator.h"

/* For the calls that need nothing but the configuration. */
#define CONFIG_CALL(name, last_field)                                                              \
    WM_CALL(cupti, fault, NVPW_RawMetricsConfig_##name,                                            \
            (&(NVPW_RawMetricsConfig_##name##_Params){                                             \
                WM_PARAMS(NVPW_RawMetricsConfig_##name##_Params, last_field),                      \
                .pRawMetricsConfig = nvperf}))

static bool schedule(const struct wm_cupti *cupti, NVPA_RawMetricsConfig *nvperf,
                     const char *const *raw, size_t count, struct wm_fault *fault)
{
    NVPA_RawMetricRequest *requests = calloc(count + 1, sizeof(*requests));
    if (!requests)
        return wm_succeeded(fault, "calloc", ENOMEM);
    for (size_t i = 0; i < count; i++)
        requests[i] =
            (NVPA_RawMetricRequest){WM_PARAMS(NVPA_RawMetricRequest, keepInstances),
                                    .pMetricName = raw[i], .isolated = true, .keepInstances = true};
    NVPW_RawMetricsConfig_AddMetrics_Params add = {
        WM_PARAMS(NVPW_RawMetricsConfig_AddMetrics_Params, numMetricRequests),
        .pRawMetricsConfig = nvperf, .pRawMetricRequests = requests, .numMetricRequests = count};
    bool ok = CONFIG_CALL(BeginPassGroup, maxPassCount) &&
              (!count || WM_CALL(cupti, fault, NVPW_RawMetricsConfig_AddMetrics, &add)) &&
              CONFIG_CALL(EndPassGroup, pRawMetricsConfig) &&
              CONFIG_CALL(GenerateConfigImage, mergeAllPassGroups);
    free(requests);
    return ok;
}

static size_t copy_image(struct wm_bytes *config, const struct wm_cupti *cupti,
                         const NVPA_RawMetricsConfig *nvperf, struct wm_fault *fault)
{
    NVPW_RawMetricsConfig_GetConfigImage_Params image = {
        WM_PARAMS(NVPW_RawMetricsConfig_GetConfigImage_Params, bytesCopied),
        .pRawMetricsConfig = nvperf};
    if (!WM_CALL(cupti, fault, NVPW_RawMetricsConfig_GetConfigImage, &image) ||
        !wm_bytes_allocate(config, image.bytesCopied, fault))
        return 0;
    image.bytesAllocated = config->size;
    image.pBuffer = config->data;
    NVPW_RawMetricsConfig_GetNumPasses_V2_Params passes = {
        WM_PARAMS(NVPW_RawMetricsConfig_GetNumPasses_V2_Params, numPasses),
        .pRawMetricsConfig = nvperf};
    return WM_CALL(cupti, fault, NVPW_RawMetricsConfig_GetConfigImage, &image) &&
                   WM_CALL(cupti, fault, NVPW_RawMetricsConfig_GetNumPasses_V2, &passes)
               ? passes.numPasses
               : 0;
}

size_t wm_raw_config(struct wm_bytes *config, const struct wm_cupti *cupti, const char *chip,
                     const char *const *names, size_t count, struct wm_fault *fault)
{
    struct wm_evaluator *evaluator = wm_evaluator_open(cupti, chip, names, count, fault);
    size_t raw_count = 0, passes = 0;
    const char **raw = evaluator ? wm_evaluator_raw_counters(evaluator, &raw_count, fault) : NULL;
    NVPW_CUDA_RawMetricsConfig_Create_V2_Params create = {
        WM_PARAMS(NVPW_CUDA_RawMetricsConfig_Create_V2_Params, pRawMetricsConfig),
        .activityKind = NVPA_ACTIVITY_KIND_PROFILER, .pChipName = chip};
    if (raw && WM_CALL(cupti, fault, NVPW_CUDA_RawMetricsConfig_Create_V2, &create)) {
        if (schedule(cupti, create.pRawMetricsConfig, raw, raw_count, fault))
            passes = copy_image(config, cupti, create.pRawMetricsConfig, fault);
        NVPW_RawMetricsConfig_Destroy_Params destroy = {
            WM_PARAMS(NVPW_RawMetricsConfig_Destroy_Params, pRawMetricsConfig),
            .pRawMetricsConfig = create.pRawMetricsConfig};
        cupti->NVPW_RawMetricsConfig_Destroy(&destroy);
    }
    free(raw);
    wm_evaluator_close(evaluator);
    return passes;
}
