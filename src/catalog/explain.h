/* Why a metric cannot be had, and what to use instead. */
#ifndef WM_CATALOG_EXPLAIN_H
#define WM_CATALOG_EXPLAIN_H

#include "catalog/catalog.h"

/* Sets the problem of a metric whose expression has names that wm_translate refused. */
void wm_explain(struct wm_catalog *catalog, const struct wm_request *earlier,
                const struct wm_strings *refused, struct wm_metric *metric);
/* Sets the problem of a metric whose counters do not fit in the one pass that sampling has. */
void wm_explain_crowding(struct wm_catalog *catalog, struct wm_metric *metric);
/* Explains a request that only points at metrics: a pattern such as dram__bytes_*, or the number of
 * one of DCGM's fields. False, with the metric left alone, for any other. */
bool wm_explain_pointer(struct wm_catalog *catalog, struct wm_metric *metric);

#endif
