/* The report of a simulated program, held against its truth. */
#ifndef WM_TESTS_BUDGET_SIMULATED_H
#define WM_TESTS_BUDGET_SIMULATED_H

#include "budget/simulation.h"
#include "record/series.h"

#define MS INT64_C(1000000)

/* A launch every 0.5 ms, which the trace slows by 0.2%. */
extern const struct workload host_bound;
/* It is idle for longer than a window after each step. */
extern const struct workload stalling;
/* Its steps of 51 ms keep the GPU busy, like those of bench/steps.py's `large`. */
extern const struct workload gpu_bound;
/* Of the last simulation. */
extern struct truth truth;

/* Of none yet. */
char *path_of_recording(void);
json_t *simulated(struct workload workload, unsigned seed);

bool holds(json_t *value, double right);
/* Gives how many of the three kernels' intervals hold, for launches, time and bytes. */
int check_totals(json_t *report, const struct workload *workload, double tolerance);
double in_summary(json_t *report, const char *key);

#endif
