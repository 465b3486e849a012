/* Each kernel's work, traffic and time, whichever metrics the table shows. */
#ifndef WM_ANALYSIS_REPORT_ROOFLINE_H
#define WM_ANALYSIS_REPORT_ROOFLINE_H

#include "analysis/report/report.h"

struct wm_roofline_point {
    const struct wm_kernel *kernel;
    /* Why it has no place on the chart, or NULL. */
    char *left_out;
    double flops;
    double bytes;
    double seconds;
    double time_share;
    /* That of most of its work, such as "fp32". */
    const char *precision;
    bool estimated;
};

struct wm_roofline {
    /* The precisions that were counted, and what the recording lacks for any point. */
    struct wm_strings counted;
    struct wm_strings lacking;
    struct wm_roofline_point *points;
    size_t count;
};

/* The caller clears it either way. */
bool wm_roofline_find(struct wm_roofline *roofline, const struct wm_report *report,
                      struct wm_problem *error);
void wm_roofline_clear(struct wm_roofline *roofline);

#endif
