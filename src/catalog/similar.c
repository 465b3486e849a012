#include "catalog/similar.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/distance.h"
#include "catalog/words.h"
#include "model/name.h"

enum {
    MAX_NAME_BYTES = 200,
    COST_OF_UNIT = 1,
    COST_OF_FILLER = 2,
    COST_OF_TYPO = 6,
    COST_OF_GROUP = 10,
    COST_OF_WORD = 20,
    /* A name that drops a word must keep this many, its unit included, to stay on the subject. */
    WORDS_TO_STAY_RELATED = 4,
};

struct query {
    const char *base;
    bool may_be_typo;
    struct wm_words words;
};

static size_t typo_limit(const char *text)
{
    size_t length = strlen(text);
    return length < 4 ? 0 : length < 9 ? 1 : length < 24 ? 2 : 3;
}

static bool has_word(const struct wm_strings *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (wm_same_word(words->items[i], word))
            return true;
    return false;
}

static size_t count_absent(const struct wm_strings *words, const struct wm_strings *from)
{
    size_t absent = 0;
    for (size_t i = 0; i < words->count; i++)
        absent += !has_word(from, words->items[i]);
    return absent;
}

/* Pairs of words, one on each side only, that a typo or an abbreviation could explain. */
static size_t count_typos(const struct wm_strings *typed, const struct wm_strings *known)
{
    size_t typos = 0;
    for (size_t i = 0; i < typed->count; i++) {
        const char *word = typed->items[i];
        size_t length = strlen(word), limit = length < 4 ? 0 : length < 8 ? 1 : 2;
        bool explained = false;
        for (size_t j = 0; limit && j < known->count && !explained; j++)
            explained = (wm_starts_with(known->items[j], word) ||
                         wm_edit_distance(word, known->items[j], limit) <= limit) &&
                        !has_word(known, word) && !has_word(typed, known->items[j]);
        typos += explained;
    }
    return typos;
}

static bool same_unit(const char *left, const char *right)
{
    left = wm_name_without_group(left);
    return strncmp(left, wm_name_without_group(right), strcspn(left, "_") + 1) == 0;
}

static bool match_words(const struct query *query, const struct wm_words *words,
                        struct wm_match *match)
{
    const struct wm_strings *typed = &query->words.meaningful, *known = &words->meaningful;
    size_t missing = count_absent(typed, known);
    if (missing > 2 || missing >= typed->count)
        return false;
    size_t extra = count_absent(known, typed);
    size_t typos = query->may_be_typo && missing && extra ? count_typos(typed, known) : 0;
    typos = typos < extra ? typos : extra;
    missing -= typos;
    extra -= typos;

    bool keeps_unit = has_word(known, typed->items[0]) || typos;
    if (missing == 1 && !extra && keeps_unit && known->count >= WORDS_TO_STAY_RELATED)
        match->likeness = WM_LIKE_BROADER;
    else if (!missing && extra && extra <= 2 && extra <= typed->count)
        match->likeness = WM_LIKE_NARROWER;
    else if (missing || extra)
        return false;
    else if (same_unit(query->base, match->name) || !wm_is_nvidia_name(query->base) ||
             !wm_is_nvidia_name(match->name))
        match->likeness = WM_LIKE_WORDS;
    else
        match->likeness = WM_LIKE_OTHER_UNIT;
    match->cost = COST_OF_WORD * (missing + extra) + COST_OF_TYPO * typos +
                  COST_OF_FILLER * (count_absent(&words->fillers, &query->words.fillers) +
                                    count_absent(&query->words.fillers, &words->fillers)) +
                  (same_unit(query->base, match->name) ? 0 : COST_OF_UNIT) +
                  (wm_name_without_group(match->name) != match->name ? COST_OF_GROUP : 0);
    return true;
}

static bool is_same_counter(enum wm_name_likeness likeness)
{
    return likeness == WM_LIKE_WORDS || likeness == WM_LIKE_OTHER_UNIT;
}

/* The very same words beat a respelling, which may mean something else: sm__op_ld is nearer to
 * smsp__op_ld than to sm__op_st. */
static int rank_of(const struct wm_match *match)
{
    if (is_same_counter(match->likeness))
        return match->cost <= COST_OF_FILLER ? 0 : 2;
    return match->likeness == WM_LIKE_SPELLING ? 1 : 3;
}

