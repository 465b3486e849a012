/* The parts of the text and the JSON that tell of verdicts and ranks. */
#ifndef WM_OUTPUT_COMMON_SECTIONS_H
#define WM_OUTPUT_COMMON_SECTIONS_H

#include "analysis/report/report.h"

/* The longest kernels with the figures behind their verdicts, and each verdict's share of the
 * time. */
bool wm_print_verdicts(FILE *out, struct wm_report *report, size_t width, struct wm_problem *error);
json_t *wm_verdict_to_json(const struct wm_row *row);

/* Prints nothing where there are fewer than two ranks. */
void wm_print_ranks(FILE *out, const struct wm_ranks *ranks, size_t width);
json_t *wm_ranks_to_json(const struct wm_ranks *ranks);
/* null where it cannot be told. */
json_t *wm_imbalance_to_json(const struct wm_ranks *ranks);

#endif
