/* The forms that a report and a diff are written in. */
#ifndef WM_OUTPUT_COMMON_WRITERS_H
#define WM_OUTPUT_COMMON_WRITERS_H

#include "analysis/diff/diff.h"
#include "analysis/report/report.h"

typedef bool wm_report_writer(FILE *out, struct wm_report *report, struct wm_problem *error);
wm_report_writer wm_write_text;
wm_report_writer wm_write_json;
wm_report_writer wm_write_csv;
wm_report_writer wm_write_samples_csv;
wm_report_writer wm_write_html;
wm_report_writer wm_write_perfetto;
/* Of a report that is by operator, and of the present. */
wm_report_writer wm_write_prometheus;
wm_report_writer wm_write_pprof;

void wm_diff_write_text(FILE *out, const struct wm_diff *diff);
void wm_diff_write_json(FILE *out, const struct wm_diff *diff);
/* The gate's outcome, as the text ends with it. */
void wm_diff_print_gate(FILE *out, const struct wm_diff *diff);

#endif