static int by_likeness(const void *left, const void *right)
{
    const struct wm_match *a = left, *b = right;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->likeness != b->likeness ? (int)a->likeness - (int)b->likeness
                                      : strcmp(a->name, b->name);
}

static bool is_vocabulary(const char *word, const struct wm_strings *candidates)
{
    size_t length = strlen(word);
    for (size_t i = 0; i < candidates->count; i++) {
        const char *name = candidates->items[i];
        for (const char *at = name; (at = strstr(at, word)); at++)
            if ((at == name || at[-1] == '_') && (!at[length] || at[length] == '_'))
                return true;
    }
    return false;
}

/* A name made of real words was thought out, and two edits would turn fp32 into fp64. */
static bool has_only_real_words(const char *base, const struct wm_strings *candidates)
{
    struct wm_strings words = {0};
    wm_strings_split(&words, base, "_");
    bool real = true;
    for (size_t i = 0; i < words.count && real; i++)
        real = is_vocabulary(words.items[i], candidates);
    wm_strings_clear(&words);
    return real;
}

static void add_respellings(const char *base, const struct wm_strings *candidates,
                            struct wm_matches *matches)
{
    size_t limit = typo_limit(base);
    if (limit > 1 && has_only_real_words(base, candidates))
        limit = 1;
    for (size_t i = 0; i < candidates->count; i++) {
        size_t edits = wm_edit_distance(base, candidates->items[i], limit);
        if (edits > limit || !edits)
            continue;
        /* Only the nearest are kept. */
        if (edits < limit)
            matches->count = 0;
        limit = edits;
        *WM_APPEND(matches->items, matches->count) =
            (struct wm_match){candidates->items[i], WM_LIKE_SPELLING, edits};
    }
}

void wm_find_similar(const char *base, bool may_be_typo, const struct wm_strings *candidates,
                     struct wm_matches *matches)
{
    if (strlen(base) > MAX_NAME_BYTES)
        return;
    if (may_be_typo)
        add_respellings(base, candidates, matches);
    struct query query = {.base = base, .may_be_typo = may_be_typo};
    wm_words_of(base, &query.words);
    for (size_t i = 0; i < candidates->count; i++) {
        struct wm_match match = {.name = candidates->items[i]};
        struct wm_words words = {0};
        wm_words_of(match.name, &words);
        if (strcmp(match.name, base) != 0 && match_words(&query, &words, &match))
            *WM_APPEND(matches->items, matches->count) = match;
        wm_words_clear(&words);
    }
    wm_words_clear(&query.words);
    if (matches->count)
        qsort(matches->items, matches->count, sizeof(*matches->items), by_likeness);
}

/* Shared words count most, so .pct_of_peak_burst_active finds .avg.pct_of_peak_sustained_active. */
static size_t suffix_cost(const char *typed, const char *suffix)
{
    size_t edits = wm_edit_distance(typed, suffix, 2);
    if (edits <= 2 && edits < strlen(typed) / 2)
        return edits;
    struct wm_strings typed_words = {0}, words = {0};
    wm_strings_split(&typed_words, typed, "._");
    wm_strings_split(&words, suffix, "._");
    size_t missing = count_absent(&typed_words, &words) - count_typos(&typed_words, &words);
    /* Where the roll-up is open: a share of the peak is an average, and all else is a sum. */
    const char *usual = strstr(suffix, "pct_of") || strstr(suffix, "per_cycle") ? ".avg" : ".sum";
    size_t cost = 3 + 100 * missing + 8 * count_absent(&words, &typed_words) +
                  (wm_starts_with(suffix, usual) || strcmp(suffix, ".pct") == 0 ? 0 : 2) +
                  (wm_starts_with(suffix, ".m") ? 2 : 0) + wm_ends_with(suffix, "_active");
    wm_strings_clear(&typed_words);
    wm_strings_clear(&words);
    return cost;
}

static int by_suffix_cost(const void *left, const void *right, void *typed)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t cost_a = suffix_cost(typed, a), cost_b = suffix_cost(typed, b);
    return cost_a == cost_b ? strcmp(a, b) : cost_a < cost_b ? -1 : 1;
}

void wm_sort_suffixes(const char *typed, struct wm_strings *suffixes)
{
    char *start = wm_strndup(typed, MAX_NAME_BYTES);
    if (suffixes->count)
        qsort_r(suffixes->items, suffixes->count, sizeof(*suffixes->items), by_suffix_cost, start);
    free(start);
}
