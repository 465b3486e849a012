/* The merged recording has every file's counters and metrics, matched by name. */
#include "analysis/merge/merge_parts.h"

#include <stdlib.h>
#include <string.h>

#include "model/count.h"

/* More are packed, for speed. */
enum {
    MOST_COLUMNS = 256
};

/* Takes the column. */
static void add_transfer(struct wm_merge *merge, const struct wm_recording *file,
                         struct wm_transfers *transfers, const struct wm_counter *counter,
                         struct wm_column *column)
{
    int64_t *place = wm_index_at(&merge->counters, counter->name);
    if (!*place)
        *place = wm_writer_add_counter(merge->writer, counter) + 1;
    if (*place && !column->problem.reason) {
        *WM_APPEND(transfers->items, transfers->count) =
            (struct wm_transfer){*column, (size_t)*place - 1};
        return;
    }
    wm_column_clear(column);
    if (*place)
        return;
    struct wm_problem full = {0};
    wm_fail(&full, WM_NOT_COLLECTED, "some counters are left out, as a recording holds only %d",
            WM_MAX_IMPORTED_COUNTERS);
    wm_merge_note(merge, file, &full);
    wm_problem_clear(&full);
}

/* A portable name stays the counter's, so that expressions and verdicts still find it. */
static char *computed_name(const char *metric, ptrdiff_t index)
{
    bool is_plain = !metric[strspn(metric, "abcdefghijklmnopqrstuvwxyz0123456789_")];
    return is_plain && *metric >= 'a' ? wm_strdup(metric) : wm_format("merged_%td", index);
}

/* A name that comes again in another unit is another metric. */
static struct wm_metric *merged_metric(struct wm_merge *merge, const struct wm_metric *metric)
{
    char *name = wm_strdup(metric->request);
    int64_t *place = wm_index_at(&merge->metrics, name);
    const struct wm_metric *known = *place ? &merge->request.metrics[*place - 1] : NULL;
    if (known && known->formula && metric->formula && strcmp(known->unit, metric->unit) != 0) {
        free(name);
        name = wm_format("%s (%s)", metric->request, metric->unit);
        place = wm_index_at(&merge->metrics, name);
    }
    if (!*place) {
        struct wm_metric *added = WM_APPEND(merge->request.metrics, merge->request.metric_count);
        *added = (struct wm_metric){.request = wm_strdup(name), .unit = wm_strdup(metric->unit)};
        wm_problem_copy(&added->problem, &metric->problem);
        *place = (int64_t)merge->request.metric_count;
    }
    free(name);
    return &merge->request.metrics[*place - 1];
}

static void add_metric(struct wm_merge *merge, const struct wm_recording *file,
                       struct wm_transfers *transfers, const struct wm_metric *metric)
{
    struct wm_metric *merged = merged_metric(merge, metric);
    if (metric->problem.reason)
        return;
    merged->proxy |= metric->proxy;
    wm_strings_intern_all(&merged->notes, &metric->notes);
    ptrdiff_t computed = wm_strings_find(&merge->lessons->computed, merged->request);
    if (!merged->formula) {
        wm_problem_clear(&merged->problem);
        free(merged->unit);
        merged->unit = wm_strdup(metric->unit);
        merged->formula =
            computed < 0 ? wm_strdup(metric->formula) : computed_name(merged->request, computed);
    }
    if (computed >= 0) {
        struct wm_column column;
        wm_column_bind(&column, metric, &file->request);
        bool is_count = wm_column_is_count(&column, &file->request);
        add_transfer(merge, file, transfers,
                     &(struct wm_counter){merged->formula, merged->unit, 1,
                                          is_count ? WM_COMBINE_SUM : WM_COMBINE_MEAN},
                     &column);
    } else if (strcmp(merged->formula, metric->formula) != 0) {
        wm_strings_add(&merge->lessons->computed, merged->request);
        merge->lessons->is_new = true;
    }
}

struct wm_transfers wm_merge_metrics(struct wm_merge *merge, const struct wm_recording *file)
{
    struct wm_transfers transfers = {0};
    const struct wm_request *request = &file->request;
    if (!merge->counters && request->counter_count > MOST_COLUMNS)
        wm_writer_pack_values(merge->writer);
    for (size_t i = 0; i < request->counter_count; i++) {
        struct wm_column column = {.inputs = wm_alloc(1, sizeof(size_t)), .input_count = 1};
        *column.inputs = i;
        add_transfer(merge, file, &transfers, &request->counters[i], &column);
    }
    for (size_t i = 0; i < request->metric_count; i++)
        add_metric(merge, file, &transfers, &request->metrics[i]);
    return transfers;
}

void wm_transfers_clear(struct wm_transfers *transfers)
{
    for (size_t i = 0; i < transfers->count; i++)
        wm_column_clear(&transfers->items[i].column);
    free(transfers->items);
}
