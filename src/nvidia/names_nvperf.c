#include "nvidia/names.h"

#include <stdlib.h>

#include "nvidia/api/cupti_calls.h"
#include "nvidia/evaluator.h"

enum {
    MAX_FACTORS = 8
};

struct names {
    struct wm_evaluator *evaluator;
    NVPW_MetricsEvaluator *nvperf;
    /* Of the metric that was described last. */
    char *dimension;
};

/* Those of a graphics frame or region are left out, as the host API does. */
static const char *const submetrics[NVPW_SUBMETRIC__COUNT] = {
    [NVPW_SUBMETRIC_NONE] = "",
    [NVPW_SUBMETRIC_PEAK_SUSTAINED] = ".peak_sustained",
    [NVPW_SUBMETRIC_PEAK_SUSTAINED_ACTIVE] = ".peak_sustained_active",
    [NVPW_SUBMETRIC_PEAK_SUSTAINED_ACTIVE_PER_SECOND] = ".peak_sustained_active.per_second",
    [NVPW_SUBMETRIC_PEAK_SUSTAINED_ELAPSED] = ".peak_sustained_elapsed",
    [NVPW_SUBMETRIC_PEAK_SUSTAINED_ELAPSED_PER_SECOND] = ".peak_sustained_elapsed.per_second",
    [NVPW_SUBMETRIC_PER_CYCLE_ACTIVE] = ".per_cycle_active",
    [NVPW_SUBMETRIC_PER_CYCLE_ELAPSED] = ".per_cycle_elapsed",
    [NVPW_SUBMETRIC_PER_SECOND] = ".per_second",
    [NVPW_SUBMETRIC_PCT_OF_PEAK_SUSTAINED_ACTIVE] = ".pct_of_peak_sustained_active",
    [NVPW_SUBMETRIC_PCT_OF_PEAK_SUSTAINED_ELAPSED] = ".pct_of_peak_sustained_elapsed",
    [NVPW_SUBMETRIC_MAX_RATE] = ".max_rate",
    [NVPW_SUBMETRIC_PCT] = ".pct",
    [NVPW_SUBMETRIC_RATIO] = ".ratio",
};

/* Calls NVPW_MetricsEvaluator_NAME with these fields, which stay in `params`. */
#define ASK(params, name, last_field, ...)                                                         \
    NVPW_MetricsEvaluator_##name##_Params params = {                                               \
        WM_PARAMS(NVPW_MetricsEvaluator_##name##_Params, last_field),                              \
        .pMetricsEvaluator = names->nvperf, __VA_ARGS__};                                          \
    bool params##_ok = cupti->NVPW_MetricsEvaluator_##name(&params) == NVPA_STATUS_SUCCESS

static bool list_chips(const struct wm_cupti *cupti, struct wm_strings *chips,
                       struct wm_fault *fault)
{
    NVPW_InitializeHost_Params host = {WM_PARAMS(NVPW_InitializeHost_Params, pPriv)};
    NVPW_GetSupportedChipNames_Params supported = {
        WM_PARAMS(NVPW_GetSupportedChipNames_Params, numChipNames)};
    if (!WM_CALL(cupti, fault, NVPW_InitializeHost, &host) ||
        !WM_CALL(cupti, fault, NVPW_GetSupportedChipNames, &supported))
        return false;
    for (size_t i = 0; i < supported.numChipNames; i++)
        wm_strings_add(chips, supported.ppChipNames[i]);
    return true;
}

static void *open_names(const struct wm_cupti *cupti, const char *chip, bool sampling)
{
    struct wm_fault ignored;
    struct wm_evaluator *evaluator =
        sampling ? NULL : wm_evaluator_open(cupti, chip, NULL, 0, &ignored);
    if (!evaluator)
        return NULL;
    struct names *names = wm_alloc(1, sizeof(*names));
    *names = (struct names){.evaluator = evaluator, .nvperf = wm_evaluator_nvperf(evaluator)};
    return names;
}

static void close_names(const struct wm_cupti *cupti, void *opened)
{
    (void)cupti;
    struct names *names = opened;
    wm_evaluator_close(names->evaluator);
    free(names->dimension);
    free(names);
}

