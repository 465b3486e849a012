/* The series of one GPU in a monitor's log, and why it lacks values of some. */
#ifndef WM_IMPORT_TIMELINES_MONITOR_SERIES_H
#define WM_IMPORT_TIMELINES_MONITOR_SERIES_H

#include "import/builder/builder.h"
#include "import/text/number.h"
#include "import/timelines/monitor_table.h"

/* It starts zeroed. */
struct wm_monitor_series {
    uint64_t rows;
    struct {
        bool has_number;
        bool has_nonzero;
        /* The first thing that stood in the place of one, such as "[N/A]". */
        char absence[32];
        ptrdiff_t counter;
    } columns[WM_MONITOR_MOST_COLUMNS];
};

/* For each row, in a first reading. */
void wm_monitor_series_survey(struct wm_monitor_series *series,
                              const struct wm_monitor_table *table,
                              const struct wm_monitor_row *row, struct wm_notation *notation,
                              uint64_t line);
/* Where the log shows that the GPU has no memory of its own, a traffic of 0 is no value. */
void wm_monitor_series_doubt_zeros(struct wm_monitor_series *series,
                                   const struct wm_monitor_table *table);
/* suffix follows each name. */
void wm_monitor_series_request(struct wm_monitor_series *series,
                               const struct wm_monitor_table *table, const char *suffix,
                               struct wm_request *request);
/* One value for each of the request's counters. */
void wm_monitor_series_values(const struct wm_monitor_series *series,
                              const struct wm_monitor_table *table,
                              const struct wm_monitor_row *row, const struct wm_notation *notation,
                              double *values);

#endif
