#include "catalog/catalog.h"

#include <stdlib.h>
#include <string.h>

static size_t passes_with(struct wm_catalog *catalog, const struct wm_strings *counters,
                          const struct wm_strings *more)
{
    struct wm_strings both = {0};
    wm_strings_intern_all(&both, counters);
    wm_strings_intern_all(&both, more);
    size_t passes = wm_catalog_passes(catalog, &both);
    wm_strings_clear(&both);
    return passes;
}

/* Puts counters that fit one pass in the first group that has room for them all. */
static void place(struct wm_catalog *catalog, struct wm_plan *plan,
                  const struct wm_strings *counters)
{
    size_t at = 0;
    while (at < plan->group_count &&
           passes_with(catalog, &plan->groups[at].counters, counters) != 1)
        at++;
    if (at == plan->group_count)
        WM_APPEND(plan->groups, plan->group_count)->passes = 1;
    wm_strings_intern_all(&plan->groups[at].counters, counters);
}

/* A metric's counters stay together where they can, so that a ratio sees the same launches. */
static void place_metric(struct wm_catalog *catalog, const struct wm_strings *counters,
                         struct wm_strings *placed, struct wm_plan *plan,
                         struct wm_strings *replayed)
{
    struct wm_strings fresh = {0};
    for (size_t i = 0; i < counters->count; i++)
        if (wm_strings_find(placed, counters->items[i]) < 0)
            wm_strings_add(&fresh, counters->items[i]);
    wm_strings_intern_all(placed, &fresh);
    if (fresh.count && wm_catalog_passes(catalog, &fresh) == 1) {
        place(catalog, plan, &fresh);
    } else {
        for (size_t i = 0; i < fresh.count; i++) {
            if (wm_catalog_passes_alone(catalog, fresh.items[i]) == 1)
                place(catalog, plan, &(struct wm_strings){&fresh.items[i], 1});
            else
                wm_strings_add(replayed, fresh.items[i]);
        }
    }
    wm_strings_clear(&fresh);
}

static void split(struct wm_catalog *catalog, const struct wm_request *request, bool timed,
                  struct wm_plan *plan)
{
    char *duration_name = WM_DURATION_COUNTER;
    const struct wm_strings duration = {&duration_name, timed ? 1 : 0};
    struct wm_strings placed = {0}, replayed = {0};
    place_metric(catalog, &duration, &placed, plan, &replayed);
    for (size_t i = 0; i < request->metric_count; i++)
        place_metric(catalog, &request->metrics[i].counters, &placed, plan, &replayed);
    if (replayed.count)
        *WM_APPEND(plan->groups, plan->group_count) =
            (struct wm_group){replayed, wm_catalog_passes(catalog, &replayed)};
    for (size_t i = 1; timed && i < plan->group_count; i++) {
        struct wm_group *group = &plan->groups[i];
        if (passes_with(catalog, &group->counters, &duration) == group->passes)
            wm_strings_intern_all(&group->counters, &duration);
    }
    wm_strings_clear(&placed);
}

void wm_plan_groups(struct wm_catalog *catalog, const struct wm_request *request,
                    struct wm_plan *plan)
{
    *plan = (struct wm_plan){0};
    struct wm_strings all = {0};
    wm_request_counter_names(request, &all);
    if (wm_catalog_passes(catalog, &all) == 1) {
        *WM_APPEND(plan->groups, plan->group_count) = (struct wm_group){all, 1};
        return;
    }
    split(catalog, request, wm_strings_find(&all, WM_DURATION_COUNTER) >= 0, plan);
    plan->apart = wm_catalog_keeps_apart(catalog, &all);
    wm_strings_clear(&all);
}

void wm_plan_clear(struct wm_plan *plan)
{
    for (size_t i = 0; i < plan->group_count; i++)
        wm_strings_clear(&plan->groups[i].counters);
    free(plan->groups);
    *plan = (struct wm_plan){0};
}

static size_t passes_of_first(struct wm_catalog *catalog, const struct wm_request *request,
                              size_t count)
{
    struct wm_strings counters = {0};
    for (size_t i = 0; i < count; i++)
        wm_strings_intern_all(&counters, &request->metrics[i].counters);
    size_t passes = wm_catalog_passes(catalog, &counters);
    wm_strings_clear(&counters);
    return passes;
}

/* Bisects, so that a run of metrics that adds nothing costs no configuration. The first pass is
 * nobody's fault, so `before` starts at 1. */
static void find_added(struct wm_catalog *catalog, const struct wm_request *request, size_t first,
                       size_t end, size_t before, size_t after, size_t *added)
{
    if (after <= before)
        return;
    if (end - first == 1) {
        added[first] = after - before;
        return;
    }
    size_t middle = first + (end - first) / 2;
    size_t passes = passes_of_first(catalog, request, middle);
    passes = passes < before ? before : passes > after ? after : passes;
    find_added(catalog, request, first, middle, before, passes, added);
    find_added(catalog, request, middle, end, passes, after, added);
}

size_t wm_count_passes(struct wm_catalog *catalog, const struct wm_request *request, size_t *added)
{
    memset(added, 0, request->metric_count * sizeof(*added));
    size_t passes = passes_of_first(catalog, request, request->metric_count);
    find_added(catalog, request, 0, request->metric_count, 1, passes, added);
    return passes;
}
