#include "catalog/offer.h"

#include <stdlib.h>
#include <string.h>

#include "base/distance.h"
#include "catalog/similar.h"
#include "catalog/translate.h"
#include "model/name.h"

enum {
    MAX_ALTERNATIVES = 5,
    MAX_SIMILAR = 3,
    /* Each failed proof costs milliseconds. */
    MAX_TRIES = 12,
};

static const char *const likeness_notes[] = {
    [WM_LIKE_SPELLING] = "the nearest name",
    [WM_LIKE_WORDS] = "the same words",
    [WM_LIKE_OTHER_UNIT] = "the same counter in a related unit",
    [WM_LIKE_BROADER] = "a broader metric",
    [WM_LIKE_NARROWER] = "a narrower metric",
};

static bool is_offered(const struct wm_problem *problem, const char *metric, const char *mode)
{
    for (size_t i = 0; i < problem->alternative_count; i++) {
        const struct wm_alternative *each = &problem->alternatives[i];
        if (each->metric && strcmp(each->metric, metric) == 0 && strcmp(each->mode, mode) == 0)
            return true;
    }
    return false;
}

bool wm_offer_proved(struct wm_catalog *catalog, const char *metric, const char *note,
                     struct wm_problem *problem)
{
    const char *mode = wm_mode_name(catalog->mode);
    if (is_offered(problem, metric, mode))
        return true;
    if (problem->alternative_count >= MAX_ALTERNATIVES || !wm_translates(catalog, metric))
        return false;
    /* Where it is read, "try this" would otherwise seem to mean the command that was just run. */
    bool elsewhere = catalog->owner && catalog->owner->mode != catalog->mode &&
                     (catalog->mode == WM_MODE_SAMPLE || catalog->source == WM_SOURCE_CUPTI) &&
                     !strstr(note, "warpmeter");
    char *noted = elsewhere ? wm_format("%s, with warpmeter %s", note,
                                        catalog->mode == WM_MODE_SAMPLE ? "record" : "stat --exact")
                            : wm_strdup(note);
    wm_offer_metric(problem, metric, mode, noted);
    free(noted);
    return true;
}

void wm_offer_nearest(struct wm_catalog *catalog, const char *requests, const char *note,
                      struct wm_problem *problem)
{
    struct wm_strings each = {0};
    wm_strings_split(&each, requests, " ");
    bool was_empty = !problem->alternative_count;
    for (size_t i = 0; i < each.count; i++)
        if (!wm_offer_proved(catalog, each.items[i], note, problem) && !i && was_empty)
            wm_offer_proved(wm_catalog_other_mode(catalog), each.items[i], note, problem);
    wm_strings_clear(&each);
}

static size_t offer_with_suffix(struct wm_catalog *catalog, const char *base, const char *suffix,
                                size_t most, const char *note, struct wm_problem *problem)
{
    struct wm_strings suffixes = {0};
    wm_catalog_suffixes(catalog, base, &suffixes);
    wm_sort_suffixes(suffix, &suffixes);
    size_t offered = 0;
    for (size_t i = 0; i < suffixes.count && i < most; i++) {
        char *name = wm_format("%s%s", base, suffixes.items[i]);
        offered += wm_offer_proved(catalog, name, note, problem);
        free(name);
    }
    wm_strings_clear(&suffixes);
    return offered;
}

size_t wm_offer_suffixes(struct wm_catalog *catalog, const char *name, size_t most,
                         const char *note, struct wm_problem *problem)
{
    char *base = wm_name_base(name);
    size_t offered = offer_with_suffix(catalog, base, wm_name_suffix(name), most, note, problem);
    free(base);
    return offered;
}

static bool offer_base(struct wm_catalog *catalog, const char *base, const char *suffix,
                       const char *note, struct wm_problem *problem)
{
    if (wm_definition_find(base))
        return wm_offer_proved(catalog, base, note, problem);
    if (*suffix)
        return offer_with_suffix(catalog, base, suffix, 1, note, problem);
    char *name = wm_catalog_natural_name(catalog, base);
    bool offered = name && wm_offer_proved(catalog, name, note, problem);
    free(name);
    return offered;
}

