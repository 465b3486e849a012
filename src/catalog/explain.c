#include "catalog/explain.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/dcgm.h"
#include "catalog/diagnose.h"
#include "catalog/offer.h"
#include "catalog/translate.h"
#include "model/formula.h"
#include "model/name.h"
#include "model/shell.h"

enum {
    /* Diagnosing a name takes milliseconds, and an expression can hold hundreds. */
    MAX_DIAGNOSED = 8,
    /* Likewise for proving that a name works. */
    MAX_MATCHES_TRIED = 12,
    MAX_PATTERN_BYTES = 200
};

static void diagnose_input(struct wm_catalog *catalog, const struct wm_request *earlier,
                           const char *name, struct wm_problem *problem)
{
    for (size_t i = 0; i < earlier->metric_count; i++) {
        const struct wm_metric *each = &earlier->metrics[i];
        if (each->named && strcmp(each->request, name) == 0) {
            wm_fail(problem, each->problem.reason, "%s is not available", name);
            return;
        }
    }
    wm_diagnose(catalog, name, problem);
}

static const char *first_in_mode(const struct wm_problem *problem, const char *mode)
{
    for (size_t i = 0; i < problem->alternative_count; i++)
        if (problem->alternatives[i].metric && strcmp(problem->alternatives[i].mode, mode) == 0)
            return problem->alternatives[i].metric;
    return NULL;
}

/* The expression with its first refused name replaced by `choice`, and each other by its best. */
static char *mend(const struct wm_formula *formula, const struct wm_request *earlier,
                  const struct wm_strings *refused, const struct wm_problem *problems,
                  const struct wm_alternative *choice)
{
    const struct wm_strings *inputs = wm_formula_inputs(formula);
    struct wm_strings names = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        ptrdiff_t at = wm_strings_find(refused, inputs->items[i]);
        const char *name = at == 0 ? choice->metric
                           : at > 0 && at < MAX_DIAGNOSED
                               ? first_in_mode(&problems[at], choice->mode)
                               : NULL;
        /* An alternative must stand alone, without the names defined before it. */
        for (size_t each = 0; !name && each < earlier->metric_count; each++)
            if (earlier->metrics[each].named &&
                strcmp(earlier->metrics[each].request, inputs->items[i]) == 0)
                name = earlier->metrics[each].formula;
        wm_strings_add(&names, name ? name : inputs->items[i]);
    }
    char *text = wm_formula_substitute(formula, names.items);
    wm_strings_clear(&names);
    return text;
}

static void offer_mended(struct wm_catalog *catalog, const struct wm_request *earlier,
                         const struct wm_strings *refused, const struct wm_problem *problems,
                         struct wm_metric *metric)
{
    struct wm_formula *formula = wm_formula_parse(metric->expression, &metric->problem);
    for (size_t i = 0; formula && i < problems->alternative_count; i++) {
        const struct wm_alternative *choice = &problems->alternatives[i];
        if (choice->command) {
            wm_offer_command(&metric->problem, choice->command, choice->note);
            continue;
        }
        bool same_mode = strcmp(choice->mode, wm_mode_name(catalog->mode)) == 0;
        char *text = mend(formula, earlier, refused, problems, choice);
        wm_offer_proved(same_mode ? catalog : wm_catalog_other_mode(catalog), text, choice->note,
                        &metric->problem);
        free(text);
    }
    wm_formula_free(formula);
}

static void offer_nvprof(const struct wm_chip *chip, struct wm_metric *metric, const char *note)
{
    struct wm_catalog *nvprof = wm_catalog_of_nvprof(chip);
    struct wm_metric trial = {0};
    struct wm_strings names = {0};
    wm_translate(nvprof, metric->expression, NULL, &trial, NULL);
    for (size_t i = 0; i < trial.counters.count; i++)
        if (wm_definition_find_nvprof(trial.counters.items[i]))
            wm_strings_add(&names, trial.counters.items[i]);
    char *list = wm_strings_join(&names, ",");
    char *command = wm_format("nvprof --metrics %s PROGRAM", *list ? list : "all");
    wm_offer_command(&metric->problem, command, note);
    free(command);
    free(list);
    wm_strings_clear(&names);
    wm_metric_clear(&trial);
    wm_catalog_close(nvprof);
}

static void offer_run(const struct wm_catalog *catalog, struct wm_metric *metric, const char *note)
{
    /* A Jetson's SoC is sampled whatever its GPU is. */
    bool of_soc = catalog->mode == WM_MODE_SAMPLE && wm_chip_has(&catalog->chip, "emc");
    if (wm_chip_has(&catalog->chip, "nvprof") && !of_soc) {
        offer_nvprof(&catalog->chip, metric, note);
        return;
    }
    char *list = metric->named ? wm_format("%s=%s", metric->request, metric->expression)
                               : wm_strdup(metric->expression);
    char *quoted = wm_shell_quote(list);
    char *command = wm_format("warpmeter %s -m %s -- PROGRAM",
                              catalog->mode == WM_MODE_SAMPLE ? "record" : "stat --exact", quoted);
    wm_offer_command(&metric->problem, command, note);
    free(command);
    free(quoted);
    free(list);
}

