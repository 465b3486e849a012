/* Restores the samples that overflowed in nsys, which mostly show as negative numbers. */
#ifndef WM_IMPORT_TIMELINES_NSYS_OVERFLOW_H
#define WM_IMPORT_TIMELINES_NSYS_OVERFLOW_H

#include "catalog/metrics.h"

struct wm_nsys_overflow;

/* The request has a counter for each of its series, in their order. */
struct wm_nsys_overflow *wm_nsys_overflow_open(const struct wm_request *request);
void wm_nsys_overflow_close(struct wm_nsys_overflow *overflow);
void wm_nsys_overflow_undo(const struct wm_nsys_overflow *overflow, double *values, double seconds);

#endif
