#include "collect/chips.h"

#include <stdlib.h>
#include <string.h>

#include "model/count.h"
#include "model/definition.h"

static const struct wm_metric *find_metric(const struct wm_request *request, const char *name)
{
    for (size_t i = 0; i < request->metric_count; i++)
        if (strcmp(request->metrics[i].request, name) == 0)
            return &request->metrics[i];
    return NULL;
}

/* A portable name stays the counter's, so that verdicts still find it. */
static size_t compute(struct wm_request *joined, struct wm_metric *metric)
{
    struct wm_column column;
    wm_column_bind(&column, metric, joined);
    enum wm_combine combine =
        wm_column_is_count(&column, joined) ? WM_COMBINE_SUM : WM_COMBINE_MEAN;
    wm_column_clear(&column);
    wm_metric_withdraw(metric);
    metric->formula = !metric->named && wm_definition_find(metric->request)
                          ? wm_strdup(metric->request)
                          : wm_format("computed_%zu", joined->metric_count);
    wm_strings_add(&metric->counters, metric->formula);
    return wm_request_intern_counter(
        joined, &(struct wm_counter){metric->formula, metric->unit, 1, combine});
}

static void note_lack(struct wm_chip_plan *plan, const char *name, const struct wm_metric *own)
{
    if (plan->lack.reason)
        return;
    if (own)
        wm_problem_copy(&plan->lack, &own->problem);
    else
        wm_fail(&plan->lack, WM_NOT_ON_CHIP, "its sets do not hold it");
    char *message = plan->lack.message;
    plan->lack.message = wm_format("%s is missing on %s: %s", name, plan->chip, message);
    free(message);
}

static void join_metric(struct wm_chip_plans *plans, const struct wm_request *requests,
                        const struct wm_metric *first, struct wm_request *joined)
{
    const struct wm_metric *best = first;
    bool differs = false, proxy = false;
    for (size_t i = 0; i < plans->count; i++) {
        const struct wm_metric *own = find_metric(&requests[i], first->request);
        if (!own || own->problem.reason)
            continue;
        best = best->problem.reason ? own : best;
        differs |= strcmp(best->formula, own->formula) != 0;
        proxy |= own->proxy;
    }
    struct wm_metric *metric = WM_APPEND(joined->metrics, joined->metric_count);
    wm_metric_copy(metric, best);
    metric->proxy = proxy;
    size_t counter = differs ? compute(joined, metric) : 0;
    for (size_t i = 0; !best->problem.reason && i < plans->count; i++) {
        struct wm_chip_plan *plan = &plans->items[i];
        const struct wm_metric *own = find_metric(&requests[i], first->request);
        if (!own || own->problem.reason)
            note_lack(plan, first->request, own);
        else if (differs)
            *WM_APPEND(plan->computed, plan->computed_count) =
                (struct wm_computed){counter, wm_strdup(own->formula)};
    }
}

void wm_chip_plans_join(struct wm_chip_plans *plans, struct wm_request *requests,
                        struct wm_request *joined)
{
    for (const struct wm_request *request = requests; request < requests + plans->count; request++)
        for (size_t i = 0; i < request->counter_count; i++)
            wm_request_intern_counter(joined, &request->counters[i]);
    for (const struct wm_request *request = requests; request < requests + plans->count; request++)
        for (size_t i = 0; i < request->metric_count; i++)
            if (!find_metric(joined, request->metrics[i].request))
                join_metric(plans, requests, &request->metrics[i], joined);
    for (size_t i = 0; i < plans->count; i++)
        wm_request_clear(&requests[i]);
}

void wm_chip_plans_clear(struct wm_chip_plans *plans)
{
    for (size_t i = 0; i < plans->count; i++) {
        struct wm_chip_plan *plan = &plans->items[i];
        wm_plan_clear(&plan->groups);
        wm_strings_clear(&plan->counters);
        wm_strings_clear(&plan->clocks);
        for (size_t j = 0; j < plan->computed_count; j++)
            free(plan->computed[j].formula);
        free(plan->computed);
        wm_problem_clear(&plan->lack);
    }
    free(plans->items);
    free(plans->devices);
}

size_t wm_plan_passes(const struct wm_plan *plan)
{
    size_t passes = 0;
    for (size_t i = 0; i < plan->group_count; i++)
        passes += plan->groups[i].passes;
    return passes;
}
