/* nvprof's rules: its own names only, no arithmetic, and no GPU newer than Volta. */
#include "advice/judge.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/expand.h"
#include "catalog/offer.h"
#include "catalog/translate.h"
#include "model/name.h"

#define NEAREST_TO_ALL "@default,@memory,@flops,@stalls"

static void refuse_chip(const struct wm_catalog *catalog, struct wm_problem *problem)
{
    wm_fail(problem, WM_UNSUPPORTED_PLATFORM,
            "nvprof collects no metrics on GPUs newer than Volta, such as %s", catalog->chip.name);
}

static void judge_all(struct wm_catalog *catalog, const struct wm_catalog *nvprof,
                      struct wm_ruling *verdict)
{
    struct wm_problem *problem = &wm_verdict_add(verdict, "all", WM_MODE_KERNEL)->metric.problem;
    if (nvprof)
        wm_strings_intern(&verdict->for_tool, "all");
    else
        refuse_chip(catalog, problem);
    if (!catalog->host || !wm_list_works(catalog, NEAREST_TO_ALL))
        return;
    if (!nvprof)
        wm_offer_metric(problem, NEAREST_TO_ALL, "kernel", "warpmeter's broadest sets");
    wm_strings_intern(&verdict->for_warpmeter[WM_MODE_KERNEL], NEAREST_TO_ALL);
    wm_strings_add(&verdict->notes, "the nearest to all is " NEAREST_TO_ALL);
}

static void judge_on_new_chip(struct wm_catalog *catalog, const struct wm_item *item,
                              struct wm_ruling *verdict)
{
    struct wm_judged *judged = wm_verdict_resolve(verdict, catalog, item);
    struct wm_metric *metric = &judged->metric;
    wm_verdict_carry_best(verdict, catalog, judged);
    if (!metric->formula)
        return;
    refuse_chip(catalog, &metric->problem);
    wm_offer_proved(catalog, metric->expression, "with warpmeter", &metric->problem);
}

static void judge_by_table(struct wm_catalog *catalog, struct wm_catalog *nvprof,
                           const struct wm_item *item, struct wm_ruling *verdict)
{
    struct wm_judged *judged = wm_verdict_resolve(verdict, nvprof, item);
    struct wm_metric *metric = &judged->metric;
    enum wm_mode mode;
    const char *best = wm_best_request(judged, &mode);
    struct wm_metric usable = {0};
    struct wm_strings names = {0};
    if (best)
        wm_translate(nvprof, best, NULL, &usable, NULL);
    for (size_t i = 0; i < usable.counters.count; i++) {
        if (!wm_definition_find_nvprof(usable.counters.items[i]))
            continue;
        wm_strings_add(&names, usable.counters.items[i]);
        wm_strings_intern(&verdict->for_tool, usable.counters.items[i]);
    }
    wm_metric_clear(&usable);

    char *lower = wm_lower_case(item->text);
    if (metric->formula && (item->label || !wm_definition_find_nvprof(lower))) {
        bool arithmetic = item->label || strpbrk(lower, "+-*/()");
        wm_fail(&metric->problem, arithmetic ? WM_BAD_EXPRESSION : WM_UNKNOWN_METRIC,
                arithmetic ? "nvprof takes no arithmetic" : "nvprof does not know this name");
        char *list = wm_strings_join(&names, ",");
        if (*list)
            wm_offer_metric(&metric->problem, list, "kernel", "what nvprof can collect");
        free(list);
    }
    free(lower);
    wm_strings_clear(&names);
    if (!catalog->host)
        return;

    /* On Volta warpmeter works too, and has its own formula or its own nearest metric. */
    struct wm_ruling ours = {0};
    const struct wm_judged *own = wm_verdict_resolve(&ours, catalog, item);
    best = wm_best_request(own, &mode);
    if (best)
        wm_verdict_carry_over(verdict, catalog, best, false);
    if (own->metric.formula && !metric->problem.reason) {
        wm_metric_clear(metric);
        *metric = own->metric;
        ours.count = 0;
    }
    wm_verdict_clear(&ours);
}

/* nvprof's events differ by chip, and we have no table of them. */
static void accept_event(struct wm_catalog *catalog, const struct wm_item *item,
                         struct wm_ruling *verdict)
{
    wm_strings_add(&wm_verdict_add(verdict, item->typed, WM_MODE_KERNEL)->metric.notes,
                   "an event, which is not checked");
    wm_strings_intern(&verdict->events, item->text);
    if (catalog->host)
        wm_verdict_carry_over(verdict, catalog, item->text, false);
}

static void judge_lists(struct wm_catalog *catalog, struct wm_catalog *nvprof,
                        const struct wm_strings *lists, bool events, struct wm_ruling *verdict)
{
    struct wm_items items = {0};
    for (size_t i = 0; i < lists->count; i++)
        wm_split_for(catalog, lists->items[i], &items);
    for (size_t i = 0; i < items.count && !wm_verdict_is_full(verdict); i++) {
        const struct wm_item *item = &items.items[i];
        if (nvprof && events)
            accept_event(catalog, item, verdict);
        else if (strcmp(item->text, "all") == 0)
            judge_all(catalog, nvprof, verdict);
        else if (nvprof)
            judge_by_table(catalog, nvprof, item, verdict);
        else
            judge_on_new_chip(catalog, item, verdict);
    }
    wm_items_clear(&items);
}

void wm_judge_nvprof(struct wm_catalog *catalog, const struct wm_tool_line *line,
                     struct wm_ruling *verdict)
{
    bool supported = wm_chip_matches(&catalog->chip, "nvprof Volta");
    struct wm_catalog *nvprof = supported ? wm_catalog_of_nvprof(&catalog->chip) : NULL;
    verdict->other_tool = supported ? NULL : "ncu";
    judge_lists(catalog, nvprof, &line->metrics, false, verdict);
    judge_lists(catalog, nvprof, &line->events, true, verdict);
    if (!verdict->count && wm_strings_find(&line->options, "--analysis-metrics") >= 0) {
        judge_all(catalog, nvprof, verdict);
        wm_strings_clear(&verdict->for_tool);
    }
    wm_catalog_close(nvprof);
}
