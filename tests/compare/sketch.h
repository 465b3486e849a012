/* Writes small recordings with chosen values, one at a time, and reads what warpmeter makes of
 * them.
 */
#ifndef WM_TESTS_COMPARE_SKETCH_H
#define WM_TESTS_COMPARE_SKETCH_H

#include <math.h>

#include "stat/stat.h"
#include "store/writer.h"

#define TIME WM_DURATION_COUNTER
#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define H100                                                                                       \
    "chip=GH100 compute_capability=9.0 sm_count=132 sm_clock_hz=1980000000 "                       \
    "memory_clock_hz=2619000000 memory_bus_bits=5120"

/* info is "KEY=VALUE ...". counters is "NAME ...", where LABEL=NAME also names its metric. */
struct wm_writer *begin(const char *path, const char *info, const char *counters);
/* Later launches are this rank's. */
void as_rank(const char *rank, const char *host);
void add_launches(const char *kernel, unsigned blocks, int count, const double *values);
#define launches(kernel, blocks, count, ...)                                                       \
    add_launches(kernel, blocks, count, (double[]){__VA_ARGS__})
/* A launch that was traced from start to end, in milliseconds, and has only a duration. */
void traced(const char *kernel, int start, int end);
/* A timeline of one counter, with a sample each millisecond. */
void add_series(const char *counter, int count, const double *values);
#define series(counter, ...)                                                                       \
    add_series(counter, sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]){__VA_ARGS__})
void end(void);

/* A member by its path, such as "gate/passed" or "ranks/0/host". */
json_t *at(json_t *json, const char *path);
void assert_text(json_t *json, const char *path, const char *expected);
void assert_number(json_t *json, const char *path, double expected);

#endif
