#include "catalog/listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/expand.h"
#include "catalog/plain.h"
#include "catalog/sets.h"
#include "catalog/survey.h"
#include "catalog/translate.h"
#include "catalog/words.h"
#include "model/name.h"

enum rank {
    RANK_PORTABLE = 0,
    RANK_SET = 2,
    RANK_NVPROF = 4,
    RANK_NVIDIA = 6,
    /* Added where the words are not all in the name. */
    RANK_BY_DESCRIPTION = 1,
    RANK_IN_GROUP = 2,
};

struct lister {
    const struct wm_search *search;
    struct wm_catalog *catalogs[2];
    /* For each word, its synonyms. */
    struct wm_strings *terms;
    size_t term_count;
    struct wm_listing *listing;
};

static void read_terms(struct lister *lister)
{
    for (size_t i = 0; i < lister->search->word_count; i++) {
        char *plain = wm_plain_text(lister->search->words[i]);
        char *lower = wm_lower_case(wm_name_without_prefix(plain));
        struct wm_strings words = {0};
        wm_strings_split(&words, lower, " \n,*\"'");
        for (size_t each = 0; each < words.count; each++) {
            char *word = words.items[each];
            if (wm_is_nvidia_name(word))
                word[wm_name_suffix(word) - word] = '\0';
            wm_synonyms_of(word, WM_APPEND(lister->terms, lister->term_count));
        }
        wm_strings_clear(&words);
        free(lower);
        free(plain);
    }
}

/* A term starts a word, so `read` does not find threads. A synonym must be the whole word. */
static bool holds(const char *text, const struct wm_strings *term)
{
    for (size_t i = 0; i < term->count; i++) {
        const char *word = term->items[i];
        for (const char *at = text; *word && (at = strcasestr(at, word)); at++)
            if ((at == text || !isalpha((unsigned char)at[-1]) || !isalpha((unsigned char)*word) ||
                 (!i && strlen(word) > 4)) &&
                (!i || !isalnum((unsigned char)at[strlen(word)])))
                return true;
    }
    return false;
}

/* 0 if the name holds every term, RANK_BY_DESCRIPTION if the description helps, else -1. */
static int match(const struct lister *lister, const char *name, const char *description)
{
    int rank = 0;
    for (size_t i = 0; i < lister->term_count; i++) {
        if (holds(name, &lister->terms[i]))
            continue;
        if (!holds(description, &lister->terms[i]))
            return -1;
        rank = RANK_BY_DESCRIPTION;
    }
    return rank;
}

static void clear_entry(struct wm_entry *entry)
{
    free(entry->name);
    free(entry->unit);
    free(entry->description);
    free(entry->formula);
}

static void keep_if_wanted(struct lister *lister, struct wm_entry *entry)
{
    bool wanted = false;
    for (int mode = 0; mode < 2; mode++)
        wanted |=
            lister->search->modes[mode] &&
            (entry->collectable[mode] || (entry->refused[mode] && lister->search->keep_refused));
    if (wanted)
        *WM_APPEND(lister->listing->entries, lister->listing->count) = *entry;
    else
        clear_entry(entry);
}

static void add_definition(struct lister *lister, const struct wm_definition *definition)
{
    struct wm_entry entry = {.name = wm_strdup(definition->name),
                             .kind = definition->portable ? "portable" : "nvprof",
                             .unit = wm_strdup(definition->unit)};
    for (int mode = 0; mode < 2; mode++) {
        struct wm_catalog *catalog = lister->catalogs[mode];
        struct wm_metric metric = {0};
        bool listed = wm_is_listed(catalog, entry.name);
        if (listed && lister->search->modes[mode] && !entry.formula &&
            wm_translate(catalog, entry.name, NULL, &metric, NULL))
            entry.formula = wm_strdup(metric.formula);
        wm_metric_clear(&metric);
        entry.refused[mode] = listed;
    }
    const char *description = definition->portable ? definition->about : entry.formula;
    entry.description = wm_strdup(description ? description : "");
    int rank = match(lister, entry.name, entry.description);
    entry.rank = rank + (definition->portable ? RANK_PORTABLE : RANK_NVPROF);
    for (int mode = 0; mode < 2; mode++) {
        bool listed = rank >= 0 && entry.refused[mode];
        entry.collectable[mode] = listed && wm_translates(lister->catalogs[mode], entry.name);
        entry.refused[mode] = listed && !entry.collectable[mode];
    }
    keep_if_wanted(lister, &entry);
}

static void add_set(struct lister *lister, const struct wm_set *set)
{
    struct wm_entry entry = {.name = wm_format("@%s", set->name),
                             .kind = "set",
                             .unit = wm_strdup(""),
                             .description = wm_strdup(set->about),
                             .formula = wm_strdup(set->list)};
    int rank = match(lister, entry.name, entry.description);
    entry.rank = RANK_SET + rank;
    for (int mode = 0; mode < 2 && rank >= 0; mode++) {
        struct wm_catalog *catalog = lister->catalogs[mode];
        /* The survey cannot know the user's sets. */
        enum wm_rigour proof = catalog->proof;
        if (!set->built_in)
            wm_catalog_require(catalog, WM_PROOF_CONFIGURATION);
        entry.collectable[mode] = wm_list_works(catalog, entry.name);
        entry.refused[mode] = !entry.collectable[mode];
        wm_catalog_require(catalog, proof);
    }
    keep_if_wanted(lister, &entry);
}

