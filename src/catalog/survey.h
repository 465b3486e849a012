/* The listed names that cannot be configured, found ahead of time: proving a chip's thousands of
 * names takes seconds, which `list` does not have. See data/unschedulable.tsv. */
#ifndef WM_CATALOG_SURVEY_H
#define WM_CATALOG_SURVEY_H

#include "catalog/catalog.h"

/* Whether the survey was made for this chip with this release of CUPTI. */
bool wm_survey_covers(const struct wm_catalog *catalog);
bool wm_survey_refuses(struct wm_catalog *catalog, const char *name);

#endif
