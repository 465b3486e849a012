#include "catalog/translate.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/dcgm.h"
#include "catalog/hint.h"
#include "catalog/soc.h"
#include "catalog/survey.h"
#include "model/formula.h"
#include "model/name.h"

/* Where a name was written, and the definitions that led there. */
struct scope {
    struct wm_catalog *catalog;
    const struct wm_request *earlier;
    /* NULL in what the user typed. */
    const struct wm_definition *definition;
    const struct scope *outer;
};

static bool translate_expression(const struct scope *scope, const char *expression,
                                 struct wm_metric *metric, struct wm_strings *refused);

static void add_shortfall(struct wm_metric *metric, const char *words)
{
    char *before = metric->shortfall;
    if (before && strstr(before, words))
        return;
    metric->shortfall = wm_format("%s%s%s", before ? before : "", before ? "; " : "", words);
    free(before);
}

static void absorb(struct wm_metric *whole, const struct wm_metric *part)
{
    whole->proxy |= part->proxy;
    if (part->shortfall)
        add_shortfall(whole, part->shortfall);
    for (size_t i = 0; i < part->counters.count; i++)
        wm_strings_intern(&whole->counters, part->counters.items[i]);
    for (size_t i = 0; i < part->notes.count; i++)
        wm_strings_intern(&whole->notes, part->notes.items[i]);
}

static void set_unit(struct wm_metric *metric, const char *unit)
{
    free(metric->unit);
    metric->unit = wm_strdup(unit);
}

bool wm_takes_counter(struct wm_catalog *catalog, const char *name)
{
    return wm_catalog_collects(catalog, name) && !wm_hint_forbids(catalog, name);
}

static bool take_counter(struct wm_catalog *catalog, const char *name, struct wm_metric *metric)
{
    if (!wm_takes_counter(catalog, name))
        return false;
    metric->formula = wm_strdup(name);
    set_unit(metric, wm_catalog_counter(catalog, name)->unit);
    wm_strings_add(&metric->counters, name);
    return true;
}

static bool take_earlier(const struct scope *scope, const char *name, struct wm_metric *metric)
{
    for (size_t i = 0; scope->earlier && i < scope->earlier->metric_count; i++) {
        const struct wm_metric *each = &scope->earlier->metrics[i];
        if (!each->named || !each->formula || strcmp(each->request, name) != 0)
            continue;
        metric->formula = wm_strdup(each->formula);
        set_unit(metric, each->converted ? WM_CONVERSION : each->unit);
        absorb(metric, each);
        return true;
    }
    return false;
}

bool wm_variant_applies(const struct wm_catalog *catalog, const struct wm_variant *variant)
{
    if (*variant->mode && strcmp(variant->mode, wm_mode_name(catalog->mode)) != 0)
        return false;
    /* Of a chip that we do not know, its counters must tell; they cannot vouch for a proxy. */
    if (!*catalog->chip.architecture)
        return !variant->proxy;
    return wm_chip_matches(&catalog->chip, variant->where);
}

/* Profilers' sections record some precisions and not others. */
static bool take_recorded_terms(const struct scope *scope, const struct wm_variant *variant,
                                struct wm_metric *metric)
{
    struct wm_strings terms = {0}, recorded = {0}, absent = {0};
    wm_strings_split(&terms, variant->formula, " +");
    for (size_t i = 0; i < terms.count; i++) {
        struct wm_metric trial = {0};
        wm_strings_add(translate_expression(scope, terms.items[i], &trial, NULL) ? &recorded
                                                                                 : &absent,
                       terms.items[i]);
        wm_metric_clear(&trial);
    }
    char *sum = wm_strings_join(&recorded, " + "), *names = wm_strings_join(&absent, ", ");
    char *words =
        wm_format("%s leaves out what was not recorded: %s", scope->definition->name, names);
    bool taken = recorded.count && translate_expression(scope, sum, metric, NULL);
    if (taken) {
        metric->proxy = true;
        add_shortfall(metric, words);
    }
    free(words);
    free(names);
    free(sum);
    wm_strings_clear(&terms);
    wm_strings_clear(&recorded);
    wm_strings_clear(&absent);
    return taken;
}

static bool take_definition(const struct scope *scope, const struct wm_definition *definition,
                            struct wm_metric *metric)
{
    /* A portable name and its nvprof equal may each fall back on the other. */
    for (const struct scope *each = scope; each->definition; each = each->outer)
        if (each->definition == definition)
            return false;
    if (!definition->portable && scope->catalog->source == WM_SOURCE_NVPROF)
        return false;
    struct scope inner = {scope->catalog, NULL, definition, scope};
    const struct wm_variant *last = NULL;
    for (size_t i = 0; i < definition->variant_count; i++) {
        const struct wm_variant *variant = &definition->variants[i];
        if (!wm_variant_applies(scope->catalog, variant))
            continue;
        last = variant;
        if (!translate_expression(&inner, variant->formula, metric, NULL))
            continue;
        set_unit(metric, definition->unit);
        metric->proxy |= variant->proxy;
        if (*variant->note)
            wm_strings_intern(&metric->notes, variant->note);
        return true;
    }
    return last && definition->is_total && scope->catalog->source == WM_SOURCE_RECORDING &&
           take_recorded_terms(&inner, last, metric);
}

