/* The tracks' part of each output format. */
#ifndef WM_OUTPUT_COMMON_TIMELINES_H
#define WM_OUTPUT_COMMON_TIMELINES_H

#include "analysis/report/report.h"

bool wm_print_tracks(FILE *out, const struct wm_report *report, size_t width,
                     struct wm_problem *error);
/* The members "origin", "timelines" and "series", each followed by a comma. */
bool wm_write_tracks_json(FILE *out, const struct wm_report *report, struct wm_problem *error);

/* In a merged recording, whose a track is, such as "GPU 0 in rank1.db". Else NULL. */
const char *wm_track_source(const struct wm_report *report, const struct wm_track *track);
/* Which origin a track's times have, and where the others lie. The caller frees it. */
char *wm_describe_origin(const struct wm_track *track);

#endif
