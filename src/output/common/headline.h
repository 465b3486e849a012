/* Which metrics a table shows of a file that has too many to read. */
#ifndef WM_OUTPUT_COMMON_HEADLINE_H
#define WM_OUTPUT_COMMON_HEADLINE_H

#include "catalog/metrics.h"

/* One for each metric. All are shown unless there are more than `most`. The caller frees it. */
bool *wm_choose_headline(const struct wm_metric *metrics, size_t count, size_t most);

#endif
