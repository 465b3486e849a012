#include "store/joiner.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "model/accumulator.h"
#include "model/column.h"
#include "model/recording.h"

/* In the order that they are laid in. Samples that lack a value stay apart from the whole ones, so
 * that the time for which a series has one is kept. */
enum heap {
    OWN,
    OWN_IN_PART,
    STRADDLING,
    OTHERS,
    HEAP_COUNT,
};

struct extreme {
    double value;
    int64_t start_ns;
};

struct wm_joiner {
    const struct wm_request *request;
    wm_joined_visitor *visit;
    void *argument;

    struct wm_column *columns;
    /* For each metric its peak, and then perhaps its lowest value, negated. */
    size_t sides;
    struct extreme *extremes;
    /* The starts of the samples that stay, in order. */
    int64_t *chosen;
    size_t chosen_count;
    size_t next_chosen;

    bool is_empty;
    int64_t start_ns;
    int64_t lengths[HEAP_COUNT];
    uint64_t weights[HEAP_COUNT];
    /* By heap, then counter. */
    struct wm_accumulator *totals;
    double *values;
};

static void forget_extremes(struct wm_joiner *joiner)
{
    for (size_t i = 0; i < joiner->request->metric_count * joiner->sides; i++)
        joiner->extremes[i].value = -INFINITY;
}

struct wm_joiner *wm_joiner_open(const struct wm_request *request, bool keeps_lows,
                                 wm_joined_visitor *visit, void *argument)
{
    size_t width = request->counter_count, sides = keeps_lows ? 2 : 1;
    struct wm_joiner *joiner = wm_alloc(1, sizeof(*joiner));
    *joiner = (struct wm_joiner){
        .request = request,
        .visit = visit,
        .argument = argument,
        .columns = wm_alloc(request->metric_count, sizeof(*joiner->columns)),
        .sides = sides,
        .extremes = wm_alloc(request->metric_count * sides, sizeof(*joiner->extremes)),
        .is_empty = true,
        .totals = wm_alloc(HEAP_COUNT * width, sizeof(*joiner->totals)),
        .values = wm_alloc(width, sizeof(*joiner->values))};
    /* A formula may use the sample's length, as a counter after the others. */
    struct wm_request inputs = {.counters = wm_alloc(width + 1, sizeof(*inputs.counters)),
                                .counter_count = width + 1};
    for (size_t c = 0; c < width; c++)
        inputs.counters[c] = request->counters[c];
    inputs.counters[width].name = WM_DURATION_COUNTER;
    for (size_t i = 0; i < request->metric_count; i++)
        wm_column_bind(&joiner->columns[i], &request->metrics[i], &inputs);
    free(inputs.counters);
    forget_extremes(joiner);
    return joiner;
}

void wm_joiner_close(struct wm_joiner *joiner)
{
    for (size_t i = 0; i < joiner->request->metric_count; i++)
        wm_column_clear(&joiner->columns[i]);
    free(joiner->columns);
    free(joiner->extremes);
    free(joiner->chosen);
    free(joiner->totals);
    free(joiner->values);
    free(joiner);
}

/* NaN where it has none. */
static double value_of(const struct wm_joiner *joiner, const struct wm_column *column,
                       const struct wm_sample *sample)
{
    double inputs[WM_MAX_COUNTERS], value;
    for (size_t i = 0; i < column->input_count; i++) {
        inputs[i] = column->inputs[i] < joiner->request->counter_count
                        ? sample->values[column->inputs[i] * sample->stride]
                        : (double)(sample->end_ns - sample->start_ns) / 1e9;
        if (!isfinite(inputs[i]))
            return NAN;
    }
    return !column->problem.reason && wm_column_evaluate(column, inputs, &value) ? value : NAN;
}

void wm_joiner_survey(struct wm_joiner *joiner, const struct wm_sample *sample, uint64_t weight)
{
    if (sample->owner != WM_OWN || weight > 1)
        return;
    struct extreme *extreme = joiner->extremes;
    for (size_t i = 0; i < joiner->request->metric_count; i++) {
        double value = value_of(joiner, &joiner->columns[i], sample);
        for (size_t side = 0; side < joiner->sides; side++, extreme++, value = -value)
            if (value > extreme->value)
                *extreme = (struct extreme){value, sample->start_ns};
    }
}

void wm_joiner_choose(struct wm_joiner *joiner)
{
    size_t before = joiner->chosen_count;
    for (size_t i = 0; i < joiner->request->metric_count * joiner->sides; i++)
        if (joiner->extremes[i].value > -INFINITY)
            *WM_APPEND(joiner->chosen, joiner->chosen_count) = joiner->extremes[i].start_ns;
    if (joiner->chosen_count > before)
        wm_sort_integers(joiner->chosen + before, joiner->chosen_count - before);
    forget_extremes(joiner);
}

static bool is_chosen(struct wm_joiner *joiner, int64_t start_ns)
{
    size_t *next = &joiner->next_chosen;
    while (*next < joiner->chosen_count && joiner->chosen[*next] < start_ns)
        ++*next;
    return *next < joiner->chosen_count && joiner->chosen[*next] == start_ns;
}

static enum heap heap_of(const struct wm_joiner *joiner, const struct wm_sample *sample)
{
    if (sample->owner != WM_OWN)
        return sample->owner == WM_OTHER ? OTHERS : STRADDLING;
    for (size_t c = 0; c < joiner->request->counter_count; c++)
        if (isnan(sample->values[c * sample->stride]))
            return OWN_IN_PART;
    return OWN;
}

void wm_joiner_add(struct wm_joiner *joiner, const struct wm_sample *sample, uint64_t weight)
{
    if (is_chosen(joiner, sample->start_ns)) {
        wm_joiner_cut(joiner);
        joiner->visit(joiner->argument, sample, weight);
        return;
    }
    size_t width = joiner->request->counter_count;
    enum heap heap = heap_of(joiner, sample);
    int64_t length = sample->end_ns - sample->start_ns;
    if (joiner->is_empty)
        joiner->start_ns = sample->start_ns;
    joiner->is_empty = false;
    joiner->lengths[heap] += length;
    joiner->weights[heap] += weight;
    for (size_t c = 0; c < width; c++)
        wm_accumulate(&joiner->totals[heap * width + c], sample->values[c * sample->stride],
                      (double)length, 1);
}

void wm_joiner_cut(struct wm_joiner *joiner)
{
    static const enum wm_owner owners[] = {
        [OWN] = WM_OWN, [OWN_IN_PART] = WM_OWN, [STRADDLING] = WM_STRADDLING, [OTHERS] = WM_OTHER};
    size_t width = joiner->request->counter_count;
    int64_t time_ns = joiner->start_ns;
    for (enum heap heap = OWN; heap < HEAP_COUNT; heap++) {
        if (!joiner->lengths[heap])
            continue;
        struct wm_accumulator *totals = &joiner->totals[heap * width];
        for (size_t c = 0; c < width; c++)
            joiner->values[c] = wm_accumulated(&totals[c], joiner->request->counters[c].combine);
        joiner->visit(joiner->argument,
                      &(struct wm_sample){time_ns, time_ns + joiner->lengths[heap], owners[heap],
                                          joiner->values, 1},
                      joiner->weights[heap]);
        time_ns += joiner->lengths[heap];
        joiner->lengths[heap] = 0;
        joiner->weights[heap] = 0;
        memset(totals, 0, width * sizeof(*totals));
    }
    joiner->is_empty = true;
}
