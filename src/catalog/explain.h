/* Why a metric cannot be had, and what to use instead. */
#ifndef WM_CATALOG_EXPLAIN_H
#define WM_CATALOG_EXPLAIN_H

#include "catalog/catalog.h"

/* Sets the problem of a metric whose expression has names that wm_translate refused. */
void wm_explain(struct wm_catalog *catalog, const struct wm_request *earlier,
                const struct wm_strings *refused, struct wm_metric *metric);
/* Sets the problem of a metric whose counters do not fit in the one pass that sampling has. */
void wm_explain_crowding(struct wm_catalog *catalog, struct wm_metric *metric);

#endif
