/* A name as a bag of words, with synonyms made one; see data/words.tsv. */
#ifndef WM_CATALOG_WORDS_H
#define WM_CATALOG_WORDS_H

#include "base/strings.h"

struct wm_words {
    /* With the unit first, as the first of its family. */
    struct wm_strings meaningful;
    struct wm_strings fillers;
};

void wm_words_of(const char *name, struct wm_words *words);
void wm_words_clear(struct wm_words *words);
/* Equal but for a plural. */
bool wm_same_word(const char *left, const char *right);
/* Adds the word and those that mean the same. */
void wm_synonyms_of(const char *word, struct wm_strings *synonyms);

#endif
