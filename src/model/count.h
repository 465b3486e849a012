/* Tells counts, which add up over launches, from rates and ratios. */
#ifndef WM_MODEL_COUNT_H
#define WM_MODEL_COUNT_H

#include "model/column.h"

/* request has the counters that the column is bound to. */
bool wm_column_is_count(const struct wm_column *column, const struct wm_request *request);

#endif
