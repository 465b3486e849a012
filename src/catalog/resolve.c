#include "catalog/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/expand.h"
#include "catalog/explain.h"
#include "catalog/translate.h"

/* Sampling has one pass, and a few counters exclude each other. Those that come first stay. */
static bool fits_with_others(struct wm_catalog *catalog, const struct wm_request *request,
                             const struct wm_metric *metric)
{
    struct wm_strings names = {0};
    wm_request_counter_names(request, &names);
    wm_strings_intern_all(&names, &metric->counters);
    bool fits = wm_catalog_fits(catalog, &names);
    wm_strings_clear(&names);
    return fits;
}

static void add_counters(struct wm_catalog *catalog, struct wm_request *request,
                         const struct wm_metric *metric)
{
    for (size_t i = 0; i < metric->counters.count; i++) {
        const struct wm_counter *counter = wm_catalog_counter(catalog, metric->counters.items[i]);
        if (wm_request_find_counter(request, counter->name) < 0)
            *WM_APPEND(request->counters, request->counter_count) =
                (struct wm_counter){wm_strdup(counter->name), wm_strdup(counter->unit),
                                    counter->scale, counter->combine};
    }
}

static void resolve_metric(struct wm_catalog *catalog, struct wm_request *request, bool all_fit,
                           struct wm_metric *metric)
{
    struct wm_strings refused = {0};
    if (!wm_translate(catalog, metric->expression, request, metric, &refused)) {
        if (refused.count)
            wm_explain(catalog, request, &refused, metric);
    } else if (!wm_complete_metric(catalog, metric)) {
        wm_metric_withdraw(metric);
    } else if (all_fit || fits_with_others(catalog, request, metric)) {
        add_counters(catalog, request, metric);
    } else {
        wm_explain_crowding(catalog, metric);
        wm_metric_withdraw(metric);
    }
    wm_strings_clear(&refused);
}

static const struct wm_metric *find_request(const struct wm_request *request, const char *text)
{
    for (size_t i = 0; i < request->metric_count; i++)
        if (strcmp(request->metrics[i].request, text) == 0)
            return &request->metrics[i];
    return NULL;
}

/* Results are keyed by request, so the second use of a name goes by its whole text. */
static void refuse_reused_name(struct wm_metric *metric, const struct wm_metric *first)
{
    wm_fail(&metric->problem, WM_BAD_EXPRESSION, "the name %s already stands for %s",
            first->request, first->expression);
    free(metric->request);
    metric->request = wm_format("%s=%s", first->request, metric->expression);
    metric->named = false;
}

void wm_resolve(struct wm_catalog *catalog, const char *list, struct wm_request *request)
{
    struct wm_request wanted = {0};
    wm_expand(catalog, list, &wanted);
    bool all_fit = !catalog->host || wm_all_fit(catalog, request, &wanted);
    for (size_t i = 0; i < wanted.metric_count; i++) {
        struct wm_metric *metric = &wanted.metrics[i];
        const struct wm_metric *same = find_request(request, metric->request);
        if (same && strcmp(same->expression, metric->expression) != 0) {
            refuse_reused_name(metric, same);
            same = find_request(request, metric->request);
        }
        if (same) {
            wm_strings_intern_all(&request->metrics[same - request->metrics].notes, &metric->notes);
            continue;
        }
        if (!metric->problem.reason && !wm_explain_pointer(catalog, metric))
            resolve_metric(catalog, request, all_fit, metric);
        *WM_APPEND(request->metrics, request->metric_count) = *metric;
        *metric = (struct wm_metric){0};
    }
    wm_request_clear(&wanted);
}
