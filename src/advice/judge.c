#include "advice/judge.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/soc.h"
#include "catalog/translate.h"
#include "model/name.h"

struct wm_judged *wm_verdict_add(struct wm_ruling *verdict, const char *request, enum wm_mode mode)
{
    struct wm_judged *judged = WM_APPEND(verdict->items, verdict->count);
    judged->mode = mode;
    judged->metric.request = wm_strdup(request);
    judged->metric.expression = wm_strdup(request);
    judged->metric.unit = wm_strdup("");
    return judged;
}

bool wm_verdict_is_full(struct wm_ruling *verdict)
{
    if (verdict->count == WM_MAX_METRICS)
        wm_fail(&wm_verdict_add(verdict, "...", WM_MODE_KERNEL)->metric.problem, WM_BAD_EXPRESSION,
                "the command line has more than the limit of %d metrics", WM_MAX_METRICS);
    return verdict->count > WM_MAX_METRICS;
}

struct wm_judged *wm_verdict_resolve(struct wm_ruling *verdict, struct wm_catalog *catalog,
                                     const struct wm_item *item)
{
    struct wm_judged *judged = wm_verdict_add(verdict, item->typed, catalog->mode);
    struct wm_metric *metric = &judged->metric;
    if (*item->text == '@') {
        wm_fail(&metric->problem, WM_UNKNOWN_METRIC, "only warpmeter knows sets that start with @");
        return judged;
    }
    struct wm_request request = {0};
    wm_resolve(catalog, item->text, &request);
    wm_metric_clear(metric);
    *metric = request.metrics[0];
    request.metrics[0] = (struct wm_metric){0};
    wm_request_clear(&request);
    free(metric->request);
    metric->request = wm_strdup(item->typed);
    for (size_t i = 0; i < item->notes.count; i++)
        wm_strings_intern(&metric->notes, item->notes.items[i]);
    return judged;
}

const char *wm_best_request(const struct wm_judged *judged, enum wm_mode *mode)
{
    const struct wm_metric *metric = &judged->metric;
    *mode = judged->mode;
    if (metric->formula)
        return metric->expression;
    for (size_t i = 0; i < metric->problem.alternative_count; i++) {
        const struct wm_alternative *each = &metric->problem.alternatives[i];
        if (!each->metric)
            continue;
        *mode = strcmp(each->mode, "sample") == 0 ? WM_MODE_SAMPLE : WM_MODE_KERNEL;
        return each->metric;
    }
    return NULL;
}

void wm_verdict_carry_over(struct wm_ruling *verdict, struct wm_catalog *catalog,
                           const char *request, bool to_ncu)
{
    struct wm_metric metric = {0};
    if (wm_translate(catalog, request, NULL, &metric, NULL)) {
        char *lower = wm_lower_case(wm_name_without_prefix(request));
        const char *spelling = wm_is_nvidia_name(request) ? metric.formula : lower;
        wm_strings_intern(&verdict->for_warpmeter[catalog->mode], spelling);
        free(lower);
    }
    /* ncu cannot sample the SoC, so it gets the nearest that it can count per kernel. */
    if (to_ncu && wm_soc_samples_any(catalog, &metric.counters)) {
        catalog = wm_catalog_other_mode(catalog);
        wm_metric_clear(&metric);
        wm_translate(catalog, request, NULL, &metric, NULL);
    }
    for (size_t i = 0; to_ncu && i < metric.counters.count; i++) {
        char *name = wm_format("%s%s", catalog->mode == WM_MODE_SAMPLE ? WM_SAMPLING_PREFIX : "",
                               metric.counters.items[i]);
        wm_strings_intern(&verdict->for_tool, name);
        free(name);
    }
    wm_metric_clear(&metric);
}

void wm_verdict_carry_best(struct wm_ruling *verdict, struct wm_catalog *catalog,
                           const struct wm_judged *judged)
{
    enum wm_mode mode;
    const char *best = wm_best_request(judged, &mode);
    if (best)
        wm_verdict_carry_over(verdict, wm_catalog_relative(catalog, catalog->chip.name, mode), best,
                              true);
}

void wm_verdict_clear(struct wm_ruling *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        wm_metric_clear(&verdict->items[i].metric);
    free(verdict->items);
    wm_strings_clear(&verdict->notes);
    wm_strings_clear(&verdict->for_tool);
    wm_strings_clear(&verdict->events);
    wm_strings_clear(&verdict->added_options);
    wm_strings_clear(&verdict->dropped_options);
    wm_strings_clear(&verdict->for_warpmeter[WM_MODE_KERNEL]);
    wm_strings_clear(&verdict->for_warpmeter[WM_MODE_SAMPLE]);
    free(verdict->corrected_command);
    free(verdict->warpmeter_command);
    *verdict = (struct wm_ruling){0};
}
