/* Cuts a track's samples into a limited number of bins. Most of them go where the values change, as
 * a program may leave the GPU idle for nearly all of its run. */
#ifndef WM_OUTPUT_COMMON_PACING_H
#define WM_OUTPUT_COMMON_PACING_H

#include "analysis/report/series.h"

struct wm_pacing {
    const struct wm_track *track;
    /* The part of a bin that each uses up. */
    double cost_of_nanosecond;
    double cost_of_change;
    double spent;
    int64_t last_start_ns;
    double *last_values;
};

/* The caller closes it either way. */
bool wm_pacing_open(struct wm_pacing *pacing, const struct wm_track *track, double bins,
                    struct wm_problem *error);
void wm_pacing_close(struct wm_pacing *pacing);
/* Takes the program's own samples in their order. */
bool wm_pacing_starts_bin(struct wm_pacing *pacing, const struct wm_point *point);

#endif
