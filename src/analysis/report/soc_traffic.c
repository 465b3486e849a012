#include "analysis/report/soc_traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/roofs.h"
#include "base/units.h"
#include "catalog/soc.h"
#include "model/column.h"

static const struct wm_series *series_of(const struct wm_track *track, const char *counter)
{
    for (size_t i = 0; i < track->series_count; i++) {
        const struct wm_series *series = &track->series[i];
        if (wm_has_number(series->mean.state) && strcmp(series->metric->formula, counter) == 0)
            return series;
    }
    return NULL;
}

static struct wm_value scaled(struct wm_value value, double factor)
{
    value.number *= factor;
    return value;
}

static bool take_from_pmu(const struct wm_track *track, struct wm_value *bytes)
{
    const struct wm_series *read = series_of(track, "gpu_read_bytes");
    const struct wm_series *written = series_of(track, "gpu_write_bytes");
    if (!read || !written)
        return false;
    *bytes = read->mean.state == WM_MEASURED ? written->mean : read->mean;
    /* Scaled up over gaps, as the SoC's total is. */
    bytes->number = read->totals[WM_OWN] / read->mean.coverage +
                    written->totals[WM_OWN] / written->mean.coverage;
    return true;
}

/* NaN unless every kernel has the column's counters. */
static double sum_kernels(const struct wm_totals *totals, const struct wm_column *column)
{
    double *inputs = wm_alloc(column->input_count, sizeof(*inputs));
    double sum = 0;
    for (size_t kernel = 0; kernel < totals->kernel_count; kernel++) {
        for (size_t i = 0; i < column->input_count; i++)
            inputs[i] = totals->kernels[kernel].counters[column->inputs[i]].value;
        double bytes;
        sum += wm_column_evaluate(column, inputs, &bytes) ? bytes : NAN;
    }
    free(inputs);
    return sum;
}

/* Only L2's own counters will do: a kernel's share of the SoC's samples holds everyone's traffic.
 */
static bool take_from_kernels(const struct wm_report *report, struct wm_value *bytes)
{
    const struct wm_totals *totals = &report->totals;
    if (!totals->kernel_count)
        return false;
    struct wm_catalog *catalog =
        wm_catalog_of_counters(wm_recording_info(report->recording, "chip"), WM_MODE_KERNEL,
                               totals->request->counters, totals->request->counter_count);
    struct wm_request request = {0};
    wm_resolve(catalog, "dram_read_bytes+dram_write_bytes", &request);
    struct wm_column column;
    wm_column_bind(&column, request.metrics, totals->request);
    double sum =
        request.metrics->proxy && !column.problem.reason ? sum_kernels(totals, &column) : NAN;
    wm_column_clear(&column);
    wm_request_clear(&request);
    wm_catalog_close(catalog);
    *bytes = (struct wm_value){.state = WM_ESTIMATED,
                               .number = sum,
                               .coverage = 1,
                               .remark = "The GPU's part is what L2 moved for the counted kernels. "
                                         "The rest holds copies, the CPU, other engines and the "
                                         "cost of counting, and cannot be split."};
    return !isnan(sum);
}

static void find_gpu_part(const struct wm_report *report, const struct wm_track *track,
                          struct wm_soc_traffic *traffic)
{
    const struct wm_value missing = {.state = WM_MISSING, .problem = &traffic->problem};
    const char *chip = wm_recording_info(report->recording, "chip");
    traffic->gpu_share = missing;
    if (!take_from_pmu(track, &traffic->gpu_bytes) &&
        !take_from_kernels(report, &traffic->gpu_bytes)) {
        traffic->gpu_bytes = missing;
        wm_fail(&traffic->problem, WM_NOT_COLLECTED,
                "the SoC's total does not tell whose traffic it holds, and the GPU's was not "
                "counted for every kernel");
        wm_soc_offer_other_sources(chip ? chip : "", &traffic->problem);
    } else if (traffic->gpu_bytes.number > traffic->soc_bytes.number ||
               !traffic->soc_bytes.number) {
        wm_fail(&traffic->problem, WM_NOT_COLLECTED,
                "its bytes exceed the SoC's total: some never "
                "reached DRAM, or the run was too short for the SoC's moving average");
    } else {
        traffic->gpu_share = scaled(traffic->gpu_bytes, 100 / traffic->soc_bytes.number);
        if (traffic->soc_bytes.state == WM_ESTIMATED)
            traffic->gpu_share.state = WM_ESTIMATED;
    }
}

void wm_soc_traffic_clear(struct wm_soc_traffic *traffic)
{
    wm_problem_clear(&traffic->problem);
    wm_problem_clear(&traffic->gaps);
}

/* The series' own message says that totals leave the gaps out, and these do not. */
static void explain_gaps(struct wm_soc_traffic *traffic)
{
    struct wm_value *values[] = {&traffic->soc_bytes, &traffic->gpu_bytes, &traffic->gpu_share};
    for (size_t i = 0; i < WM_COUNT_OF(values); i++) {
        if (!values[i]->problem || values[i]->problem->reason != WM_SAMPLES_LOST)
            continue;
        wm_fail(&traffic->gaps, WM_SAMPLES_LOST,
                "scaled up from the %s of the time that has samples",
                wm_format_quantity(100 * traffic->soc_bytes.coverage, "%").text);
        values[i]->problem = &traffic->gaps;
    }
}

bool wm_soc_traffic_find(const struct wm_report *report, struct wm_soc_traffic *traffic)
{
    for (size_t i = 0; i < report->track_count; i++) {
        const struct wm_track *track = &report->tracks[i];
        const struct wm_series *total =
            track->timeline->gpu == WM_WHOLE_SOC ? series_of(track, "dram_bandwidth") : NULL;
        if (!total || !track->outline.samples)
            continue;
        *traffic = (struct wm_soc_traffic){
            .seconds = (double)(track->outline.end_ns - track->outline.start_ns) / 1e9,
            .peak = wm_roofs_of(report->recording).dram_bandwidth};
        traffic->soc_bytes = scaled(total->mean, traffic->seconds);
        find_gpu_part(report, track, traffic);
        explain_gaps(traffic);
        traffic->soc_rate = scaled(traffic->soc_bytes, 1 / traffic->seconds);
        traffic->gpu_rate = scaled(traffic->gpu_bytes, 1 / traffic->seconds);
        traffic->soc_share = scaled(traffic->soc_rate, 100 / traffic->peak);
        if (isnan(traffic->peak))
            traffic->soc_share.state = WM_MISSING;
        return true;
    }
    return false;
}
