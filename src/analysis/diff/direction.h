/* Which way a metric is better, from data/directions.tsv. */
#ifndef WM_ANALYSIS_DIFF_DIRECTION_H
#define WM_ANALYSIS_DIFF_DIRECTION_H

#include <stdbool.h>

enum wm_direction {
    WM_BETTER_EITHER,
    WM_BETTER_LOWER,
    WM_BETTER_HIGHER,
};

enum wm_direction wm_direction_of(const char *name, const char *unit, bool is_count);
/* "either", "lower" or "higher". */
const char *wm_direction_name(enum wm_direction direction);

#endif
