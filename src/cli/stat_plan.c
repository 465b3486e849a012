#include "cli/stat_plan.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"
#include "model/recording.h"

static void resolve(struct wm_catalog *catalog, const struct wm_strings *lists,
                    struct wm_request *request)
{
    wm_resolve(catalog, lists->count ? "duration" : "duration,@default", request);
    for (size_t i = 0; i < lists->count; i++)
        wm_resolve(catalog, lists->items[i], request);
}

static bool keeps_passes(struct wm_catalog *catalog, const struct wm_group *group,
                         const struct wm_strings *clocks)
{
    struct wm_strings both = {0};
    wm_strings_intern_all(&both, &group->counters);
    wm_strings_intern_all(&both, clocks);
    bool keeps = wm_catalog_passes(catalog, &both) == group->passes;
    wm_strings_clear(&both);
    return keeps;
}

static bool is_timed(const struct wm_group *group)
{
    return wm_strings_find(&group->counters, WM_DURATION_COUNTER) >= 0;
}

/* With these two, the duration leaves out other processes' turns, and their difference shows that
 * there were some. It would change its meaning between groups, so all get them or none. */
static void add_clocks(struct wm_catalog *catalog, struct wm_request *request,
                       struct wm_chip_plan *plan)
{
    char *names[] = {WM_OWN_TIME_COUNTER, WM_WALL_TIME_COUNTER};
    const struct wm_strings clocks = {names, WM_COUNT_OF(names)};
    struct wm_group *groups = plan->groups.groups;
    if (!wm_catalog_counter(catalog, names[0]) || !wm_catalog_counter(catalog, names[1]))
        return;
    for (size_t i = 0; i < plan->groups.group_count; i++)
        if (is_timed(&groups[i]) && !keeps_passes(catalog, &groups[i], &clocks))
            return;
    for (size_t i = 0; i < plan->groups.group_count; i++)
        if (is_timed(&groups[i]))
            wm_strings_intern_all(&groups[i].counters, &clocks);
    wm_strings_intern_all(&plan->clocks, &clocks);
    for (size_t i = 0; i < clocks.count; i++)
        wm_request_intern_counter(request, wm_catalog_counter(catalog, names[i]));
}

static bool needs_counters(const struct wm_metric *metric)
{
    if (metric->problem.reason)
        return metric->problem.reason == WM_NOT_COLLECTED;
    return metric->counters.count > 1 ||
           strcmp(metric->counters.items[0], WM_DURATION_COUNTER) != 0;
}

/* A metric that is wrong in itself keeps its own explanation. Duration is the first counter. */
static void plan_tracing(const struct wm_problem *obstacle, struct wm_request *request)
{
    for (struct wm_metric *metric = request->metrics;
         metric < request->metrics + request->metric_count; metric++) {
        if (!needs_counters(metric))
            continue;
        wm_problem_copy(&metric->problem, obstacle);
        wm_metric_withdraw(metric);
    }
    while (request->counter_count > 1) {
        struct wm_counter *counter = &request->counters[--request->counter_count];
        free(counter->name);
        free(counter->unit);
    }
}

/* Where CUPTI cannot even count the chip's time, that is an obstacle too, and the lists are
 * resolved against what a trace gives. */
static struct wm_catalog *open_and_resolve(const struct wm_strings *lists,
                                           struct wm_preflight *preflight,
                                           struct wm_request *request)
{
    struct wm_problem refusal = {0};
    struct wm_catalog *catalog =
        *preflight->device.uuid
            ? wm_catalog_open(preflight->cupti, preflight->device.chip, WM_MODE_KERNEL, &refusal)
            : NULL;
    if (catalog) {
        resolve(catalog, lists, request);
        if (!request->metrics[0].problem.reason)
            return catalog;
        wm_fail(&refusal, WM_NOT_SCHEDULABLE, "%s cannot configure the counters of %s",
                wm_cupti_path(preflight->cupti), preflight->device.chip);
        wm_request_clear(request);
        wm_catalog_close(catalog);
    }
    if (!preflight->obstacle.reason)
        wm_problem_copy(&preflight->obstacle, &refusal);
    wm_problem_clear(&refusal);
    catalog = wm_catalog_of_counters(
        NULL, WM_MODE_KERNEL, &(struct wm_counter){WM_DURATION_COUNTER, "s", 1e-9, WM_COMBINE_SUM},
        1);
    resolve(catalog, lists, request);
    return catalog;
}

/* A kind of GPU while it is being planned. */
struct kind {
    struct wm_preflight preflight;
    struct wm_request request;
    struct wm_chip_plan plan;
};

