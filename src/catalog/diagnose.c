#include "catalog/diagnose.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "catalog/dcgm.h"
#include "catalog/hint.h"
#include "catalog/offer.h"
#include "catalog/soc.h"
#include "catalog/translate.h"
#include "model/name.h"

enum {
    MAX_SUFFIXES = 3,
};

static const char *how_in(enum wm_mode mode)
{
    return mode == WM_MODE_SAMPLE ? "sampled" : "counted per kernel";
}

static void offer_other_mode(struct wm_catalog *catalog, const char *name,
                             struct wm_problem *problem)
{
    struct wm_catalog *other = wm_catalog_other_mode(catalog);
    const char *note = other->mode == WM_MODE_SAMPLE ? "sampled over time" : "counted per kernel";
    if (!wm_offer_proved(other, name, note, problem) && !wm_catalog_counter(other, name))
        wm_offer_suffixes(other, name, 1, note, problem);
}

static void fail_wrong_mode(struct wm_catalog *catalog, const char *name,
                            struct wm_problem *problem)
{
    enum wm_mode other = wm_catalog_other_mode(catalog)->mode;
    if (catalog->mode == WM_MODE_SAMPLE && !catalog->host)
        wm_fail(problem, WM_WRONG_MODE, "%s cannot sample any counter; %s can be %s",
                catalog->chip.name, name, how_in(other));
    else
        wm_fail(problem, WM_WRONG_MODE, "on %s, %s can be %s but not %s", catalog->chip.name, name,
                how_in(other), how_in(catalog->mode));
}

static void fail_unschedulable(struct wm_catalog *catalog, const char *name,
                               struct wm_problem *problem)
{
    struct wm_metric listed = {0};
    enum wm_rigour proof = wm_catalog_require(catalog, WM_PROOF_NONE);
    wm_translate(catalog, name, NULL, &listed, NULL);
    wm_catalog_require(catalog, proof);
    size_t passes = wm_catalog_passes(catalog, &listed.counters);
    wm_metric_clear(&listed);
    if (passes > 1)
        wm_fail(problem, WM_NOT_SCHEDULABLE, "%s needs %zu passes on %s, and sampling has only one",
                name, passes, catalog->chip.name);
    else
        wm_fail(problem, WM_NOT_SCHEDULABLE, "%s is listed for %s, but CUPTI cannot configure it",
                name, catalog->chip.name);
}

static void fail_old_name(const struct wm_catalog *catalog, const struct wm_definition *definition,
                          struct wm_problem *problem)
{
    char *had = wm_definition_architectures(definition);
    if (!*had && catalog->source == WM_SOURCE_NVPROF)
        wm_fail(problem, WM_UNKNOWN_METRIC, "%s is one of nvprof's --events, not a metric",
                definition->name);
    else if (!*had)
        wm_fail(problem, WM_RETIRED_METRIC, "%s was an nvprof event, and has no exact modern equal",
                definition->name);
    else if (catalog->source == WM_SOURCE_NVPROF &&
             wm_definition_had_on(definition, catalog->chip.architecture))
        wm_fail(problem, WM_NOT_ON_CHIP, "nvprof has %s on other %s chips, but not on %s",
                definition->name, catalog->chip.architecture, catalog->chip.name);
    else if (catalog->source == WM_SOURCE_NVPROF)
        wm_fail(problem, WM_NOT_ON_CHIP, "nvprof has %s on %s, but not on %s (%s)",
                definition->name, had, catalog->chip.name, catalog->chip.architecture);
    else
        wm_fail(problem, WM_RETIRED_METRIC, "nvprof had %s on %s; it has no exact modern equal",
                definition->name, had);
    free(had);
}

static void diagnose_definition(struct wm_catalog *catalog, const struct wm_definition *definition,
                                struct wm_problem *problem)
{
    const char *name = definition->name;
    if (catalog->host && wm_is_listed(catalog, name))
        fail_unschedulable(catalog, name, problem);
    else if (wm_translates(wm_catalog_other_mode(catalog), name))
        fail_wrong_mode(catalog, name, problem);
    else if (!definition->portable &&
             (!definition->variant_count || catalog->source == WM_SOURCE_NVPROF))
        fail_old_name(catalog, definition, problem);
    else if (catalog->source == WM_SOURCE_RECORDING)
        wm_fail(problem, WM_NOT_COLLECTED, "the counters of %s were not recorded", name);
    else
        wm_fail(problem, WM_NOT_ON_CHIP, "%s has no counters for %s", catalog->chip.name, name);
    offer_other_mode(catalog, name, problem);
    if (problem->reason != WM_NOT_COLLECTED)
        wm_offer_nearest(catalog, definition->nearest, "the nearest metric", problem);
    if (catalog->source == WM_SOURCE_NVPROF && wm_starts_with(name, "dram_"))
        wm_soc_offer_commands(catalog->chip.name, problem);
}

