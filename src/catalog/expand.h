/* A list as typed becomes single metrics: repaired, with its sets and files written out. */
#ifndef WM_CATALOG_EXPAND_H
#define WM_CATALOG_EXPAND_H

#include "catalog/catalog.h"
#include "catalog/paste.h"

/* Appends metrics that have a request, an expression and notes, and are not yet translated. What
 * cannot be expanded is appended with its problem. */
void wm_expand(struct wm_catalog *catalog, const char *list, struct wm_request *wanted);

/* Whether the wanted metrics fit beside the request, which may be NULL. One configuration of
 * everything costs what one counter's does, and mostly proves them all. */
bool wm_all_fit(struct wm_catalog *catalog, const struct wm_request *request,
                const struct wm_request *wanted);
/* Whether `check` would find every metric of the list available. */
bool wm_list_works(struct wm_catalog *catalog, const char *list);
/* Splits a list without expanding its sets. */
void wm_split_for(struct wm_catalog *catalog, const char *list, struct wm_items *items);

#endif