static bool take_natural(struct wm_catalog *catalog, const char *base, struct wm_metric *metric)
{
    char *name = wm_catalog_natural_name(catalog, base);
    bool taken = name && take_counter(catalog, name, metric);
    if (taken)
        wm_strings_take(&metric->notes, wm_format("no suffix was given, so this is %s", name));
    free(name);
    return taken;
}

static bool take_renamed(struct wm_catalog *catalog, const char *name, struct wm_metric *metric)
{
    struct wm_strings names = {0};
    wm_renames_of(name, &names);
    bool taken = false;
    for (size_t i = 0; i < names.count && !taken; i++)
        taken = take_counter(catalog, names.items[i], metric);
    wm_strings_clear(&names);
    return taken;
}

/* A recording that holds a count and the duration also holds the rate. */
static bool take_rate(const struct scope *scope, const char *name, struct wm_metric *metric)
{
    if (scope->catalog->source != WM_SOURCE_RECORDING || !wm_ends_with(name, ".per_second"))
        return false;
    char *quotient = wm_format("%.*s / duration", (int)(strrchr(name, '.') - name), name);
    bool taken = strchr(wm_name_suffix(name) + 1, '.') &&
                 translate_expression(scope, quotient, metric, NULL);
    free(quotient);
    return taken;
}

static bool take_name(const struct scope *scope, const char *name, struct wm_metric *metric)
{
    struct wm_catalog *catalog = scope->catalog;
    if (take_counter(catalog, name, metric))
        return true;
    const struct wm_definition *definition = wm_definition_find(name);
    if (definition)
        return take_definition(scope, definition, metric);
    if (!*wm_name_suffix(name))
        return take_natural(catalog, name, metric);
    /* What the user typed is never swapped for another name; that is offered instead. */
    return (scope->definition && take_renamed(catalog, name, metric)) ||
           take_rate(scope, name, metric);
}

static bool take_dcgm_field(const struct scope *scope, const char *portable,
                            struct wm_metric *metric)
{
    if (!take_name(scope, portable, metric))
        return false;
    wm_strings_take(
        &metric->notes,
        wm_format("this field of DCGM is %s here%s", portable,
                  strcmp(metric->unit, "%") == 0 ? ", in percent and not from 0 to 1" : ""));
    return true;
}

static bool take_typed_name(const struct scope *scope, const char *typed, struct wm_metric *metric)
{
    if (take_earlier(scope, typed, metric))
        return true;
    const char *bare = wm_name_without_prefix(typed);
    if (bare != typed && take_counter(scope->catalog, typed, metric))
        return true;
    const char *portable = wm_portable_of_dcgm(bare);
    if (portable && !wm_catalog_counter(scope->catalog, bare))
        return take_dcgm_field(scope, portable, metric);
    char *name = wm_catalog_spelling(scope->catalog, bare);
    bool taken = take_name(scope, name, metric);
    if (taken && strcmp(name, bare) != 0)
        wm_strings_take(&metric->notes, wm_format("changed the letter case to %s", name));
    if (taken && bare != typed && scope->catalog->mode == WM_MODE_KERNEL)
        wm_strings_add(&metric->notes,
                       "ignored " WM_SAMPLING_PREFIX " because this is counted per kernel");
    free(name);
    return taken;
}

static bool assemble(const struct wm_formula *formula, const struct wm_metric *parts, size_t count,
                     struct wm_metric *metric)
{
    char **texts = wm_alloc(2 * count, sizeof(*texts));
    char **units = texts + count;
    for (size_t i = 0; i < count; i++) {
        texts[i] = parts[i].formula;
        units[i] = parts[i].unit;
    }
    char *text = wm_formula_substitute(formula, texts);
    /* Names make a formula longer and deeper, and whoever evaluates it has the same limits. */
    struct wm_formula *expanded = wm_formula_parse(text, &metric->problem);
    if (expanded) {
        bool unlike;
        metric->formula = wm_strdup(text);
        free(metric->unit);
        metric->unit = wm_formula_unit(formula, units, &unlike);
        for (size_t i = 0; i < count; i++)
            absorb(metric, &parts[i]);
        if (unlike)
            wm_strings_add(&metric->notes, "it adds values whose units differ, so it has no unit");
    } else {
        wm_fail(&metric->problem, WM_BAD_EXPRESSION, "with its names written out, %s",
                metric->problem.message);
    }
    wm_formula_free(expanded);
    free(text);
    free(texts);
    return metric->formula != NULL;
}