/* Chips that have a base name, or NULL. Siblings are not asked, since each costs 4 ms. */
static char *chips_having(struct wm_catalog *catalog, const char *base)
{
    const struct wm_table *table = wm_data(WM_DATA_CHIPS);
    struct wm_strings chips = {0};
    for (size_t row = 0; row < table->rows; row++) {
        const char *chip = wm_table_cell(table, row, "chip");
        const char *traits = wm_table_cell(table, row, "traits");
        if (wm_cell_has(traits, "nvprof") || wm_cell_has(traits, "sibling"))
            continue;
        if (wm_catalog_has_base(wm_catalog_relative(catalog, chip, WM_MODE_KERNEL), base) ||
            wm_catalog_has_base(wm_catalog_relative(catalog, chip, WM_MODE_SAMPLE), base))
            wm_strings_add(&chips, chip);
    }
    char *text = chips.count ? wm_strings_join(&chips, ", ") : NULL;
    wm_strings_clear(&chips);
    return text;
}

static void diagnose_absent(struct wm_catalog *catalog, const char *name, const char *base,
                            struct wm_problem *problem)
{
    bool nvidia = wm_is_nvidia_name(name);
    char *chips = nvidia && catalog->source == WM_SOURCE_CUPTI ? chips_having(catalog, base) : NULL;
    if (chips)
        wm_fail(problem, WM_NOT_ON_CHIP, "%s does not have %s; chips that do include %s",
                catalog->chip.name, base, chips);
    else if (nvidia && catalog->source == WM_SOURCE_NVPROF)
        wm_fail(problem, WM_NOT_ON_CHIP, "nvprof, on %s (%s), has only its own names, without __",
                catalog->chip.name, catalog->chip.architecture);
    else if (nvidia && catalog->source == WM_SOURCE_RECORDING)
        wm_fail(problem, WM_NOT_COLLECTED, "%s was not recorded", name);
    else
        wm_fail(problem, WM_UNKNOWN_METRIC, "no chip has a metric named %s", nvidia ? base : name);

    const char *field = wm_dcgm_field_near(name);
    if (field)
        wm_offer_proved(catalog, field, "the nearest of DCGM's fields", problem);
    enum wm_reach reach = problem->reason == WM_NOT_ON_CHIP ? WM_REACH_RELATED : WM_REACH_TYPOS;
    if (catalog->source == WM_SOURCE_NVPROF && nvidia)
        wm_offer_definitions_using(catalog, name, problem);
    wm_offer_similar(catalog, name, reach, problem);
    if (chips)
        wm_offer_definitions_using(catalog, name, problem);
    if (!problem->alternative_count)
        wm_offer_similar(wm_catalog_other_mode(catalog), name, reach, problem);
    free(chips);
}

static void diagnose_suffix(struct wm_catalog *catalog, const char *name, const char *base,
                            struct wm_problem *problem)
{
    static const char *const rules[] = {
        [WM_KIND_COUNTER] = "a counter takes .sum, .avg, .min or .max, and then perhaps a rate "
                            "such as .per_second",
        [WM_KIND_RATIO] = "a ratio takes .pct or .ratio",
        [WM_KIND_THROUGHPUT] = "a throughput is only a share of its peak, so it takes a roll-up "
                               "and then .pct_of_peak_sustained_elapsed or _active",
    };
    struct wm_host_metric metric;
    if (catalog->host && wm_host_describe(catalog->host, base, &metric))
        wm_fail(problem, WM_BAD_SUFFIX, "%s has no %s: %s", base, wm_name_suffix(name),
                rules[metric.kind]);
    else
        wm_fail(problem, WM_NOT_COLLECTED, "%s was recorded only with other suffixes", base);
    /* A bare roll-up on something that is no counter says little about what was wanted. */
    char *natural = wm_catalog_natural_name(catalog, base);
    if (natural && !wm_ends_with(natural, ".sum") && wm_cell_has(".sum .avg", wm_name_suffix(name)))
        wm_offer_proved(catalog, natural, "the usual suffix", problem);
    free(natural);
    if (!wm_offer_suffixes(catalog, name, MAX_SUFFIXES, "a valid suffix", problem))
        offer_other_mode(catalog, name, problem);
}

