/* The names that stand for formulas: the portable ones, then nvprof's. */
#ifndef WM_MODEL_DEFINITION_H
#define WM_MODEL_DEFINITION_H

#include "base/strings.h"
#include "model/chip.h"

/* One way to compute a name. */
struct wm_variant {
    /* See wm_chip_matches. */
    const char *where;
    /* "" for both. */
    const char *mode;
    const char *formula;
    const char *note;
    bool proxy;
};

struct wm_definition {
    const char *name;
    const char *unit;
    bool portable;
    /* Its formulas add up kinds of work, of which a program may do only some. */
    bool is_total;
    /* Of a portable name. */
    const char *about;
    /* The first letters of the architectures on which nvprof had it. */
    const char *had;
    /* The chips that differ from their architecture in that; see wm_chip_matches. */
    const char *except;
    /* Space-separated requests that come close, best first. */
    const char *nearest;
    /* Best first. None for an nvprof name that has no modern equal. */
    struct wm_variant *variants;
    size_t variant_count;
};

/* Ends with one whose name is NULL. */
const struct wm_definition *wm_definitions(void);
/* Where a name is both portable and nvprof's, this is the portable one. */
const struct wm_definition *wm_definition_find(const char *name);
const struct wm_definition *wm_definition_find_nvprof(const char *name);
bool wm_definition_had_on(const struct wm_definition *definition, const char *architecture);
bool wm_definition_in_nvprof(const struct wm_definition *definition, const struct wm_chip *chip);
/* "Kepler and Maxwell". */
char *wm_definition_architectures(const struct wm_definition *definition);

/* Adds what other chips call the same NVIDIA name; see data/renames.tsv. */
void wm_renames_of(const char *name, struct wm_strings *names);

#endif