static void plan_kind(const struct wm_strings *lists, struct kind *kind)
{
    struct wm_catalog *catalog = open_and_resolve(lists, &kind->preflight, &kind->request);
    struct wm_chip_plan *plan = &kind->plan;
    memcpy(plan->chip, kind->preflight.device.chip, sizeof(plan->chip));
    wm_strings_add(&plan->clocks, WM_DURATION_COUNTER);
    if (kind->preflight.obstacle.reason) {
        plan_tracing(&kind->preflight.obstacle, &kind->request);
    } else if (kind->request.counter_count <= WM_MAX_COUNTERS) {
        wm_plan_groups(catalog, &kind->request, &plan->groups);
        add_clocks(catalog, &kind->request, plan);
    }
    wm_request_counter_names(&kind->request, &plan->counters);
    wm_catalog_close(catalog);
}

/* A GPU that cannot be described is left to the program, whose failure to count there is explained.
 */
static void add_other_kinds(struct kind **kinds, size_t *count, struct wm_chip_plans *plans)
{
    struct wm_problem ignored = {0};
    const struct wm_preflight first = (*kinds)->preflight;
    *WM_APPEND(plans->devices, plans->device_count) = first.device;
    for (int gpu = 1, gpus = *first.device.uuid ? wm_device_count(&ignored) : 0; gpu < gpus;
         gpu++) {
        struct wm_device *device = WM_APPEND(plans->devices, plans->device_count);
        wm_device_describe(first.cupti, gpu, device, &ignored);
        wm_name_chip(device);
        bool is_new = *device->chip;
        for (size_t i = 0; i < *count; i++)
            is_new &= strcmp((*kinds)[i].preflight.device.chip, device->chip) != 0;
        struct wm_preflight preflight;
        if (is_new && wm_preflight(gpu, WM_MODE_KERNEL, &preflight, &ignored))
            WM_APPEND(*kinds, *count)->preflight = preflight;
    }
    wm_problem_clear(&ignored);
}

/* Takes what the kinds hold. */
static void join_kinds(struct kind *kinds, size_t count, struct wm_stat_plan *plan)
{
    size_t lead = 0;
    while (lead < count && kinds[lead].preflight.obstacle.reason)
        lead++;
    struct wm_request *requests = wm_alloc(count, sizeof(*requests));
    for (size_t i = 0; i < count; i++) {
        struct kind *kind = &kinds[(lead + i) % count];
        requests[i] = kind->request;
        *WM_APPEND(plan->chips.items, plan->chips.count) = kind->plan;
        if (i == 0)
            plan->preflight = kind->preflight;
        else
            wm_preflight_clear(&kind->preflight);
    }
    wm_chip_plans_join(&plan->chips, requests, &plan->request);
    free(requests);
}

bool wm_stat_plan(const struct wm_strings *lists, struct wm_stat_plan *plan,
                  struct wm_problem *error)
{
    *plan = (struct wm_stat_plan){0};
    if (!wm_preflight(0, WM_MODE_KERNEL, &plan->preflight, error))
        return false;
    if (!plan->preflight.can_trace) {
        wm_problem_copy(error, &plan->preflight.obstacle);
        return false;
    }
    struct kind *kinds = NULL;
    size_t count = 0;
    WM_APPEND(kinds, count)->preflight = plan->preflight;
    add_other_kinds(&kinds, &count, &plan->chips);
    for (size_t i = 0; i < count; i++)
        plan_kind(lists, &kinds[i]);
    join_kinds(kinds, count, plan);
    free(kinds);
    return plan->request.counter_count <= WM_MAX_COUNTERS ||
           wm_fail(error, WM_BAD_USAGE, "these metrics need %zu counters, and a recording holds %d",
                   plan->request.counter_count, WM_MAX_COUNTERS);
}

void wm_stat_plan_print(FILE *out, const struct wm_stat_plan *plan)
{
    const struct wm_problem *obstacle = &plan->preflight.obstacle;
    if (obstacle->reason)
        wm_problem_print(out, "warpmeter: only launches and durations will be measured", obstacle);
    for (size_t i = 0; i < plan->request.metric_count; i++) {
        const struct wm_metric *metric = &plan->request.metrics[i];
        char *subject = wm_format("warpmeter: %s will be missing", metric->request);
        if (metric->problem.reason && metric->problem.reason != obstacle->reason)
            wm_problem_print(out, subject, &metric->problem);
        free(subject);
    }
    for (size_t i = 0; i < plan->chips.count; i++)
        if (plan->chips.items[i].lack.reason)
            wm_problem_print(out, "warpmeter: not every GPU has every metric",
                             &plan->chips.items[i].lack);
}

void wm_stat_plan_clear(struct wm_stat_plan *plan)
{
    wm_preflight_clear(&plan->preflight);
    wm_chip_plans_clear(&plan->chips);
    wm_request_clear(&plan->request);
}