/* Where another suffix would work, the suffix is the cause. */
static bool find_hint(struct wm_catalog *catalog, const char *name, const char *base,
                      struct wm_hint *hint)
{
    return *catalog->chip.architecture && wm_hint_find(catalog, name, hint) &&
           (catalog->source != WM_SOURCE_NVPROF || catalog->mode == WM_MODE_SAMPLE ||
            hint->offers_soc_commands) &&
           !(hint->offers_soc_commands && wm_translates(catalog, base));
}

/* CUPTI before 12.6 samples nothing. A name that it does not know at all is still a typo. */
static bool is_beyond_release(struct wm_catalog *catalog, const char *name, const char *base,
                              struct wm_problem *problem)
{
    struct wm_catalog *other = wm_catalog_other_mode(catalog);
    return catalog->source == WM_SOURCE_CUPTI && catalog->mode == WM_MODE_SAMPLE &&
           !catalog->host && (wm_catalog_has_base(other, base) || wm_is_listed(other, name)) &&
           !wm_host_can_sample(catalog->cupti, problem);
}

/* Releases before 12.6 know fewer counters of the same chips. */
static void mention_old_release(const struct wm_catalog *catalog, struct wm_problem *problem)
{
    if (catalog->source != WM_SOURCE_CUPTI || wm_cupti_version(catalog->cupti) >= WM_CUPTI_12_6 ||
        (problem->reason != WM_NOT_ON_CHIP && problem->reason != WM_UNKNOWN_METRIC))
        return;
    wm_add_cause(problem, "a newer CUPTI than this one may know it");
}

static void diagnose_name(struct wm_catalog *catalog, const char *name, const char *base,
                          struct wm_problem *problem)
{
    const struct wm_definition *definition = wm_definition_find(base);
    struct wm_catalog *other = wm_catalog_other_mode(catalog);
    struct wm_hint hint;
    bool hinted = find_hint(catalog, name, base, &hint);
    if (hinted) {
        wm_fail(problem, hint.reason, "%s %s", base, hint.message);
        wm_offer_nearest(catalog, hint.nearest, "the nearest metric", problem);
        if (hint.offers_soc_commands)
            wm_soc_offer_commands(catalog->chip.name, problem);
    } else if (is_beyond_release(catalog, name, base, problem)) {
        offer_other_mode(catalog, name, problem);
    } else if (definition && *wm_name_suffix(name) && wm_translates(catalog, base)) {
        wm_fail(problem, WM_BAD_SUFFIX, "%s takes no suffix", base);
        wm_offer_proved(catalog, base, "without the suffix", problem);
    } else if (definition) {
        diagnose_definition(catalog, definition, problem);
    } else if (catalog->host && wm_is_listed(catalog, name)) {
        fail_unschedulable(catalog, name, problem);
        wm_offer_similar(catalog, name, WM_REACH_SAME_WORDS, problem);
        offer_other_mode(catalog, name, problem);
    } else if (wm_catalog_has_base(catalog, base)) {
        diagnose_suffix(catalog, name, base, problem);
    } else if (wm_catalog_has_base(other, base)) {
        fail_wrong_mode(catalog, base, problem);
        wm_offer_similar(catalog, name, WM_REACH_SAME_WORDS, problem);
        offer_other_mode(catalog, name, problem);
    } else {
        diagnose_absent(catalog, name, base, problem);
    }
    if (!hinted)
        mention_old_release(catalog, problem);
}

void wm_diagnose(struct wm_catalog *catalog, const char *typed, struct wm_problem *problem)
{
    const char *bare = wm_name_without_prefix(typed);
    bare = wm_portable_of_dcgm(bare) ?: bare;
    char *name = wm_catalog_spelling(catalog, bare);
    char *base = wm_name_base(name);
    /* Only the chips that have a name with capitals can say how it is spelt. */
    if (strcmp(name, bare) != 0 && wm_name_without_group(bare) != bare &&
        !wm_catalog_has_base(catalog, base)) {
        memcpy(name, bare, (size_t)(wm_name_without_group(bare) - bare));
        memcpy(base, bare, (size_t)(wm_name_without_group(bare) - bare));
    }
    diagnose_name(catalog, name, base, problem);
    free(base);
    free(name);
}