static const char *description_of(const struct wm_cupti *cupti, const struct names *names,
                                  const NVPW_MetricEvalRequest *request)
{
    size_t index = request->metricIndex;
    if (request->metricType == NVPW_METRIC_TYPE_COUNTER) {
        ASK(counter, GetCounterProperties, hwUnit, .counterIndex = index);
        return counter_ok ? counter.pDescription : NULL;
    }
    if (request->metricType == NVPW_METRIC_TYPE_RATIO) {
        ASK(ratio, GetRatioMetricProperties, hwUnit, .ratioMetricIndex = index);
        return ratio_ok ? ratio.pDescription : NULL;
    }
    ASK(throughput, GetThroughputMetricProperties, pSubThroughputIndices,
        .throughputMetricIndex = index);
    return throughput_ok ? throughput.pDescription : NULL;
}

static char *dimension_of(const struct wm_cupti *cupti, const struct names *names,
                          const NVPW_MetricEvalRequest *request)
{
    NVPW_DimUnitFactor factors[MAX_FACTORS];
    ASK(units, GetMetricDimUnits, dimUnitFactorStructSize, .pMetricEvalRequest = request,
        .metricEvalRequestStructSize = NVPW_MetricEvalRequest_STRUCT_SIZE, .pDimUnits = factors,
        .numDimUnits = MAX_FACTORS, .dimUnitFactorStructSize = NVPW_DimUnitFactor_STRUCT_SIZE);
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    for (int sign = 1; units_ok && sign >= -1; sign -= 2) {
        for (size_t i = 0; i < units.numDimUnits; i++) {
            if (factors[i].dimUnit == NVPW_DIM_UNIT_UNITLESS)
                continue;
            ASK(unit, DimUnitToString, pPluralName, .dimUnit = factors[i].dimUnit);
            for (int power = sign * factors[i].exponent; unit_ok && power > 0; power--)
                fprintf(out, "%s%s", sign < 0 ? "/" : "", unit.pSingularName);
        }
    }
    fclose(out);
    return text;
}

static bool describe(const struct wm_cupti *cupti, void *opened, const char *full,
                     struct wm_host_metric *metric)
{
    struct names *names = opened;
    NVPW_MetricEvalRequest request = {0};
    ASK(convert, ConvertMetricNameToMetricEvalRequest, metricEvalRequestStructSize,
        .pMetricName = full, .pMetricEvalRequest = &request,
        .metricEvalRequestStructSize = NVPW_MetricEvalRequest_STRUCT_SIZE);
    if (!convert_ok)
        return false;
    free(names->dimension);
    names->dimension = dimension_of(cupti, names, &request);
    const char *description = description_of(cupti, names, &request);
    *metric = (struct wm_host_metric){(enum wm_metric_kind)request.metricType, names->dimension,
                                      description ? description : ""};
    return true;
}

static void list_bases(const struct wm_cupti *cupti, void *opened, enum wm_metric_kind kind,
                       struct wm_strings *bases)
{
    const struct names *names = opened;
    ASK(all, GetMetricNames, numMetrics, .metricType = (uint8_t)kind);
    for (size_t i = 0; all_ok && i < all.numMetrics; i++)
        wm_strings_add(bases, all.pMetricNames + all.pMetricNameBeginIndices[i]);
}

static void list_suffixes(const struct wm_cupti *cupti, void *opened, const char *full,
                          enum wm_metric_kind kind, struct wm_strings *suffixes)
{
    (void)full;
    static const char *const rollups[] = {".avg", ".max", ".min", ".sum"};
    const struct names *names = opened;
    ASK(supported, GetSupportedSubmetrics, numSupportedSubmetrics, .metricType = (uint8_t)kind);
    size_t rollup_count = kind == WM_KIND_RATIO ? 1 : WM_COUNT_OF(rollups);
    for (size_t rollup = 0; supported_ok && rollup < rollup_count; rollup++) {
        for (size_t i = 0; i < supported.numSupportedSubmetrics; i++) {
            uint16_t id = supported.pSupportedSubmetrics[i];
            if (id < WM_COUNT_OF(submetrics) && submetrics[id])
                wm_strings_take(suffixes,
                                wm_format("%s%s", kind == WM_KIND_RATIO ? "" : rollups[rollup],
                                          submetrics[id]));
        }
    }
}

const struct wm_names_api wm_nvperf_names = {list_chips, open_names, close_names,
                                             describe,   list_bases, list_suffixes};
