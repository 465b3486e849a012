/* What data/hints.tsv knows about names that CUPTI's own answers would explain badly. */
#ifndef WM_CATALOG_HINT_H
#define WM_CATALOG_HINT_H

#include "catalog/catalog.h"

struct wm_hint {
    enum wm_reason reason;
    const char *message;
    /* Space-separated requests, best first. */
    const char *nearest;
    /* It is about an SoC's memory. */
    bool offers_soc_commands;
};

bool wm_hint_find(const struct wm_catalog *catalog, const char *name, struct wm_hint *hint);
/* Whether CUPTI would configure the name and then give no data. */
bool wm_hint_forbids(const struct wm_catalog *catalog, const char *name);

#endif