/* A suffix that lost its dot: dram__bytes_read_sum. */
static void offer_undotted(struct wm_catalog *catalog, const char *name, struct wm_problem *problem)
{
    const struct wm_strings *bases = wm_catalog_bases(catalog);
    for (size_t i = 0; i < bases->count; i++) {
        const char *base = bases->items[i];
        if (!wm_starts_with(name, base) || strlen(name) < strlen(base) + 3)
            continue;
        struct wm_strings suffixes = {0};
        wm_catalog_suffixes(catalog, base, &suffixes);
        const char *rest = name + strlen(base);
        wm_sort_suffixes(rest, &suffixes);
        if (suffixes.count &&
            wm_edit_distance(rest, suffixes.items[0], 2) <= 1 + (strlen(rest) > 8))
            offer_base(catalog, base, suffixes.items[0], likeness_notes[WM_LIKE_SPELLING], problem);
        wm_strings_clear(&suffixes);
    }
}

static void offer_renamed(struct wm_catalog *catalog, const char *name, struct wm_problem *problem)
{
    struct wm_strings names = {0};
    char *base = wm_name_base(name);
    wm_renames_of(base, &names);
    for (size_t i = 0; i < names.count; i++)
        offer_base(catalog, names.items[i], wm_name_suffix(name), "its name on this chip", problem);
    free(base);
    wm_strings_clear(&names);
}

/* Where the __ is mistyped as well, only a roll-up shows where the suffix starts. */
static const char *typed_suffix(const char *name)
{
    static const char *const starts[] = {".sum", ".avg", ".min", ".max", ".pct", ".ratio"};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        for (size_t i = 0; i < WM_COUNT_OF(starts) && !wm_is_nvidia_name(name); i++)
            if (wm_starts_with(dot, starts[i]))
                return dot;
    return wm_name_suffix(name);
}

/* The names are borrowed. */
static void gather_candidates(struct wm_catalog *catalog, struct wm_strings *candidates)
{
    const struct wm_strings *bases = wm_catalog_bases(catalog);
    for (size_t i = 0; i < bases->count; i++)
        wm_strings_take(candidates, bases->items[i]);
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        wm_strings_take(candidates, (char *)each->name);
}

void wm_offer_similar(struct wm_catalog *catalog, const char *name, enum wm_reach reach,
                      struct wm_problem *problem)
{
    bool may_be_typo = reach == WM_REACH_TYPOS;
    size_t first = problem->alternative_count;
    offer_renamed(catalog, name, problem);
    if (may_be_typo)
        offer_undotted(catalog, name, problem);

    const char *suffix = typed_suffix(name);
    char *base = wm_strndup(name, (size_t)(suffix - name));
    struct wm_strings candidates = {0};
    struct wm_matches matches = {0};
    gather_candidates(catalog, &candidates);
    wm_find_similar(base, may_be_typo, &candidates, &matches);
    bool has_close = problem->alternative_count > first || reach == WM_REACH_SAME_WORDS;
    for (size_t i = 0; i < matches.count && i < MAX_TRIES; i++) {
        const struct wm_match *match = &matches.items[i];
        bool close = match->likeness < WM_LIKE_BROADER;
        if (problem->alternative_count >= first + MAX_SIMILAR || (has_close && !close))
            break;
        /* A group's copy of a counter says nothing new. */
        if (problem->alternative_count > first && wm_name_without_group(match->name) != match->name)
            continue;
        const struct wm_definition *definition = wm_definition_find(match->name);
        if (offer_base(catalog, match->name, suffix, likeness_notes[match->likeness], problem))
            has_close |= close;
        else if (definition && !i && match->likeness == WM_LIKE_SPELLING)
            wm_offer_nearest(catalog, definition->nearest, "close to the nearest name", problem);
    }
    free(matches.items);
    free(candidates.items);
    free(base);
}

/* Whether the formula reads this counter and no other. */
static bool rests_on(const char *formula, const char *counter)
{
    const char *at = strstr(formula, counter);
    return at && strstr(formula, "__") == strstr(at, "__") && !strstr(at + strlen(counter), "__");
}

void wm_offer_definitions_using(struct wm_catalog *catalog, const char *name,
                                struct wm_problem *problem)
{
    char *counter = wm_format("%.*s.", (int)(wm_name_suffix(name) - name), name);
    size_t most = problem->alternative_count + (catalog->host ? 1 : MAX_SIMILAR);
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        for (size_t i = 0; i < each->variant_count && problem->alternative_count < most; i++)
            if ((each->portable || !catalog->host) && rests_on(each->variants[i].formula, counter))
                wm_offer_proved(catalog, each->name,
                                each->portable ? "a portable name" : "nvprof's name", problem);
    free(counter);
}
