#include "analysis/report/track.h"

#include <math.h>

bool wm_track_inputs(const struct wm_track *track, size_t series,
                     const struct wm_sample_block *block, size_t sample, double *inputs)
{
    const struct wm_column *column = &track->parts->columns[series];
    size_t stored = track->timeline->request.counter_count;
    for (size_t i = 0; i < column->input_count; i++) {
        size_t counter = column->inputs[i];
        inputs[i] = counter < stored
                        ? block->values[counter * block->count + sample]
                        : (double)(block->end_ns[sample] - block->start_ns[sample]) / 1e9;
        if (!isfinite(inputs[i]))
            return false;
    }
    return !column->problem.reason;
}
