/* Finds the names that someone may have meant. */
#ifndef WM_CATALOG_SIMILAR_H
#define WM_CATALOG_SIMILAR_H

#include "base/strings.h"

/* Best first. */
enum wm_name_likeness {
    WM_LIKE_SPELLING,
    /* The same words but for their order and fillers. */
    WM_LIKE_WORDS,
    /* As above, under a related unit: sm for smsp. */
    WM_LIKE_OTHER_UNIT,
    WM_LIKE_BROADER,
    WM_LIKE_NARROWER,
};

struct wm_match {
    const char *name;
    enum wm_name_likeness likeness;
    size_t cost;
};

struct wm_matches {
    struct wm_match *items;
    size_t count;
};

/* The candidates that resemble a base name, best first. A name that is known to be spelt right
 * must not be taken for a typo: fp8 is one letter from fp4. The caller frees matches->items. */
void wm_find_similar(const char *base, bool may_be_typo, const struct wm_strings *candidates,
                     struct wm_matches *matches);
/* Orders suffixes by how much they resemble one that was typed. */
void wm_sort_suffixes(const char *typed, struct wm_strings *suffixes);

#endif
