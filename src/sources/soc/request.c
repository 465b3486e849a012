#include "sources/soc/request.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "catalog/hint.h"
#include "catalog/soc.h"
#include "catalog/translate.h"
#include "model/formula.h"
#include "model/name.h"

struct sorter {
    const struct wm_meter *meter;
    struct wm_catalog *catalog;
    /* The metrics taken so far. */
    struct wm_request *request;
};

/* WM_SOC_COUNTERS where it is none of them. */
static enum wm_soc_counter counter_named(const char *name)
{
    enum wm_soc_counter counter = 0;
    while (counter < WM_SOC_COUNTERS && strcasecmp(wm_soc_counters[counter].name, name) != 0)
        counter++;
    return counter;
}

static struct wm_catalog *open_catalog(const struct wm_meter *meter)
{
    struct wm_counter counters[WM_SOC_COUNTERS + 1] = {
        {WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM}};
    memcpy(counters + 1, wm_soc_counters, sizeof(wm_soc_counters));
    return wm_catalog_of_counters(meter->board.chip, WM_MODE_SAMPLE, counters,
                                  WM_COUNT_OF(counters));
}

static bool is_taken_label(const struct sorter *sorter, const char *name)
{
    for (size_t i = 0; i < sorter->request->metric_count; i++)
        if (sorter->request->metrics[i].named &&
            strcmp(sorter->request->metrics[i].request, name) == 0)
            return true;
    return false;
}

/* Whether the SoC gives this name, or knows better than the GPU why nothing does. */
static bool is_soc_name(const struct sorter *sorter, const char *typed, bool *explained)
{
    char *name = wm_lower_case(wm_name_without_prefix(typed));
    enum wm_soc_counter counter = counter_named(name);
    struct wm_hint hint;
    bool ours = is_taken_label(sorter, typed);
    if (!sorter->meter->is_board)
        ours |= counter >= WM_SOC_FIRST_PMU && counter < WM_SOC_COUNTERS;
    else if (wm_translates(sorter->catalog, name))
        ours |= strcmp(name, "duration") != 0 && strcmp(name, WM_DURATION_COUNTER) != 0;
    else if (wm_hint_find(sorter->catalog, name, &hint) && hint.offers_soc_commands)
        ours = *explained = true;
    free(name);
    return ours;
}

/* With no CUDA at all, a typo must still get its nearest name. */
static bool is_typo(const struct sorter *sorter, const struct wm_problem *problem)
{
    return sorter->meter->is_board &&
           (problem->reason == WM_UNKNOWN_METRIC || problem->reason == WM_BAD_SUFFIX) &&
           problem->alternative_count && problem->alternatives[0].metric &&
           counter_named(problem->alternatives[0].metric) < WM_SOC_COUNTERS;
}

static bool is_soc_metric(const struct sorter *sorter, struct wm_metric *metric)
{
    struct wm_problem ignored = {0};
    struct wm_formula *formula = wm_formula_parse(metric->expression, &ignored);
    wm_problem_clear(&ignored);
    if (!formula)
        return sorter->meter->is_board;
    const struct wm_strings *names = wm_formula_inputs(formula);
    bool ours = false, explained = false;
    for (size_t i = 0; i < names->count; i++)
        ours |= is_soc_name(sorter, names->items[i], &explained);
    wm_formula_free(formula);
    /* The catalog holds only the SoC's counters, so what it lacks is the GPU's. */
    if (ours && !explained && metric->problem.reason == WM_NOT_COLLECTED)
        wm_soc_refuse_mixture(&metric->problem);
    return ours || is_typo(sorter, &metric->problem);
}

static void hold_to_meter(const struct wm_meter *meter, struct wm_metric *metric)
{
    for (size_t i = 0; i < metric->counters.count && !metric->problem.reason; i++) {
        enum wm_soc_counter counter = counter_named(metric->counters.items[i]);
        if (counter == WM_SOC_COUNTERS)
            continue;
        wm_problem_copy(&metric->problem, &meter->problems[counter]);
        if (!metric->problem.reason)
            wm_meter_notes(meter, counter, &metric->notes);
    }
    if (metric->problem.reason)
        wm_metric_withdraw(metric);
}

/* A board's two main metrics are always there, if only to say why they cannot be had. */
static void resolve_default(const struct sorter *sorter, struct wm_request *all)
{
    const struct wm_meter *meter = sorter->meter;
    for (size_t i = 0; i < WM_SOC_COUNTERS; i++)
        if (i <= WM_SOC_EMC_UTILIZATION ? meter->is_board
                                        : i != WM_SOC_EMC_CLOCK && !meter->problems[i].reason)
            wm_resolve(sorter->catalog, wm_soc_counters[i].name, all);
}

void wm_soc_request(const struct wm_meter *meter, const struct wm_strings *lists,
                    struct wm_request *request, struct wm_strings *rest)
{
    struct sorter sorter = {meter, open_catalog(meter), request};
    struct wm_request all = {0};
    if (!lists || !lists->count)
        resolve_default(&sorter, &all);
    for (size_t i = 0; lists && i < lists->count; i++)
        wm_resolve(sorter.catalog, lists->items[i], &all);
    /* An unknown board gives percentages in place of bytes. */
    const char *bandwidth = wm_soc_counters[WM_SOC_DRAM_BANDWIDTH].name;
    if (wm_request_find_counter(&all, bandwidth) >= 0 &&
        meter->problems[WM_SOC_DRAM_BANDWIDTH].reason &&
        !meter->problems[WM_SOC_EMC_UTILIZATION].reason)
        wm_resolve(sorter.catalog, wm_soc_counters[WM_SOC_EMC_UTILIZATION].name, &all);

    for (size_t i = 0; i < all.metric_count; i++) {
        struct wm_metric *metric = &all.metrics[i];
        if (is_soc_metric(&sorter, metric)) {
            hold_to_meter(meter, metric);
            *WM_APPEND(request->metrics, request->metric_count) = *metric;
            *metric = (struct wm_metric){0};
        } else if (metric->named) {
            wm_strings_take(rest, wm_format("%s=%s", metric->request, metric->expression));
        } else {
            wm_strings_add(rest, metric->request);
        }
    }
    for (size_t i = 0; i < WM_SOC_COUNTERS; i++) {
        const struct wm_counter *counter = &wm_soc_counters[i];
        if (!meter->problems[i].reason)
            *WM_APPEND(request->counters, request->counter_count) = (struct wm_counter){
                wm_strdup(counter->name), wm_strdup(counter->unit), 1, counter->combine};
    }
    wm_request_clear(&all);
    wm_catalog_close(sorter.catalog);
}
