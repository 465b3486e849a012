/* The part of the text and the JSON that tells of an SoC's memory traffic. */
#ifndef WM_OUTPUT_COMMON_SOC_TRAFFIC_H
#define WM_OUTPUT_COMMON_SOC_TRAFFIC_H

#include "analysis/report/report.h"

/* Prints nothing where the report has no total for an SoC. */
void wm_print_soc_traffic(FILE *out, const struct wm_report *report, size_t width);
/* null in that case. */
json_t *wm_soc_traffic_to_json(const struct wm_report *report);

#endif
