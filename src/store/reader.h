/* Reads a recording, which may still be growing or have been cut short. */
#ifndef WM_STORE_READER_H
#define WM_STORE_READER_H

#include "model/recording.h"

/* Item i of each array has id i + 1. */
struct wm_recording {
    struct sqlite3 *db;
    /* As messages name it. An importer replaces it with the name of the file that it read. */
    char *path;
    int version;
    /* It was being written with a log, which is not beside it. */
    bool lacks_log;
    json_t *info;
    struct wm_request request;
    struct wm_problem *findings;
    size_t finding_count;
    struct wm_context *contexts;
    size_t context_count;
    struct wm_kernel *kernels;
    size_t kernel_count;
    struct wm_range *ranges;
    size_t range_count;
    struct wm_site *sites;
    size_t site_count;
    struct wm_timeline *timelines;
    size_t timeline_count;
    /* The timelines' different requests, since ncu repeats a few for each launch. The first is the
     * first timeline's alone. */
    struct wm_request *lineups;
    size_t lineup_count;
};

struct wm_recording *wm_recording_open(const char *path, struct wm_problem *error);
void wm_recording_close(struct wm_recording *recording);
/* Writes it, as it was when it was opened and with its secrets masked, to a new file. */
bool wm_recording_copy(const struct wm_recording *recording, const char *path,
                       struct wm_problem *error);
/* NULL where the key is absent. */
const char *wm_recording_info(const struct wm_recording *recording, const char *key);

/* values has one for each counter, or NaN. The launch's ids are valid. */
typedef void wm_launch_visitor(void *argument, const struct wm_launch *launch,
                               const double *values);
enum wm_order {
    WM_AS_STORED,
    WM_BY_LAUNCH_CALL,
    WM_BY_START,
    WM_BY_GPU_AND_START,
};

bool wm_recording_visit(const struct wm_recording *recording, enum wm_order order,
                        wm_launch_visitor *visit, void *argument, struct wm_problem *error);

typedef void wm_span_visitor(void *argument, const struct wm_span *span);
bool wm_recording_visit_spans(const struct wm_recording *recording, wm_span_visitor *visit,
                              void *argument, struct wm_problem *error);

/* Samples of one timeline, in order. */
struct wm_sample_block {
    size_t count;
    const int64_t *start_ns;
    const int64_t *end_ns;
    /* Counter c of sample i is values[c * count + i], or NaN. */
    const double *values;
};

/* Starts with its first two members set. The caller frees the bytes. */
struct wm_block_cursor {
    const struct wm_recording *recording;
    int64_t timeline;
    struct wm_sample_block block;
    int64_t last_start_ns;
    void *bytes;
};

/* Moves to the next block. False at the end, and on an error. */
bool wm_block_cursor_next(struct wm_block_cursor *cursor, struct wm_problem *error);

typedef void wm_block_visitor(void *argument, const struct wm_sample_block *block);
bool wm_recording_visit_samples(const struct wm_recording *recording, int64_t timeline,
                                wm_block_visitor *visit, void *argument, struct wm_problem *error);

/* What is known of a timeline without unpacking its samples. */
struct wm_outline {
    uint64_t samples;
    /* Of the first sample's start, and the end of the last sample or gap. */
    int64_t start_ns;
    int64_t end_ns;
    /* Both in order. */
    struct wm_gap *gaps;
    size_t gap_count;
    struct wm_switch *switches;
    size_t switch_count;
};

/* The caller clears it either way. */
bool wm_recording_outline(const struct wm_recording *recording, int64_t timeline,
                          struct wm_outline *outline, struct wm_problem *error);
void wm_outline_clear(struct wm_outline *outline);

#endif
