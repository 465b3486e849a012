/* Adds alternatives to a problem. Each is proved first, and left out if it does not work. */
#ifndef WM_CATALOG_OFFER_H
#define WM_CATALOG_OFFER_H

#include "catalog/catalog.h"

bool wm_offer_proved(struct wm_catalog *catalog, const char *metric, const char *note,
                     struct wm_problem *problem);
/* Offers space-separated requests. The first is worth a change of mode if nothing is on offer. */
void wm_offer_nearest(struct wm_catalog *catalog, const char *requests, const char *note,
                      struct wm_problem *problem);
/* Offers up to `most` suffixes of the name's base, those most like its own first. */
size_t wm_offer_suffixes(struct wm_catalog *catalog, const char *name, size_t most,
                         const char *note, struct wm_problem *problem);
/* How far from a name its alternatives may be; each includes those before it. */
enum wm_reach {
    WM_REACH_SAME_WORDS,
    WM_REACH_RELATED,
    WM_REACH_TYPOS,
};

/* Offers the catalog's names that resemble this one. */
void wm_offer_similar(struct wm_catalog *catalog, const char *name, enum wm_reach reach,
                      struct wm_problem *problem);
/* Offers the portable and nvprof names that are computed from an NVIDIA name. */
void wm_offer_definitions_using(struct wm_catalog *catalog, const char *name,
                                struct wm_problem *problem);

#endif
