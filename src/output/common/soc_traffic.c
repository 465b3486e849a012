#include "output/common/soc_traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/roofs.h"
#include "base/text.h"
#include "base/units.h"
#include "catalog/soc.h"
#include "model/column.h"
#include "output/common/forms.h"

struct traffic {
    double seconds;
    /* NaN where the board is not known. */
    double peak;
    struct wm_value soc_bytes;
    struct wm_value gpu_bytes;
    /* In percent. */
    struct wm_value gpu_share;
    /* Why the GPU's figures are missing. */
    struct wm_problem problem;
    /* Why the totals are estimated, where samples were lost. */
    struct wm_problem gaps;
};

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
                          struct traffic *traffic)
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

static void clear_traffic(struct traffic *traffic)
{
    wm_problem_clear(&traffic->problem);
    wm_problem_clear(&traffic->gaps);
}

/* The series' own message says that totals leave the gaps out, and these do not. */
static void explain_gaps(struct traffic *traffic)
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

/* The caller clears it. */
static bool find_traffic(const struct wm_report *report, struct traffic *traffic)
{
    for (size_t i = 0; i < report->track_count; i++) {
        const struct wm_track *track = &report->tracks[i];
        const struct wm_series *total =
            track->timeline->gpu == WM_WHOLE_SOC ? series_of(track, "dram_bandwidth") : NULL;
        if (!total || !track->outline.samples)
            continue;
        *traffic = (struct traffic){
            .seconds = (double)(track->outline.end_ns - track->outline.start_ns) / 1e9,
            .peak = wm_roofs_of(report->recording).dram_bandwidth};
        traffic->soc_bytes = scaled(total->mean, traffic->seconds);
        find_gpu_part(report, track, traffic);
        explain_gaps(traffic);
        return true;
    }
    return false;
}

static void print_part(FILE *out, const char *name, const struct wm_value *bytes, double seconds,
                       const struct wm_value *share, const char *whole)
{
    struct wm_value rate = scaled(*bytes, 1 / seconds);
    char *cells[] = {wm_format_value(bytes, "B"), wm_format_value(&rate, "B/s"),
                     wm_format_value(share, "%")};
    fprintf(out, "  %-9s  %9s  %11s", name, cells[0], cells[1]);
    if (wm_has_number(share->state))
        fprintf(out, "  %7s of %s", cells[2], whole);
    fputc('\n', out);
    for (size_t i = 0; i < WM_COUNT_OF(cells); i++)
        free(cells[i]);
}

void wm_print_soc_traffic(FILE *out, const struct wm_report *report, size_t width)
{
    struct traffic traffic;
    if (!find_traffic(report, &traffic))
        return;
    fprintf(out, "\nMemory traffic in %s:\n", wm_format_quantity(traffic.seconds, "s").text);
    struct wm_value of_peak = scaled(traffic.soc_bytes, 100 / traffic.seconds / traffic.peak);
    if (isnan(traffic.peak))
        of_peak.state = WM_MISSING;
    char *peak = wm_format("the board's peak, %s", wm_format_quantity(traffic.peak, "B/s").text);
    print_part(out, "whole SoC", &traffic.soc_bytes, traffic.seconds, &of_peak, peak);
    free(peak);
    if (wm_has_number(traffic.gpu_bytes.state))
        print_part(out, "GPU", &traffic.gpu_bytes, traffic.seconds, &traffic.gpu_share,
                   "the SoC's total");
    if (traffic.gaps.reason)
        wm_problem_print(out, "  the total", &traffic.gaps);
    if (traffic.problem.reason)
        wm_problem_print(out, "  the GPU's share", &traffic.problem);
    else if (traffic.gpu_bytes.remark)
        wm_print_wrapped(out, width, 2, "%s", traffic.gpu_bytes.remark);
    clear_traffic(&traffic);
}

json_t *wm_soc_traffic_to_json(const struct wm_report *report)
{
    struct traffic traffic;
    if (!find_traffic(report, &traffic))
        return json_null();
    json_t *object = json_pack("{s:f, s:o, s:o, s:o, s:o}", "seconds", traffic.seconds,
                               "peak_bandwidth", wm_number_to_json(traffic.peak), "soc_bytes",
                               wm_value_to_json(&traffic.soc_bytes, "B"), "gpu_bytes",
                               wm_value_to_json(&traffic.gpu_bytes, "B"), "gpu_share",
                               wm_value_to_json(&traffic.gpu_share, "%"));
    clear_traffic(&traffic);
    return object;
}
