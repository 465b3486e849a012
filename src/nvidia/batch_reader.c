#include "nvidia/batch_reader.h"

#include <math.h>
#include <stdlib.h>

bool wm_batch_reader_open(struct wm_batch_reader *reader, const struct wm_cupti *cupti,
                          const char *chip, const struct wm_strings *group,
                          const struct wm_request *request, struct wm_fault *fault)
{
    struct wm_evaluator *evaluator =
        wm_evaluator_open(cupti, chip, (const char *const *)group->items, group->count, fault);
    if (!evaluator)
        return false;
    *reader = (struct wm_batch_reader){.request = request,
                                       .evaluator = evaluator,
                                       .places = wm_alloc(group->count, sizeof(*reader->places)),
                                       .raw = wm_alloc(group->count, sizeof(*reader->raw)),
                                       .count = group->count};
    for (size_t i = 0; i < group->count; i++)
        reader->places[i] = (size_t)wm_request_find_counter(request, group->items[i]);
    return true;
}

void wm_batch_reader_close(struct wm_batch_reader *reader)
{
    wm_evaluator_close(reader->evaluator);
    free(reader->places);
    free(reader->raw);
}

bool wm_batch_reader_read(struct wm_batch_reader *reader, size_t range, double *values,
                          struct wm_fault *fault)
{
    if (!wm_evaluator_read(reader->evaluator, range, reader->raw, fault))
        return false;
    for (size_t i = 0; i < reader->request->counter_count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < reader->count; i++)
        values[reader->places[i]] =
            reader->raw[i] * reader->request->counters[reader->places[i]].scale;
    return true;
}
