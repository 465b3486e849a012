#include "model/count.h"

#include <math.h>

#include "model/recording.h"

/* A count doubles when the counts and the time behind it do. */
bool wm_column_is_count(const struct wm_column *column, const struct wm_request *request)
{
    double inputs[WM_MAX_COUNTERS], results[2];
    for (int factor = 1; factor <= 2; factor++) {
        for (size_t i = 0; i < column->input_count; i++) {
            bool adds = request->counters[column->inputs[i]].combine == WM_COMBINE_SUM;
            inputs[i] = (adds ? factor : 1) * sqrt((double)i + 2);
        }
        if (column->problem.reason || !wm_column_evaluate(column, inputs, &results[factor - 1]))
            return false;
    }
    return results[0] != 0 && fabs(results[1] / results[0] - 2) < 1e-9;
}
