/* Splits the samples of a GPU between the launches that ran during them. */
#ifndef WM_ANALYSIS_REPORT_SHARES_H
#define WM_ANALYSIS_REPORT_SHARES_H

#include "analysis/report/track.h"

/* Why a launch's share is not exact. */
enum wm_blur {
    WM_BLUR_SHORT = 1,
    WM_BLUR_CROWDED = 2,
    WM_BLUR_STRADDLING = 4,
    WM_BLUR_GAP = 8,
    /* Other processes' work may be in its samples. */
    WM_BLUR_UNFILTERED = 16,
};

struct wm_shares;

/* request is a wm_choice's for the launches. It and the tracks must outlast the shares. */
struct wm_shares *wm_shares_compute(const struct wm_recording *recording,
                                    const struct wm_request *request, const struct wm_track *tracks,
                                    struct wm_problem *error);
void wm_shares_free(struct wm_shares *shares);

/* One value for each counter that the request has beyond the recording's, or NaN. Gives the blurs.
 */
unsigned wm_shares_of(const struct wm_shares *shares, const struct wm_launch *launch,
                      double *values);

#endif
