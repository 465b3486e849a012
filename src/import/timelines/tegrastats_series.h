/* The series that a tegrastats log gives, and why it lacks the others. */
#ifndef WM_IMPORT_TIMELINES_TEGRASTATS_SERIES_H
#define WM_IMPORT_TIMELINES_TEGRASTATS_SERIES_H

#include "import/builder/naming.h"
#include "import/timelines/tegrastats_record.h"
#include "platform/board.h"

/* It starts zeroed. */
struct wm_tegra_series {
    /* The records that have each field. */
    uint64_t seen[WM_TEGRA_FIELD_COUNT];
    struct wm_strings rails;
    /* Records whose EMC load has a clock or is above 0. Without root, there is none. */
    uint64_t sound_emc;
    /* Records with both the EMC's load and its clock. */
    uint64_t clocked_emc;
    double gpu_peak;
    /* Its bus_bits is 0 where it is not known. */
    struct wm_board board;

    /* The index of each one's counter, or -1. The rails' follow each other. */
    ptrdiff_t counters[WM_TEGRA_FIELD_COUNT];
    ptrdiff_t bandwidth;
    size_t first_rail;
};

/* For each record, in a first reading. */
void wm_tegra_series_survey(struct wm_tegra_series *series, const struct wm_tegra_record *record);
/* name is the log's, for the commands on offer. */
void wm_tegra_series_request(struct wm_tegra_series *series, const char *name,
                             struct wm_request *request);
/* One value for each of the request's counters. */
void wm_tegra_series_values(const struct wm_tegra_series *series,
                            const struct wm_tegra_record *record, double *values);

#endif
