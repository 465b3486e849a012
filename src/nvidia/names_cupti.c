#include "nvidia/names.h"

#include "nvidia/api/cupti_calls.h"

/* A refusal is an answer here, not a fault. */
#define ASK(cupti, name, params) WM_CALL(cupti, &(struct wm_fault){0}, name, params)

static bool list_chips(const struct wm_cupti *cupti, struct wm_strings *chips,
                       struct wm_fault *fault)
{
    CUpti_Profiler_Host_GetSupportedChips_Params supported = {
        WM_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames)};
    if (!WM_CALL(cupti, fault, cuptiProfilerHostGetSupportedChips, &supported))
        return false;
    for (size_t i = 0; i < supported.numChips; i++)
        wm_strings_add(chips, supported.ppChipNames[i]);
    return true;
}

static void *open_names(const struct wm_cupti *cupti, const char *chip, bool sampling)
{
    CUpti_Profiler_Host_Initialize_Params initialize = {
        WM_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject),
        .profilerType =
            sampling ? CUPTI_PROFILER_TYPE_PM_SAMPLING : CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip};
    return ASK(cupti, cuptiProfilerHostInitialize, &initialize) ? initialize.pHostObject : NULL;
}

static void close_names(const struct wm_cupti *cupti, void *names)
{
    CUpti_Profiler_Host_Deinitialize_Params deinitialize = {
        WM_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, pHostObject), .pHostObject = names};
    ASK(cupti, cuptiProfilerHostDeinitialize, &deinitialize);
}

static bool describe(const struct wm_cupti *cupti, void *names, const char *full,
                     struct wm_host_metric *metric)
{
    CUpti_Profiler_Host_GetMetricProperties_Params properties = {
        WM_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType), .pHostObject = names,
        .pMetricName = full};
    if (!ASK(cupti, cuptiProfilerHostGetMetricProperties, &properties))
        return false;
    *metric = (struct wm_host_metric){
        .kind = (enum wm_metric_kind)properties.metricType,
        .dimension = properties.pDimUnit ? properties.pDimUnit : "",
        .description = properties.pDescription ? properties.pDescription : "",
    };
    return true;
}

static void list_bases(const struct wm_cupti *cupti, void *names, enum wm_metric_kind kind,
                       struct wm_strings *bases)
{
    CUpti_Profiler_Host_GetBaseMetrics_Params base = {
        WM_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics), .pHostObject = names,
        .metricType = (CUpti_MetricType)kind};
    if (ASK(cupti, cuptiProfilerHostGetBaseMetrics, &base))
        for (size_t i = 0; i < base.numMetrics; i++)
            wm_strings_add(bases, base.ppMetricNames[i]);
}

static void list_suffixes(const struct wm_cupti *cupti, void *names, const char *full,
                          enum wm_metric_kind kind, struct wm_strings *suffixes)
{
    CUpti_Profiler_Host_GetSubMetrics_Params sub = {
        WM_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics), .pHostObject = names,
        .metricType = (CUpti_MetricType)kind, .pMetricName = full};
    if (ASK(cupti, cuptiProfilerHostGetSubMetrics, &sub))
        for (size_t i = 0; i < sub.numOfSubmetrics; i++)
            wm_strings_add(suffixes, sub.ppSubMetrics[i]);
}

const struct wm_names_api wm_cupti_names = {list_chips, open_names, close_names,
                                            describe,   list_bases, list_suffixes};
