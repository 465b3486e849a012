/* Chips, and the products and architectures that name them. */
#ifndef WM_MODEL_CHIP_H
#define WM_MODEL_CHIP_H

#include "base/problem.h"

struct wm_chip {
    /* As CUPTI spells it. */
    char name[32];
    /* "Hopper", or "" for a chip that data/chips.tsv lacks. */
    const char *architecture;
    /* Space-separated; data/chips.tsv explains them. */
    const char *traits;
    /* The chip whose metrics it has: itself, unless it is a sibling. "" where the table lacks it.
     */
    const char *eldest;
};

/* text is a chip, product or architecture, in any letter case. Where the table has no such thing
 * it returns false, and describes a chip that has the text as its name. */
bool wm_chip_find(const char *text, struct wm_chip *chip);
/* Explains that text names no chip, with the nearest names that do. Returns false. */
bool wm_chip_fail_unknown(const char *text, struct wm_problem *error);
/* Whether a name such as the driver gives is of one of these products, which commas separate. */
bool wm_is_product(const char *name, const char *products);
/* A sibling also answers to the name of its eldest. */
bool wm_chip_has(const struct wm_chip *chip, const char *trait);
/* `where` lists chips, architectures and traits; one that follows ! is excluded. The chip must
 * have one of the others, if there are any. */
bool wm_chip_matches(const struct wm_chip *chip, const char *where);

#endif
