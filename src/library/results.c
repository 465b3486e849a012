#include "library/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "model/value.h"

#define MISSING(text)                                                                              \
    {                                                                                              \
        .metric = "", .unit = "", .state = WARPMETER_MISSING, .number = NAN, .raw = NAN,           \
        .problem =                                                                                 \
            &(const struct warpmeter_problem){.reason = "not_collected", .message = (text)},       \
    }

static const struct warpmeter_value no_results =
    MISSING("there are no results; see warpmeter_error");
static const struct warpmeter_value no_row = MISSING("the results have no row of this name");
static const struct warpmeter_value no_metric = MISSING("the results have no metric of this name");

struct wm_copy {
    UT_hash_handle hh;
    const void *original;
    const void *copy;
};

struct warpmeter_results *wm_results_create(void)
{
    return wm_alloc(1, sizeof(struct warpmeter_results));
}

void *wm_results_own(struct warpmeter_results *results, void *memory)
{
    return *WM_APPEND(results->owned, results->owned_count) = memory;
}

static struct wm_copy *copy_of(struct warpmeter_results *results, const void *original)
{
    struct wm_copy *entry;
    HASH_FIND_PTR(results->copies, &original, entry);
    if (!entry) {
        entry = wm_results_own(results, wm_alloc(1, sizeof(*entry)));
        entry->original = original;
        HASH_ADD_PTR(results->copies, original, entry);
    }
    return entry;
}

const char *wm_results_keep_text(struct warpmeter_results *results, const char *text)
{
    if (!text)
        return NULL;
    struct wm_copy *entry = copy_of(results, text);
    if (!entry->copy)
        entry->copy = wm_results_own(results, wm_strdup(text));
    return entry->copy;
}

static const struct warpmeter_problem *copy_problem(struct warpmeter_results *results,
                                                    const struct wm_problem *problem)
{
    size_t count = problem->alternative_count;
    struct warpmeter_alternative *alternatives =
        wm_results_own(results, wm_alloc(count, sizeof(*alternatives)));
    for (size_t i = 0; i < count; i++) {
        const struct wm_alternative *each = &problem->alternatives[i];
        alternatives[i] = (struct warpmeter_alternative){
            wm_results_keep_text(results, each->metric), wm_results_keep_text(results, each->mode),
            wm_results_keep_text(results, each->command),
            wm_results_keep_text(results, each->note)};
    }
    struct warpmeter_problem *copy = wm_results_own(results, wm_alloc(1, sizeof(*copy)));
    *copy = (struct warpmeter_problem){wm_reason_name(problem->reason),
                                       wm_results_keep_text(results, problem->message),
                                       alternatives, count};
    return copy;
}

const struct warpmeter_problem *wm_results_keep_problem(struct warpmeter_results *results,
                                                        const struct wm_problem *problem)
{
    if (!problem || !problem->reason)
        return NULL;
    struct wm_copy *entry = copy_of(results, problem);
    if (!entry->copy)
        entry->copy = copy_problem(results, problem);
    return entry->copy;
}

void wm_results_add_metric(struct warpmeter_results *results, const struct wm_metric *metric)
{
    *WM_APPEND(results->metrics, results->summary.metric_count) = (struct warpmeter_metric){
        wm_results_keep_text(results, metric->request), wm_results_keep_text(results, metric->unit),
        wm_results_keep_text(results, metric->formula),
        wm_results_keep_problem(results, &metric->problem)};
}

void warpmeter_free(struct warpmeter_results *results)
{
    if (!results)
        return;
    HASH_CLEAR(hh, results->copies);
    for (size_t i = 0; i < results->owned_count; i++)
        free(results->owned[i]);
    free(results->owned);
    free(results->metrics);
    free(results->rows);
    free(results->values);
    free(results->series);
    free(results->findings);
    free(results);
}

const char *warpmeter_state_name(enum warpmeter_state state)
{
    return wm_state_name((unsigned)state < WARPMETER_MISSING ? (enum wm_state)state : WM_MISSING);
}

const struct warpmeter_summary *warpmeter_summary_of(const struct warpmeter_results *results)
{
    static const struct warpmeter_summary empty = {.format = ""};
    return results ? &results->summary : &empty;
}

const struct warpmeter_metric *warpmeter_metric_at(const struct warpmeter_results *results,
                                                   size_t index)
{
    return results && index < results->summary.metric_count ? &results->metrics[index] : NULL;
}

const struct warpmeter_row *warpmeter_row_at(const struct warpmeter_results *results, size_t index)
{
    return results && index < results->summary.row_count ? &results->rows[index] : NULL;
}

const struct warpmeter_value *warpmeter_value_at(const struct warpmeter_results *results,
                                                 size_t row, size_t metric)
{
    return warpmeter_row_at(results, row) && warpmeter_metric_at(results, metric)
               ? &results->values[row * results->summary.metric_count + metric]
               : NULL;
}

const struct warpmeter_series *warpmeter_series_at(const struct warpmeter_results *results,
                                                   size_t index)
{
    return results && index < results->summary.series_count ? &results->series[index] : NULL;
}

const struct warpmeter_problem *warpmeter_finding_at(const struct warpmeter_results *results,
                                                     size_t index)
{
    return results && index < results->summary.finding_count ? results->findings[index] : NULL;
}

/* Tables show "void copy(float*)" as copy. This allocates nothing, as it works without memory. */
static bool lacks_only_parameters(const char *name, const char *wanted)
{
    const char *type = "void ";
    if (!wm_starts_with(wanted, type) && wm_starts_with(name, type))
        name += strlen(type);
    return wm_starts_with(name, wanted) && name[strlen(wanted)] == '(';
}

static ptrdiff_t find_row(const struct warpmeter_results *results, const char *name)
{
    ptrdiff_t found = -1;
    for (size_t i = 0; i < results->summary.row_count; i++) {
        if (strcmp(results->rows[i].name, name) == 0)
            return (ptrdiff_t)i;
        if (found < 0 && lacks_only_parameters(results->rows[i].name, name))
            found = (ptrdiff_t)i;
    }
    return found;
}

const struct warpmeter_value *warpmeter_find(const struct warpmeter_results *results,
                                             const char *row, const char *metric)
{
    if (!results)
        return &no_results;
    ptrdiff_t index = row ? find_row(results, row) : -1;
    if (index < 0)
        return &no_row;
    for (size_t i = 0; metric && i < results->summary.metric_count; i++)
        if (strcmp(results->metrics[i].name, metric) == 0)
            return warpmeter_value_at(results, (size_t)index, i);
    return &no_metric;
}
