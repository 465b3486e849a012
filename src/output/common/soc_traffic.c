#include "output/common/soc_traffic.h"

#include <stdlib.h>

#include "analysis/report/soc_traffic.h"
#include "base/units.h"
#include "output/common/forms.h"

static void print_part(FILE *out, const char *name, const struct wm_value *bytes,
                       const struct wm_value *rate, const struct wm_value *share, const char *whole)
{
    char *cells[] = {wm_format_value(bytes, "B"), wm_format_value(rate, "B/s"),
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
    struct wm_soc_traffic traffic;
    if (!wm_soc_traffic_find(report, &traffic))
        return;
    fprintf(out, "\nMemory traffic in %s:\n", wm_format_quantity(traffic.seconds, "s").text);
    char *peak = wm_format("the board's peak, %s", wm_format_quantity(traffic.peak, "B/s").text);
    print_part(out, "whole SoC", &traffic.soc_bytes, &traffic.soc_rate, &traffic.soc_share, peak);
    free(peak);
    if (wm_has_number(traffic.gpu_bytes.state))
        print_part(out, "GPU", &traffic.gpu_bytes, &traffic.gpu_rate, &traffic.gpu_share,
                   "the SoC's total");
    if (traffic.gaps.reason)
        wm_problem_print(out, "  the total", &traffic.gaps);
    if (traffic.problem.reason)
        wm_problem_print(out, "  the GPU's share", &traffic.problem);
    else if (traffic.gpu_bytes.remark)
        wm_print_wrapped(out, width, 2, "%s", traffic.gpu_bytes.remark);
    wm_soc_traffic_clear(&traffic);
}

json_t *wm_soc_traffic_to_json(const struct wm_report *report)
{
    struct wm_soc_traffic traffic;
    if (!wm_soc_traffic_find(report, &traffic))
        return json_null();
    json_t *object = json_pack("{s:f, s:o, s:o, s:o, s:o}", "seconds", traffic.seconds,
                               "peak_bandwidth", wm_number_to_json(traffic.peak), "soc_bytes",
                               wm_value_to_json(&traffic.soc_bytes, "B"), "gpu_bytes",
                               wm_value_to_json(&traffic.gpu_bytes, "B"), "gpu_share",
                               wm_value_to_json(&traffic.gpu_share, "%"));
    wm_soc_traffic_clear(&traffic);
    return object;
}
