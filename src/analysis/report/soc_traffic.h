/* The GPU's part of an SoC's memory traffic, beside the SoC's total and the board's peak. */
#ifndef WM_ANALYSIS_REPORT_SOC_TRAFFIC_H
#define WM_ANALYSIS_REPORT_SOC_TRAFFIC_H

#include "analysis/report/report.h"

struct wm_soc_traffic {
    double seconds;
    /* NaN where the board is not known. */
    double peak;
    struct wm_value soc_bytes;
    struct wm_value gpu_bytes;
    struct wm_value soc_rate;
    struct wm_value gpu_rate;
    /* In percent, of the peak and of the SoC's total. */
    struct wm_value soc_share;
    struct wm_value gpu_share;
    /* Why the GPU's figures are missing. */
    struct wm_problem problem;
    /* Why the totals are estimated, where samples were lost. */
    struct wm_problem gaps;
};

/* False, with nothing to clear, where the report has no total for an SoC. */
bool wm_soc_traffic_find(const struct wm_report *report, struct wm_soc_traffic *traffic);
void wm_soc_traffic_clear(struct wm_soc_traffic *traffic);

#endif