static bool translate_inputs(const struct scope *scope, const struct wm_formula *formula,
                             struct wm_metric *metric, struct wm_strings *refused)
{
    const struct wm_strings *names = wm_formula_inputs(formula);
    struct wm_metric *parts = wm_alloc(names->count, sizeof(*parts));
    bool complete = true;
    for (size_t i = 0; i < names->count && (complete || refused); i++) {
        if ((scope->definition ? take_name : take_typed_name)(scope, names->items[i], &parts[i]))
            continue;
        complete = false;
        if (refused)
            wm_strings_add(refused, names->items[i]);
    }
    complete = complete && assemble(formula, parts, names->count, metric);
    for (size_t i = 0; i < names->count; i++)
        wm_metric_clear(&parts[i]);
    free(parts);
    return complete;
}

static bool translate_expression(const struct scope *scope, const char *expression,
                                 struct wm_metric *metric, struct wm_strings *refused)
{
    struct wm_formula *formula = wm_formula_parse(expression, &metric->problem);
    if (!formula)
        return false;
    bool translated;
    if (wm_formula_always_divides_by_zero(formula))
        translated = wm_fail(&metric->problem, WM_DIVISION_BY_ZERO, "it always divides by zero");
    else if (!wm_formula_inputs(formula)->count)
        translated = wm_fail(&metric->problem, WM_BAD_EXPRESSION, "it names no metric");
    else
        translated = translate_inputs(scope, formula, metric, refused);
    wm_formula_free(formula);
    return translated;
}

static bool is_times_four(const char *formula, const char *counter)
{
    for (const char *at = formula; (at = strstr(at, counter)); at++) {
        const char *after = at + strlen(counter);
        size_t before = (size_t)(at - formula);
        before -= before && formula[before - 1] == '(';
        if ((wm_starts_with(after, " * 4") && !wm_is_name_character(after[4]) && after[4] != '.') ||
            (before >= 4 && wm_starts_with(formula + before - 4, "4 * ") &&
             (before == 4 || strchr(" (", formula[before - 5]))))
            return true;
    }
    return false;
}

static void note_needless_factor(const char *expression, struct wm_metric *metric)
{
    for (size_t i = 0; i < metric->counters.count; i++) {
        const char *name = metric->counters.items[i];
        if (wm_starts_with(name, "smsp__") && wm_starts_with(wm_name_suffix(name), ".sum") &&
            strcasestr(expression, "smsp__") && is_times_four(metric->formula, name))
            wm_strings_intern(&metric->notes, ".sum already covers the whole GPU, so it needs no "
                                              "factor of 4 for an SM's sub-partitions");
    }
}

bool wm_translate(struct wm_catalog *catalog, const char *expression,
                  const struct wm_request *earlier, struct wm_metric *metric,
                  struct wm_strings *refused)
{
    struct scope scope = {.catalog = catalog, .earlier = earlier};
    if (!translate_expression(&scope, expression, metric, refused))
        return false;
    metric->converted = strstr(metric->unit, WM_CONVERSION);
    if (metric->converted)
        set_unit(metric, "");
    note_needless_factor(expression, metric);
    return true;
}

static void add_witnesses(struct wm_catalog *catalog, struct wm_metric *metric)
{
    struct wm_metric witness = {0};
    if (wm_translate(catalog, "dram_bandwidth", NULL, &witness, NULL))
        wm_strings_intern_all(&metric->counters, &witness.counters);
    wm_metric_clear(&witness);
    wm_strings_intern(&metric->notes, "mcc__ counters read zero on some boards, so L2's traffic "
                                      "is counted too, and they are held against it");
}

bool wm_complete_metric(struct wm_catalog *catalog, struct wm_metric *metric)
{
    bool of_gpu = false, of_soc = false, doubtful = false;
    for (size_t i = 0; i < metric->counters.count; i++) {
        const char *name = metric->counters.items[i];
        doubtful |= wm_is_memory_controller_counter(name);
        if (!wm_soc_samples(catalog, name)) {
            of_gpu |= strcmp(name, WM_DURATION_COUNTER) != 0;
            continue;
        }
        of_soc = true;
        const char *note = wm_soc_variant(wm_definition_find(name), &catalog->chip)->note;
        if (*note)
            wm_strings_intern(&metric->notes, note);
    }
    if (doubtful && catalog->host)
        add_witnesses(catalog, metric);
    if (of_gpu && of_soc)
        wm_soc_refuse_mixture(&metric->problem);
    return !metric->problem.reason;
}

bool wm_translates(struct wm_catalog *catalog, const char *expression)
{
    if (catalog->proof == WM_PROOF_SURVEY && wm_survey_refuses(catalog, expression))
        return false;
    struct wm_metric metric = {0};
    bool works = wm_translate(catalog, expression, NULL, &metric, NULL) && !metric.shortfall &&
                 wm_complete_metric(catalog, &metric) && wm_catalog_fits(catalog, &metric.counters);
    wm_metric_clear(&metric);
    return works;
}

bool wm_is_listed(struct wm_catalog *catalog, const char *expression)
{
    enum wm_rigour proof = wm_catalog_require(catalog, WM_PROOF_NONE);
    bool listed = wm_translates(catalog, expression);
    wm_catalog_require(catalog, proof);
    return listed;
}