/* Counting a unit's active cycles as well can take a second pass, which sampling lacks. */
static void read_suffixes(struct wm_catalog *catalog, const char *base, struct wm_strings *suffixes)
{
    struct wm_strings all = {0};
    wm_catalog_suffixes(catalog, base, &all);
    for (size_t i = 0; i < all.count; i++)
        if (catalog->mode == WM_MODE_KERNEL || !strstr(all.items[i], "_active"))
            wm_strings_add(suffixes, all.items[i]);
    wm_strings_clear(&all);
}

static void add_nvidia(struct lister *lister, struct wm_catalog *source, const char *base)
{
    static const char *const kinds[] = {"counter", "ratio", "throughput"};
    struct wm_host_metric metric;
    int rank = wm_host_describe(source->host, base, &metric)
                   ? match(lister, base, metric.description)
                   : -1;
    if (rank < 0)
        return;
    struct wm_strings *suffixes =
        &lister->listing->suffix_lists[source->mode * WM_COUNT_OF(kinds) + metric.kind];
    struct wm_entry entry = {
        .name = wm_strdup(base),
        .kind = kinds[metric.kind],
        .description = wm_strdup(metric.description),
        .formula = wm_format("%s%s", base, wm_natural_suffix(&metric)),
        .suffixes = suffixes,
        .rank = RANK_NVIDIA + rank + (wm_name_without_group(base) != base ? RANK_IN_GROUP : 0),
    };
    /* What both modes list has been added from the first. */
    if (source->mode == WM_MODE_SAMPLE && lister->search->modes[WM_MODE_KERNEL] &&
        wm_catalog_counter(lister->catalogs[WM_MODE_KERNEL], entry.formula)) {
        clear_entry(&entry);
        return;
    }
    if (!suffixes->count)
        read_suffixes(source, base, suffixes);
    const struct wm_counter *counter = wm_catalog_counter(source, entry.formula);
    entry.unit = wm_strdup(counter ? counter->unit : "");
    for (int mode = 0; mode < 2; mode++) {
        struct wm_catalog *catalog = lister->catalogs[mode];
        entry.collectable[mode] = wm_takes_counter(catalog, entry.formula);
        entry.refused[mode] =
            !entry.collectable[mode] && wm_catalog_counter(catalog, entry.formula);
    }
    keep_if_wanted(lister, &entry);
}

static void add_all_nvidia(struct lister *lister)
{
    for (int mode = 0; mode < 2; mode++) {
        struct wm_catalog *source = lister->catalogs[mode];
        if (!source->host || !lister->search->modes[mode])
            continue;
        const struct wm_strings *bases = wm_catalog_bases(source);
        for (size_t i = 0; i < bases->count; i++)
            add_nvidia(lister, source, bases->items[i]);
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct wm_entry *a = left, *b = right;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(a->name, b->name);
}

void wm_list(struct wm_catalog *catalog, const struct wm_search *search, struct wm_listing *listing)
{
    struct lister lister = {.search = search, .listing = listing};
    read_terms(&lister);
    for (int mode = 0; mode < 2; mode++) {
        lister.catalogs[mode] =
            wm_catalog_relative(catalog, catalog->chip.name, (enum wm_mode)mode);
        if (!search->prove && catalog->source == WM_SOURCE_CUPTI && wm_survey_covers(catalog))
            wm_catalog_require(lister.catalogs[mode], WM_PROOF_SURVEY);
    }

    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        if (wm_definition_find(each->name) == each)
            add_definition(&lister, each);
    struct wm_sets sets = {0};
    wm_sets_load(&sets, &listing->sets_error);
    for (size_t i = 0; i < sets.count; i++)
        add_set(&lister, &sets.items[i]);
    wm_sets_clear(&sets);
    add_all_nvidia(&lister);
    if (listing->count)
        qsort(listing->entries, listing->count, sizeof(*listing->entries), by_rank);

    for (int mode = 0; mode < 2; mode++)
        wm_catalog_require(lister.catalogs[mode], WM_PROOF_CONFIGURATION);
    for (size_t i = 0; i < lister.term_count; i++)
        wm_strings_clear(&lister.terms[i]);
    free(lister.terms);
}

void wm_listing_clear(struct wm_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        clear_entry(&listing->entries[i]);
    free(listing->entries);
    for (size_t i = 0; i < WM_COUNT_OF(listing->suffix_lists); i++)
        wm_strings_clear(&listing->suffix_lists[i]);
    wm_problem_clear(&listing->sets_error);
    *listing = (struct wm_listing){0};
}
