/* The fake's counter data, and its evaluation. */
#include "fake/parts.h"

#include <math.h>

CUptiResult cuptiProfilerCounterDataImageCalculateSize(
    CUpti_Profiler_CounterDataImage_CalculateSize_Params *pParams)
{
    MAY_FAIL();
    pParams->counterDataImageSize =
        sizeof(struct fake_image) + pParams->pOptions->maxNumRanges * sizeof(struct fake_range);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerCounterDataImageInitialize(CUpti_Profiler_CounterDataImage_Initialize_Params *pParams)
{
    MAY_FAIL();
    *(struct fake_image *)pParams->pCounterDataImage =
        (struct fake_image){.capacity = pParams->pOptions->maxNumRanges};
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerCounterDataImageCalculateScratchBufferSize(
    CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize_Params *pParams)
{
    MAY_FAIL();
    pParams->counterDataScratchBufferSize = 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerCounterDataImageInitializeScratchBuffer(
    CUpti_Profiler_CounterDataImage_InitializeScratchBuffer_Params *pParams)
{
    (void)pParams;
    MAY_FAIL();
    return CUPTI_SUCCESS;
}

NVPA_Status NVPW_CounterData_GetNumRanges(NVPW_CounterData_GetNumRanges_Params *pParams)
{
    MAY_FAIL();
    pParams->numRanges = ((const struct fake_image *)pParams->pCounterDataImage)->count;
    return NVPA_STATUS_SUCCESS;
}

NVPA_Status
NVPW_MetricsEvaluator_SetDeviceAttributes(NVPW_MetricsEvaluator_SetDeviceAttributes_Params *pParams)
{
    (void)pParams;
    MAY_FAIL();
    return NVPA_STATUS_SUCCESS;
}

enum {
    MOST_SCALED = 8
};

/* The counters that are not simply work. Looking up a name is slow, so each thread keeps them. */
struct special_counters {
    bool known;
    /* That of a launch is its duration, and that of a sample its cycles, of a nanosecond each. */
    NVPW_MetricEvalRequest duration;
    NVPW_MetricEvalRequest active_cycles;
    NVPW_MetricEvalRequest scaled[MOST_SCALED];
    double factors[MOST_SCALED];
    size_t scaled_count;
};

static bool look_up(NVPW_MetricsEvaluator *evaluator, const char *name,
                    NVPW_MetricEvalRequest *request)
{
    NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params convert = {
        WM_PARAMS(NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params,
                  metricEvalRequestStructSize),
        .pMetricsEvaluator = evaluator, .pMetricName = name, .pMetricEvalRequest = request,
        .metricEvalRequestStructSize = NVPW_MetricEvalRequest_STRUCT_SIZE};
    return NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest(&convert) == 0;
}

static const struct special_counters *special_of(NVPW_MetricsEvaluator *evaluator, bool of_sample)
{
    static _Thread_local struct special_counters kept[2];
    struct special_counters *special = &kept[of_sample];
    /* Each chip numbers them in its own way. */
    if (special->known && !getenv("FAKE_CHIP_1"))
        return special;
    *special = (struct special_counters){.known = true};
    REQUIRE(look_up(evaluator, of_sample ? "gpc__cycles_elapsed.avg" : "gpu__time_duration.sum",
                    &special->duration));
    if (!of_sample ||
        !look_up(evaluator, "TPC.TriageCompute.sm__cycles_active.avg", &special->active_cycles))
        special->active_cycles = special->duration;
    char name[128];
    for (char *rest = getenv("FAKE_SCALE"); rest && sscanf(rest, " %127[^=]", name) == 1;) {
        REQUIRE(special->scaled_count < MOST_SCALED);
        special->factors[special->scaled_count] = strtod(strchr(rest, '=') + 1, &rest);
        special->scaled_count += look_up(evaluator, name, &special->scaled[special->scaled_count]);
    }
    return special;
}

static bool is_same(const NVPW_MetricEvalRequest *one, const NVPW_MetricEvalRequest *other)
{
    return one->metricType == other->metricType && one->metricIndex == other->metricIndex;
}

static double value_of(const struct special_counters *special, const struct fake_range *range,
                       const NVPW_MetricEvalRequest *request)
{
    double percent = range->end && range->work == 0 ? 0 : 50;
    double value = request->submetric == NVPW_SUBMETRIC_NONE ? range->work : percent;
    double length = (double)(range->end - range->start);
    if (is_same(request, &special->duration))
        return range->end ? length : 1000 + value;
    if (is_same(request, &special->active_cycles))
        value = fmin(value, length);
    for (size_t i = 0; i < special->scaled_count; i++)
        if (is_same(request, &special->scaled[i]))
            value *= special->factors[i];
    return value;
}

NVPA_Status
NVPW_MetricsEvaluator_EvaluateToGpuValues(NVPW_MetricsEvaluator_EvaluateToGpuValues_Params *pParams)
{
    MAY_FAIL();
    const struct fake_image *image = (const struct fake_image *)pParams->pCounterDataImage;
    REQUIRE(pParams->rangeIndex < (image->ranges[0].end ? image->capacity : image->count) &&
            (uintptr_t)image % 8 == 0);
    const struct fake_range *range = &image->ranges[pParams->rangeIndex];
    const struct special_counters *special = special_of(pParams->pMetricsEvaluator, range->end);
    for (size_t i = 0; i < pParams->numMetricEvalRequests; i++)
        pParams->pMetricValues[i] =
            range->lacking ? NAN : value_of(special, range, &pParams->pMetricEvalRequests[i]);
    return NVPA_STATUS_SUCCESS;
}
