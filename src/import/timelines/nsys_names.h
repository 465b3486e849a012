/* What the series of an nsys export are, from data/nsys.tsv. */
#ifndef WM_IMPORT_TIMELINES_NSYS_NAMES_H
#define WM_IMPORT_TIMELINES_NSYS_NAMES_H

#include "import/builder/naming.h"

enum wm_nsys_subject {
    WM_NSYS_UNKNOWN,
    WM_NSYS_GPU,
    WM_NSYS_SOC,
};

/* What most of the known labels among these belong to. */
enum wm_nsys_subject wm_nsys_subject_of(const struct wm_strings *labels);
/* Adds a counter and a metric for each label. Given the memory's peak in bytes per second, a last
 * counter may follow that is to hold it in every sample, so that percentages can give bytes. Each
 * label's scale is the factor from the export's numbers to its unit. */
void wm_nsys_add_series(struct wm_request *request, enum wm_nsys_subject subject,
                        const struct wm_strings *labels, double peak_bandwidth, double *scales);

#endif
