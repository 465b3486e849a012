#include "catalog/explain.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/diagnose.h"
#include "catalog/offer.h"
#include "catalog/translate.h"
#include "model/formula.h"
#include "model/shell.h"

enum {
    /* Diagnosing a name takes milliseconds, and an expression can hold hundreds. */
    MAX_DIAGNOSED = 8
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

static void offer_run(const struct wm_catalog *catalog, struct wm_metric *metric, const char *note)
{
    char *list = metric->named ? wm_format("%s=%s", metric->request, metric->expression)
                               : wm_strdup(metric->expression);
    char *quoted = wm_shell_quote(list);
    char *command = wm_format("warpmeter %s -m %s -- PROGRAM",
                              catalog->mode == WM_MODE_SAMPLE ? "record" : "stat", quoted);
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
