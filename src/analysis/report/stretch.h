/* The stretch of a run that a report shows, and which parts of it have detail. */
#ifndef WM_ANALYSIS_REPORT_STRETCH_H
#define WM_ANALYSIS_REPORT_STRETCH_H

#include "analysis/report/launches.h"

struct wm_shown {
    struct wm_recording view;
    /* What the totals are read from. */
    struct wm_recording totalled;
    /* Where the recording is narrowed or thinned, the run's first kernel or else its first sample.
     */
    int64_t origin_ns;
    /* It had to be widened to whole periods of totals. */
    bool is_rounded;
};

/* Seconds, as --from and --to take them. `to` is NaN for the end. */
struct wm_choosable {
    double from;
    double to;
};

/* The times count from the origin. Each is 0 where it is not given. */
bool wm_shown_open(struct wm_shown *shown, const struct wm_recording *recording, int64_t from_ns,
                   int64_t to_ns, struct wm_problem *error);
/* Of a long run, the view becomes the last minute, or its last few windows. The totals stay whole,
 * but while the file grows they are only those that are stored, which never fall. */
void wm_shown_keep_to_present(struct wm_shown *shown);
/* The stretches of the whole run that have every launch and sample. The caller frees them. */
struct wm_choosable *wm_shown_detail(const struct wm_shown *shown, size_t *count);
/* Each leaves the problem as it is where there is nothing to say. */
void wm_shown_explain_thinning(const struct wm_shown *shown, struct wm_problem *problem);
void wm_shown_explain_folding(const struct wm_launches *launches, struct wm_problem *problem);

/* The part of what is shown whose launches and ranges a picture has. */
struct wm_recording wm_drawn_part(const struct wm_recording *recording);
/* What a picture leaves out, as sentences that each begin with a space. */
char *wm_describe_drawing(const struct wm_recording *recording);

#endif
