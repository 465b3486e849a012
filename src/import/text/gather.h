/* Holds launches whose values lie scattered over a file, until they can be passed on whole. */
#ifndef WM_IMPORT_TEXT_GATHER_H
#define WM_IMPORT_TEXT_GATHER_H

#include "import/text/results.h"

/* A zeroed struct is empty. */
struct wm_gather {
    struct wm_held *held;
    size_t count;
    struct wm_index *by_key;
    /* Each text once. */
    struct wm_index *by_text;
    struct wm_strings texts;
};

/* Adds to the launch with this key. Launches come out by `order`, and then as they were met. */
void wm_gather_add(struct wm_gather *gather, const char *key, uint64_t order,
                   const struct wm_result *result, const struct wm_parsed_value *reading);
/* Passes on what is held, and clears it. */
void wm_gather_flush(struct wm_gather *gather, struct wm_results *results);
void wm_gather_clear(struct wm_gather *gather);

#endif
