#include "import/text/gather.h"

#include <stdlib.h>

enum {
    MOST_LAYERS = 4
};

struct wm_held {
    struct wm_result result;
    uint64_t order;
    size_t place;
    struct wm_parsed_value *readings;
    size_t reading_count;
};

static const char *keep(struct wm_gather *gather, const char *text)
{
    if (!text)
        return NULL;
    int64_t *number = wm_index_at(&gather->by_text, text);
    if (!*number) {
        wm_strings_add(&gather->texts, text);
        *number = (int64_t)gather->texts.count;
    }
    return gather->texts.items[*number - 1];
}

void wm_gather_add(struct wm_gather *gather, const char *key, uint64_t order,
                   const struct wm_result *result, const struct wm_parsed_value *reading)
{
    int64_t *number = wm_index_at(&gather->by_key, key);
    if (!*number) {
        struct wm_held *held = WM_APPEND(gather->held, gather->count);
        *held = (struct wm_held){.result = *result, .order = order, .place = gather->count};
        held->result.name = keep(gather, result->name);
        held->result.host = keep(gather, result->host);
        held->result.device = keep(gather, result->device);
        held->result.capability = keep(gather, result->capability);
        *number = (int64_t)gather->count;
    }
    struct wm_held *held = &gather->held[*number - 1];
    if (!held->result.device || !*held->result.device)
        held->result.device = keep(gather, result->device);
    if (reading->launches > held->result.launches)
        held->result.launches = reading->launches;
    struct wm_parsed_value *kept = WM_APPEND(held->readings, held->reading_count);
    *kept = *reading;
    kept->label.section = keep(gather, reading->label.section);
    kept->label.table = keep(gather, reading->label.table);
    kept->label.name = keep(gather, reading->label.name);
    kept->label.unit = keep(gather, reading->label.unit);
    kept->text = keep(gather, reading->text);
    kept->least = keep(gather, reading->least);
    kept->most = keep(gather, reading->most);
}

static int by_order(const void *left, const void *right)
{
    const struct wm_held *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* nvprof may count one metric in fewer launches than another. The first launches then get both, and
 * the others only one, so that the totals know their coverage. */
static void pass_on(const struct wm_held *held, struct wm_results *results)
{
    uint64_t done = 0;
    for (int layer = 1; done < held->result.launches; layer++) {
        uint64_t end = held->result.launches;
        for (size_t i = 0; layer < MOST_LAYERS && i < held->reading_count; i++)
            if (held->readings[i].launches > done && held->readings[i].launches < end)
                end = held->readings[i].launches;
        struct wm_result result = held->result;
        result.launches = end - done;
        wm_results_begin(results, &result);
        for (size_t i = 0; i < held->reading_count; i++)
            if (held->readings[i].launches >= end)
                wm_results_add(results, &held->readings[i]);
        wm_results_end(results);
        done = end;
    }
}

void wm_gather_flush(struct wm_gather *gather, struct wm_results *results)
{
    if (gather->count)
        qsort(gather->held, gather->count, sizeof(*gather->held), by_order);
    for (size_t i = 0; i < gather->count; i++)
        pass_on(&gather->held[i], results);
    wm_gather_clear(gather);
}

void wm_gather_clear(struct wm_gather *gather)
{
    for (size_t i = 0; i < gather->count; i++)
        free(gather->held[i].readings);
    free(gather->held);
    wm_index_clear(&gather->by_key);
    wm_index_clear(&gather->by_text);
    wm_strings_clear(&gather->texts);
    *gather = (struct wm_gather){0};
}
