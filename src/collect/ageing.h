/* Periods of a run that grow coarser with age. */
#ifndef WM_COLLECT_AGEING_H
#define WM_COLLECT_AGEING_H

#include "model/recording.h"

/* Of two neighbours, the pair for which this is least is joined first. */
static inline double wm_cost_of_joining(struct wm_period first, struct wm_period second,
                                        int64_t now_ns)
{
    return (double)(second.end_ns - first.start_ns) / (double)(now_ns - first.start_ns + 1);
}

#endif
