/* Named lists of metrics: data/sets.tsv, and the user's own files. */
#ifndef WM_CATALOG_SETS_H
#define WM_CATALOG_SETS_H

#include "base/problem.h"
#include "base/strings.h"

struct wm_set {
    /* Without the @. */
    char *name;
    char *list;
    const char *about;
    /* It is written for every chip, so a member that one chip lacks is left out there. */
    bool built_in;
    /* When sampled, it is as many of its members as one pass holds. */
    bool fitted;
};

struct wm_sets {
    struct wm_set *items;
    size_t count;
};

/* The user's sets come first, so they win. They are in $WARPMETER_SETS, or else in
 * warpmeter/sets under $XDG_CONFIG_HOME. The built-in sets are there even after an error. */
bool wm_sets_load(struct wm_sets *sets, struct wm_problem *error);
const struct wm_set *wm_sets_find(const struct wm_sets *sets, const char *name);
void wm_sets_clear(struct wm_sets *sets);

/* The list in a file of metrics, one or more a line. */
char *wm_read_metric_file(const char *path, struct wm_problem *error);

#endif
