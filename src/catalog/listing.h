/* The metrics of a chip that match some words. */
#ifndef WM_CATALOG_LISTING_H
#define WM_CATALOG_LISTING_H

#include "catalog/metrics.h"

/* Counters, ratios and throughputs per kernel, then the same when sampling. */
#define WM_SUFFIX_LISTS 6

struct wm_entry {
    char *name;
    /* "portable", "set", "nvprof", "counter", "ratio" or "throughput". */
    const char *kind;
    char *unit;
    char *description;
    /* What the name alone stands for: a formula, a full NVIDIA name or a set's members. */
    char *formula;
    /* Indexed by enum wm_mode. */
    bool collectable[2];
    /* Listed in that mode, but refused by `check`. */
    bool refused[2];
    /* Of an NVIDIA name, in the first mode that has it; else NULL. One of the listing's. */
    const struct wm_strings *suffixes;
    int rank;
};

struct wm_listing {
    struct wm_entry *entries;
    size_t count;
    struct wm_strings suffix_lists[WM_SUFFIX_LISTS];
    /* Why the user's sets are not among the entries. */
    struct wm_problem sets_error;
};

struct wm_search {
    /* Each must be in an entry's name or description. */
    char *const *words;
    size_t word_count;
    /* Indexed by enum wm_mode: an entry must be collectable in one of these. */
    bool modes[2];
    /* Builds each entry's configuration, where the survey's answer would do. */
    bool prove;
    /* Also keeps what is listed and refused. */
    bool keep_refused;
};

/* Portable names come first, then sets, nvprof's names and NVIDIA's. */
void wm_list(struct wm_catalog *catalog, const struct wm_search *search,
             struct wm_listing *listing);
void wm_listing_clear(struct wm_listing *listing);

#endif
