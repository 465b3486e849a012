/* Results: a copy of all that the caller may look at, so that they hold no file open. */
#ifndef WM_LIBRARY_RESULTS_H
#define WM_LIBRARY_RESULTS_H

#include <warpmeter/warpmeter.h>

#include "catalog/metrics.h"

/* Each array is built by WM_APPEND, and has its count in the summary. */
struct warpmeter_results {
    struct warpmeter_summary summary;
    struct warpmeter_metric *metrics;
    struct warpmeter_row *rows;
    /* Row by row. */
    struct warpmeter_value *values;
    size_t value_count;
    struct warpmeter_series *series;
    const struct warpmeter_problem **findings;

    void **owned;
    size_t owned_count;
    struct wm_copy *copies;
};

struct warpmeter_results *wm_results_create(void);
/* The memory will be freed with the results. */
void *wm_results_own(struct warpmeter_results *results, void *memory);
/* These copy each address once, so the originals must stay until the results are built. NULL, and a
 * problem with no reason, give NULL. */
const char *wm_results_keep_text(struct warpmeter_results *results, const char *text);
const struct warpmeter_problem *wm_results_keep_problem(struct warpmeter_results *results,
                                                        const struct wm_problem *problem);
void wm_results_add_metric(struct warpmeter_results *results, const struct wm_metric *metric);

#endif
