#include "cli/stat_method.h"

#include <stdlib.h>
#include <string.h>

#include "model/column.h"
#include "nvidia/host.h"
#include "platform/preflight.h"

static bool resolve(const struct wm_preflight *preflight, enum wm_mode mode,
                    const struct wm_strings *lists, struct wm_request *request,
                    struct wm_problem *error)
{
    struct wm_catalog *catalog =
        wm_catalog_open(preflight->cupti, preflight->device.chip, mode, error);
    if (!catalog)
        return false;
    if (!lists->count)
        wm_resolve(catalog, "@default", request);
    for (size_t i = 0; i < lists->count; i++)
        wm_resolve(catalog, lists->items[i], request);
    wm_catalog_close(catalog);
    return true;
}

/* Only what adds up over time can be solved for with an honest interval. */
static bool adds_up(const struct wm_request *request, const struct wm_metric *metric)
{
    for (size_t i = 0; i < metric->counters.count; i++) {
        const char *name = metric->counters.items[i];
        const struct wm_counter *counter =
            &request->counters[wm_request_find_counter(request, name)];
        if (wm_nature_of(counter) == WM_NATURE_RATIO ||
            (!strstr(name, "cycles_elapsed") && (strstr(name, ".min") || strstr(name, ".max"))))
            return false;
    }
    return true;
}

static bool has_metric(const struct wm_request *request, const char *name)
{
    for (size_t i = 0; i < request->metric_count; i++)
        if (strcmp(request->metrics[i].request, name) == 0)
            return !request->metrics[i].problem.reason;
    return false;
}

static char *why_request_counts(const struct wm_preflight *preflight,
                                const struct wm_strings *lists, const struct wm_request *sampled)
{
    struct wm_request counted = {0};
    struct wm_problem ignored = {0};
    bool is_resolved = false;
    char *why = NULL;
    for (size_t i = 0; !why && i < sampled->metric_count; i++) {
        const struct wm_metric *metric = &sampled->metrics[i];
        if (!metric->problem.reason && (!lists->count || adds_up(sampled, metric)))
            continue;
        is_resolved = is_resolved || resolve(preflight, WM_MODE_KERNEL, lists, &counted, &ignored);
        if (!has_metric(&counted, metric->request))
            continue;
        if (metric->problem.reason == WM_NOT_SCHEDULABLE)
            why = wm_format("%s does not fit the one pass that sampling has", metric->request);
        else if (metric->problem.reason)
            why = wm_format("%s cannot be sampled", metric->request);
        else
            why = wm_format("%s does not add up over samples", metric->request);
    }
    wm_problem_clear(&ignored);
    wm_request_clear(&counted);
    return why;
}

static bool can_count(void)
{
    struct wm_problem ignored = {0};
    struct wm_preflight preflight;
    bool found = wm_preflight(0, WM_MODE_KERNEL, &preflight, &ignored);
    bool can = found && !preflight.obstacle.reason;
    if (found)
        wm_preflight_clear(&preflight);
    wm_problem_clear(&ignored);
    return can;
}

char *wm_why_count(const struct wm_strings *lists)
{
    struct wm_problem problem = {0};
    struct wm_preflight preflight;
    if (!wm_preflight(0, WM_MODE_SAMPLE, &preflight, &problem)) {
        wm_problem_clear(&problem);
        return NULL;
    }
    struct wm_request sampled = {0};
    char *why;
    if (!preflight.obstacle.reason && wm_host_can_sample(preflight.cupti, &problem) &&
        resolve(&preflight, WM_MODE_SAMPLE, lists, &sampled, &problem))
        why = why_request_counts(&preflight, lists, &sampled);
    else
        why = wm_format("this GPU cannot be sampled: %s",
                        problem.reason ? problem.message : preflight.obstacle.message);
    if (why && !can_count()) {
        free(why);
        why = NULL;
    }
    wm_request_clear(&sampled);
    wm_problem_clear(&problem);
    wm_preflight_clear(&preflight);
    return why;
}
