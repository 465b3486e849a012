/* Turns names into formulas over a catalog's counters. Why that failed is explain.h's job. */
#ifndef WM_CATALOG_TRANSLATE_H
#define WM_CATALOG_TRANSLATE_H

#include "catalog/catalog.h"
#include "model/definition.h"

/* Sets the formula, unit, proxy, counters and notes of a metric. On failure it either sets the
 * metric's problem, or adds to `refused` the names that the catalog cannot give. The named
 * metrics of `earlier` can be used as names. Both may be NULL. */
bool wm_translate(struct wm_catalog *catalog, const char *expression,
                  const struct wm_request *earlier, struct wm_metric *metric,
                  struct wm_strings *refused);
/* Whether `check` would find the expression available. */
bool wm_translates(struct wm_catalog *catalog, const char *expression);
/* The same for one full NVIDIA name, and quicker. */
bool wm_takes_counter(struct wm_catalog *catalog, const char *name);
/* Whether all that the expression needs is listed, whether or not it can be configured. */
bool wm_is_listed(struct wm_catalog *catalog, const char *expression);
bool wm_variant_applies(const struct wm_catalog *catalog, const struct wm_variant *variant);
/* Completes a translated metric: its notes, and the counters that the audit holds its own against.
 * Returns false, with the problem set, if it mixes the SoC's counters with the GPU's. */
bool wm_complete_metric(struct wm_catalog *catalog, struct wm_metric *metric);

#endif
