/* Finds the counted values that hold more than the launches' own work: the marks around each
 * launch, or another process's turn at the GPU. */
#ifndef WM_ANALYSIS_REPORT_MARKS_H
#define WM_ANALYSIS_REPORT_MARKS_H

#include "model/column.h"
#include "model/recording.h"
#include "model/value.h"

/* How many of a row's launches were counted, by the kind of their marks. */
struct wm_marked {
    uint64_t kernels;
    uint64_t ranges;
};

static inline struct wm_marked wm_marked_add(struct wm_marked marked,
                                             const struct wm_launch *launch)
{
    marked.kernels += launch->method == WM_METHOD_KERNEL || launch->method == WM_METHOD_REPLAY;
    marked.ranges += launch->method == WM_METHOD_RANGE;
    return marked;
}

struct wm_marks;

/* `neighbours` names the other processes that were on the GPU, or is NULL. */
struct wm_marks *wm_marks_open(const struct wm_request *request, const char *neighbours);
void wm_marks_close(struct wm_marks *marks);
/* Gives the value a problem or a remark, if it needs one and has none. numbers are the row's,
 * one for each of the request's counters. */
void wm_marks_judge(const struct wm_marks *marks, const struct wm_column *column,
                    const double *numbers, struct wm_marked marked, struct wm_value *value);

#endif