void wm_explain(struct wm_catalog *catalog, const struct wm_request *earlier,
                const struct wm_strings *refused, struct wm_metric *metric)
{
    struct wm_problem problems[MAX_DIAGNOSED] = {0};
    struct wm_strings messages = {0};
    for (size_t i = 0; i < refused->count && i < MAX_DIAGNOSED; i++) {
        diagnose_input(catalog, earlier, refused->items[i], &problems[i]);
        wm_strings_add(&messages, problems[i].message);
    }
    char *message = wm_strings_join(&messages, "; ");
    wm_fail(&metric->problem, problems->reason, "%s", message);
    if (problems->reason == WM_NOT_COLLECTED)
        offer_run(catalog, metric, "measure it");
    offer_mended(catalog, earlier, refused, problems, metric);
    free(message);
    wm_strings_clear(&messages);
    for (size_t i = 0; i < MAX_DIAGNOSED; i++)
        wm_problem_clear(&problems[i]);
}

void wm_explain_crowding(struct wm_catalog *catalog, struct wm_metric *metric)
{
    size_t passes = wm_catalog_passes(catalog, &metric->counters);
    bool sampling = catalog->mode == WM_MODE_SAMPLE;
    if (sampling && passes > 1)
        wm_fail(&metric->problem, WM_NOT_SCHEDULABLE,
                "%s needs %zu passes on %s, and sampling has only one", metric->request, passes,
                catalog->chip.name);
    else if (!passes)
        wm_fail(&metric->problem, WM_NOT_SCHEDULABLE,
                "CUPTI cannot configure the counters of %s together on %s", metric->request,
                catalog->chip.name);
    else if (sampling)
        wm_fail(&metric->problem, WM_NOT_SCHEDULABLE,
                "sampling has one pass, and on %s the metrics before this leave no room for it",
                catalog->chip.name);
    else
        wm_fail(&metric->problem, WM_NOT_SCHEDULABLE,
                "on %s, CUPTI cannot configure it together with the metrics before it; PCIe and "
                "NVLink counters do not mix with the others",
                catalog->chip.name);
    wm_offer_proved(catalog, metric->expression, "in a run of its own", &metric->problem);
    if (sampling)
        wm_offer_proved(wm_catalog_other_mode(catalog), metric->expression, "counted per kernel",
                        &metric->problem);
}

/* No name ends in _ or a dot, so a * there, or at an end, multiplies nothing. */
static bool is_pattern(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!wm_is_name_character(*at) && !strchr(".*:", *at))
            return false;
    return strlen(text) <= MAX_PATTERN_BYTES && text[strspn(text, "*._")] &&
           (*text == '*' || wm_ends_with(text, "*") || strstr(text, "_*") || strstr(text, ".*"));
}

static void find_matches(struct wm_catalog *catalog, const char *pattern, struct wm_strings *names)
{
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        if (fnmatch(pattern, each->name, 0) == 0 && wm_is_listed(catalog, each->name))
            wm_strings_intern(names, each->name);
    char *stem = wm_strndup(pattern, strcspn(pattern, "."));
    const char *suffix = pattern + strlen(stem);
    const struct wm_strings *bases = wm_catalog_bases(catalog);
    for (size_t i = 0; i < bases->count; i++) {
        const char *base = bases->items[i];
        if (!wm_is_nvidia_name(base) || fnmatch(stem, base, 0) != 0)
            continue;
        char *name = *suffix && !strchr(suffix, '*') ? wm_format("%s%s", base, suffix)
                                                     : wm_catalog_natural_name(catalog, base);
        if (name)
            wm_strings_take(names, name);
    }
    free(stem);
}

static void explain_pattern(struct wm_catalog *catalog, struct wm_metric *metric)
{
    struct wm_problem *problem = &metric->problem;
    char *pattern = wm_lower_case(wm_name_without_prefix(metric->expression));
    struct wm_strings names = {0};
    find_matches(catalog, pattern, &names);
    wm_fail(problem, WM_BAD_EXPRESSION, "a list takes names and no patterns; %zu match this one",
            names.count);
    for (size_t i = 0; i < names.count && i < MAX_MATCHES_TRIED; i++)
        wm_offer_proved(catalog, names.items[i], "it matches", problem);
    pattern[strcspn(pattern, ".")] = 0;
    if (!problem->alternative_count && (names.count || wm_is_nvidia_name(pattern))) {
        /* Then the family is out of reach here, and one of its names says why. */
        wm_diagnose(catalog, names.count ? names.items[0] : pattern, problem);
    }
    char *words = wm_shell_quote(pattern);
    char *command = wm_format("warpmeter list --chip %s %s", catalog->chip.name, words);
    if (names.count && *catalog->chip.architecture)
        wm_offer_command(problem, command, "shows all that match");
    free(command);
    free(words);
    free(pattern);
    wm_strings_clear(&names);
}

bool wm_explain_pointer(struct wm_catalog *catalog, struct wm_metric *metric)
{
    const char *field = wm_dcgm_field_numbered(metric->expression);
    if (field) {
        wm_fail(&metric->problem, WM_UNKNOWN_METRIC,
                "%s is a number here; as a field of DCGM it is %s", metric->expression, field);
        const char *portable = wm_portable_of_dcgm(field);
        wm_offer_nearest(catalog, portable, "its portable name", &metric->problem);
        wm_offer_nearest(catalog, field, "the field's name", &metric->problem);
    } else if (is_pattern(metric->expression)) {
        explain_pattern(catalog, metric);
    }
    return metric->problem.reason;
}
