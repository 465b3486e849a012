#include "sources/gpm/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "catalog/metrics.h"
#include "model/formula.h"
#include "model/name.h"

#define PEAK "peak_bandwidth"

struct planner {
    const struct wm_table *table;
    double peak_bandwidth;
    struct wm_catalog *catalog;
};

static const char *cell(const struct planner *planner, size_t row, const char *column)
{
    return wm_table_cell(planner->table, row, column);
}

static bool is_offered(const struct planner *planner, size_t row)
{
    return planner->peak_bandwidth > 0 || !strstr(cell(planner, row, "formula"), PEAK);
}

static ptrdiff_t find_row(const struct planner *planner, const char *name)
{
    for (size_t row = 0; row < planner->table->rows; row++)
        if (strcmp(cell(planner, row, "name"), name) == 0)
            return (ptrdiff_t)row;
    return -1;
}

static struct wm_counter counter_of(const struct planner *planner, size_t row)
{
    const char *unit = cell(planner, row, "unit");
    return (struct wm_counter){(char *)cell(planner, row, "name"), (char *)unit, 1,
                               strcmp(unit, "B") == 0 ? WM_COMBINE_SUM : WM_COMBINE_MEAN};
}

/* To the resolver every row is a counter, so that requests mean what they do everywhere else. */
static void open_catalog(struct planner *planner, const char *chip)
{
    struct wm_counter *counters = wm_alloc(planner->table->rows + 1, sizeof(*counters));
    size_t count = 0;
    counters[count++] = (struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM};
    for (size_t row = 0; row < planner->table->rows; row++)
        if (is_offered(planner, row))
            counters[count++] = counter_of(planner, row);
    planner->catalog = wm_catalog_of_counters(chip, WM_MODE_SAMPLE, counters, count);
    free(counters);
}

static void resolve_defaults(const struct planner *planner, bool live, struct wm_request *request)
{
    for (size_t row = 0; row < planner->table->rows; row++)
        if (is_offered(planner, row) &&
            wm_cell_has(cell(planner, row, "default"), live ? "live" : "record"))
            wm_resolve(planner->catalog, cell(planner, row, "name"), request);
}

/* Adds to `nearest` what is offered in the metric's place. */
static void explain_lack(const struct planner *planner, struct wm_metric *metric,
                         struct wm_strings *nearest)
{
    wm_fail(&metric->problem, WM_NOT_COLLECTED,
            "NVML's GPM, which stood in for the GPU's counters, cannot give %s", metric->request);
    for (size_t row = 0; row < planner->table->rows; row++) {
        if (!is_offered(planner, row) ||
            !wm_cell_matches(cell(planner, row, "replaces"),
                             wm_name_without_prefix(metric->expression)))
            continue;
        const char *name = cell(planner, row, "name");
        char *command = wm_format("warpmeter report -m %s", name);
        wm_offer_command(&metric->problem, command, "GPM's nearest metric, taken in its place");
        wm_strings_intern(nearest, name);
        free(command);
        break;
    }
    wm_offer_command(&metric->problem, "warpmeter doctor", "shows how to get at the counters");
}

/* The text with each row's formula in place of its name. Fills in the metric's counters. */
static char *write_out(const struct planner *planner, const char *text, struct wm_metric *metric)
{
    struct wm_formula *formula = wm_formula_parse(text, &metric->problem);
    if (!formula)
        return NULL;
    const struct wm_strings *names = wm_formula_inputs(formula);
    struct wm_strings parts = {0};
    for (size_t i = 0; i < names->count; i++) {
        ptrdiff_t row = find_row(planner, names->items[i]);
        if (strcmp(names->items[i], PEAK) == 0) {
            wm_strings_take(&parts, wm_format("%.0f", planner->peak_bandwidth));
        } else if (row >= 0 && *cell(planner, (size_t)row, "formula")) {
            wm_strings_take(&parts,
                            write_out(planner, cell(planner, (size_t)row, "formula"), metric));
            const char *estimate = cell(planner, (size_t)row, "estimate");
            if (*estimate)
                wm_strings_intern(&metric->notes, estimate);
            metric->proxy |= *estimate != 0;
        } else {
            wm_strings_add(&parts, names->items[i]);
            wm_strings_intern(&metric->counters, names->items[i]);
        }
    }
    char *written = wm_formula_substitute(formula, parts.items);
    wm_strings_clear(&parts);
    wm_formula_free(formula);
    return written;
}

static bool needs_a_reading(const struct wm_request *request)
{
    return request->counter_count > (wm_request_find_counter(request, WM_DURATION_COUNTER) >= 0);
}

static void resolve(const struct planner *planner, const struct wm_sampler_options *options,
                    struct wm_request *request)
{
    for (size_t i = 0; options->metrics && i < options->metrics->count; i++)
        wm_resolve(planner->catalog, options->metrics->items[i], request);
    struct wm_strings nearest = {0};
    for (size_t i = 0; i < request->metric_count; i++)
        if (request->metrics[i].problem.reason == WM_NOT_COLLECTED)
            explain_lack(planner, &request->metrics[i], &nearest);
    for (size_t i = 0; i < nearest.count; i++)
        wm_resolve(planner->catalog, nearest.items[i], request);
    wm_strings_clear(&nearest);
    if (!needs_a_reading(request))
        resolve_defaults(planner, options->live, request);
}

void wm_gpm_plan(const struct wm_sampler_options *options, const char *chip, double peak_bandwidth,
                 struct wm_request *request, unsigned **ids, double **scales)
{
    struct planner planner = {.peak_bandwidth = peak_bandwidth};
    planner.table = wm_data(WM_DATA_GPM);
    open_catalog(&planner, chip);
    struct wm_request resolved = {0};
    resolve(&planner, options, &resolved);

    *request = (struct wm_request){resolved.metrics, resolved.metric_count, NULL, 0};
    resolved.metrics = NULL;
    resolved.metric_count = 0;
    wm_request_clear(&resolved);
    struct wm_strings used = {0};
    for (struct wm_metric *metric = request->metrics;
         metric < request->metrics + request->metric_count; metric++) {
        char *over_rows = metric->formula;
        wm_strings_clear(&metric->counters);
        metric->formula = over_rows ? write_out(&planner, over_rows, metric) : NULL;
        wm_strings_intern_all(&used, &metric->counters);
        free(over_rows);
    }

    *ids = wm_alloc(planner.table->rows, sizeof(**ids));
    *scales = wm_alloc(planner.table->rows, sizeof(**scales));
    for (size_t row = 0; row < planner.table->rows; row++) {
        struct wm_counter counter = counter_of(&planner, row);
        if (wm_strings_find(&used, counter.name) < 0)
            continue;
        (*ids)[request->counter_count] = (unsigned)strtoul(cell(&planner, row, "id"), NULL, 10);
        (*scales)[request->counter_count] = strtod(cell(&planner, row, "scale"), NULL);
        *WM_APPEND(request->counters, request->counter_count) = (struct wm_counter){
            wm_strdup(counter.name), wm_strdup(counter.unit), 1, counter.combine};
    }
    wm_strings_clear(&used);
    wm_catalog_close(planner.catalog);
}
