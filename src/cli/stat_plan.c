#include "cli/stat_plan.h"

#include <stdlib.h>
#include <string.h>

#include "model/recording.h"

static void resolve(struct wm_catalog *catalog, const struct wm_strings *lists,
                    struct wm_request *request)
{
    wm_resolve(catalog, lists->count ? "duration" : "duration,@default", request);
    for (size_t i = 0; i < lists->count; i++)
        wm_resolve(catalog, lists->items[i], request);
}

static bool plan_counting(struct wm_catalog *catalog, struct wm_stat_plan *plan,
                          struct wm_problem *error)
{
    if (plan->request.counter_count > WM_MAX_COUNTERS)
        wm_fail(error, WM_BAD_USAGE, "these metrics need %zu counters, and a recording holds %d",
                plan->request.counter_count, WM_MAX_COUNTERS);
    else
        wm_plan_groups(catalog, &plan->request, &plan->groups);
    return !error->reason;
}

static bool needs_counters(const struct wm_metric *metric)
{
    if (metric->problem.reason)
        return metric->problem.reason == WM_NOT_COLLECTED;
    return metric->counters.count > 1 ||
           strcmp(metric->counters.items[0], WM_DURATION_COUNTER) != 0;
}

/* A metric that is wrong in itself keeps its own explanation. Duration is the first counter. */
static void plan_tracing(struct wm_stat_plan *plan)
{
    struct wm_request *request = &plan->request;
    for (struct wm_metric *metric = request->metrics;
         metric < request->metrics + request->metric_count; metric++) {
        if (!needs_counters(metric))
            continue;
        wm_problem_copy(&metric->problem, &plan->preflight.obstacle);
        wm_strings_clear(&metric->counters);
        free(metric->formula);
        metric->formula = NULL;
    }
    while (request->counter_count > 1) {
        struct wm_counter *counter = &request->counters[--request->counter_count];
        free(counter->name);
        free(counter->unit);
    }
    struct wm_group *group = WM_APPEND(plan->groups.groups, plan->groups.group_count);
    wm_strings_add(&group->counters, WM_DURATION_COUNTER);
    group->passes = 1;
}

/* Where CUPTI cannot even count the chip's time, that is an obstacle too, and the lists are
 * resolved against what a trace gives. */
static struct wm_catalog *open_and_resolve(const struct wm_strings *lists,
                                           struct wm_stat_plan *plan)
{
    struct wm_preflight *preflight = &plan->preflight;
    struct wm_problem refusal = {0};
    struct wm_catalog *catalog =
        *preflight->device.uuid
            ? wm_catalog_open(preflight->cupti, preflight->device.chip, WM_MODE_KERNEL, &refusal)
            : NULL;
    if (catalog) {
        resolve(catalog, lists, &plan->request);
        if (!plan->request.metrics[0].problem.reason)
            return catalog;
        wm_fail(&refusal, WM_NOT_SCHEDULABLE, "%s cannot configure the counters of %s",
                wm_cupti_path(preflight->cupti), preflight->device.chip);
        wm_request_clear(&plan->request);
        wm_catalog_close(catalog);
    }
    if (!preflight->obstacle.reason)
        wm_problem_copy(&preflight->obstacle, &refusal);
    wm_problem_clear(&refusal);
    catalog = wm_catalog_of_counters(
        NULL, WM_MODE_KERNEL, &(struct wm_counter){WM_DURATION_COUNTER, "s", 1e-9, WM_COMBINE_SUM},
        1);
    resolve(catalog, lists, &plan->request);
    return catalog;
}

bool wm_stat_plan(const struct wm_strings *lists, struct wm_stat_plan *plan,
                  struct wm_problem *error)
{
    *plan = (struct wm_stat_plan){0};
    struct wm_preflight *preflight = &plan->preflight;
    if (!wm_preflight(0, WM_MODE_KERNEL, preflight, error))
        return false;
    if (!preflight->can_trace) {
        wm_problem_copy(error, &preflight->obstacle);
        return false;
    }
    struct wm_catalog *catalog = open_and_resolve(lists, plan);
    if (preflight->obstacle.reason)
        plan_tracing(plan);
    else
        plan_counting(catalog, plan, error);
    wm_catalog_close(catalog);
    return !error->reason;
}

void wm_stat_plan_print(FILE *out, const struct wm_stat_plan *plan)
{
    const struct wm_problem *obstacle = &plan->preflight.obstacle;
    if (obstacle->reason)
        wm_problem_print(out, "warpmeter: only launches and durations will be measured", obstacle);
    for (size_t i = 0; i < plan->request.metric_count; i++) {
        const struct wm_metric *metric = &plan->request.metrics[i];
        char *subject = wm_format("warpmeter: %s will be missing", metric->request);
        if (metric->problem.reason &&
            (!obstacle->reason || strcmp(metric->problem.message, obstacle->message) != 0))
            wm_problem_print(out, subject, &metric->problem);
        free(subject);
    }
}

void wm_stat_plan_clear(struct wm_stat_plan *plan)
{
    wm_preflight_clear(&plan->preflight);
    wm_plan_clear(&plan->groups);
    wm_request_clear(&plan->request);
}
