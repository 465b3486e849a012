/* Gives each launch a time and a lane, in which it overlaps no other. */
#ifndef WM_OUTPUT_COMMON_PLACEMENT_H
#define WM_OUTPUT_COMMON_PLACEMENT_H

#include "analysis/report/report.h"

struct wm_lane {
    int64_t context;
    /* A stream whose launches overlap has several lanes. */
    uint32_t stream;
    int64_t end_ns;
    /* One more than the index of the context's previous lane, or 0. */
    size_t previous;
};

struct wm_place {
    size_t lane;
    /* The same where the launch has no duration. */
    int64_t start_ns;
    int64_t end_ns;
};

struct wm_placement {
    const struct wm_report *report;
    /* The recording has no times on the GPU, as with `stat`. Each launch is then put at its launch
     * call, or after the one before it. */
    bool by_calls;
    struct wm_lane *lanes;
    size_t lane_count;
    /* The launches that have no time, where others have. */
    uint64_t left_out;

    ptrdiff_t duration;
    size_t *last_lanes;
    struct wm_sampled_launch *sampled;
};

void wm_placement_open(struct wm_placement *placement, const struct wm_report *report);
void wm_placement_close(struct wm_placement *placement);

/* Takes the rows of WM_ROWS_LAUNCHES in their order. False for one that is left out. */
bool wm_place_launch(struct wm_placement *placement, const struct wm_row *row,
                     struct wm_place *place);
/* For the timeline of one launch: that launch's kernel, or 0 if it has not been placed, and what to
 * add to the timeline's times to put them around it. */
int64_t wm_sampled_kernel(const struct wm_placement *placement, const struct wm_track *track,
                          int64_t *shift_ns);

/* Of its samples and gaps. The start is after the end where it has neither. */
void wm_track_extent(const struct wm_track *track, int64_t *start_ns, int64_t *end_ns);

/* For people. The caller frees each. */
char *wm_describe_placement(const struct wm_placement *placement);
char *wm_context_title(const struct wm_context *context);
char *wm_lane_title(const struct wm_placement *placement, const struct wm_lane *lane);
char *wm_track_title(const struct wm_track *track);

#endif
