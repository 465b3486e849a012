/* Reads a group's counters from a batch, into the places and base units of a request's. */
#ifndef WM_NVIDIA_BATCH_READER_H
#define WM_NVIDIA_BATCH_READER_H

#include "model/request.h"
#include "nvidia/evaluator.h"

struct wm_batch_reader {
    const struct wm_request *request;
    /* Load each batch into it. */
    struct wm_evaluator *evaluator;
    /* For each of the group's counters, its place among the request's, and room for its value. */
    size_t *places;
    double *raw;
    size_t count;
};

/* The reader starts zeroed, and stays so on failure. */
bool wm_batch_reader_open(struct wm_batch_reader *reader, const struct wm_cupti *cupti,
                          const char *chip, const struct wm_strings *group,
                          const struct wm_request *request, struct wm_fault *fault);
void wm_batch_reader_close(struct wm_batch_reader *reader);
/* Fills in one value for each of the request's counters, with NaN where the range lacks it. */
bool wm_batch_reader_read(struct wm_batch_reader *reader, size_t range, double *values,
                          struct wm_fault *fault);

#endif
