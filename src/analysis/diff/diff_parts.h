/* The steps of a diff, in their order. */
#ifndef WM_ANALYSIS_DIFF_DIFF_PARTS_H
#define WM_ANALYSIS_DIFF_DIFF_PARTS_H

#include "analysis/diff/diff.h"

#define WM_ROUNDING 1e-9

/* Decides which metrics are compared. */
void wm_diff_choose(struct wm_diff *diff, struct wm_recording *const recordings[WM_AGE_COUNT]);
/* Whether a metric of one of the reports is to be compared. */
bool wm_diff_wants(struct wm_diff *diff, const char *name);
/* Takes note of one side's metric. The first side to have values gives the unit and the kind. */
void wm_diff_describe(struct wm_diff_metric *merged, const struct wm_metric *metric, bool is_count);
bool wm_diff_kernels(struct wm_diff *diff, struct wm_problem *error);
bool wm_diff_series(struct wm_diff *diff, struct wm_problem *error);
void wm_judge_change(struct wm_change *change, double limit);
/* WM_BETTER, WM_WORSE or WM_CHANGED. */
enum wm_judgement wm_direction_of_share(const struct wm_diff_metric *metric, double share);
/* A rate or share that goes against its kernel's time is a symptom, and neither good nor bad. */
void wm_discount_symptoms(const struct wm_diff *diff, struct wm_pair *pair);
/* Judges every change, and decides the gate. */
void wm_diff_decide(struct wm_diff *diff);

/* The reading of a side that does not have the metric at all. */
struct wm_reading wm_absent_reading(void);

#endif
