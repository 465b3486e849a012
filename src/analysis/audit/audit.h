/* Finds the numbers that other evidence in a recording contradicts. */
#ifndef WM_ANALYSIS_AUDIT_AUDIT_H
#define WM_ANALYSIS_AUDIT_AUDIT_H

#include "store/reader.h"

struct wm_audit;

/* The recording must outlast it, and the problems that it gives last as long as it does.
 * dram_roof is in bytes per second, or NaN. */
struct wm_audit *wm_audit_open(const struct wm_recording *recording, double dram_roof,
                               struct wm_problem *error);
void wm_audit_close(struct wm_audit *audit);

/* Why a timeline's counter is suspect, or NULL. */
const struct wm_problem *wm_audit_sampled(const struct wm_audit *audit, int64_t timeline,
                                          size_t counter);
/* values are those of one launch or one kernel's totals, for each of the recording's counters, or
 * NaN. doubts[i] becomes why value i is suspect. The others are left alone. */
void wm_audit_row(struct wm_audit *audit, const double *values, const struct wm_problem **doubts);
/* The same for values that are impossible in themselves. They are those of `launches` launches.
 * Where they are a kernel's totals, `kernel` is its id, and one wrong launch spoils them; else 0.
 */
void wm_audit_limits(struct wm_audit *audit, int64_t kernel, uint64_t launches,
                     const double *values, const struct wm_problem **doubts);
/* Sets a finding if launches have impossible values. */
void wm_audit_finding(const struct wm_audit *audit, struct wm_problem *finding);

#endif
