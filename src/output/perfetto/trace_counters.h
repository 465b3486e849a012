/* A track's series as Perfetto's counters. A counter has no way to say "no value", and holds its
 * last one until the next. So nothing is written where there is none, and a slice says why. */
#ifndef WM_OUTPUT_PERFETTO_TRACE_COUNTERS_H
#define WM_OUTPUT_PERFETTO_TRACE_COUNTERS_H

#include "analysis/report/report.h"
#include "output/perfetto/trace.h"

/* shift_ns is added to the track's times. The last two bound the whole trace. */
bool wm_trace_counters(struct wm_trace *trace, const struct wm_track *track, int64_t shift_ns,
                       int64_t start_ns, int64_t end_ns, struct wm_problem *error);

#endif
