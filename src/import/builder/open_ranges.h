/* Nests ranges that come in order of their starts, and stores them. */
#ifndef WM_IMPORT_BUILDER_OPEN_RANGES_H
#define WM_IMPORT_BUILDER_OPEN_RANGES_H

#include "store/writer.h"

#define WM_NEVER_CLOSED INT64_MAX

struct wm_foreign_range {
    const char *name;
    /* Its range is ignored, and its end may be WM_NEVER_CLOSED. */
    struct wm_span span;
    /* Any but 0 holds only ranges of its own, as a library's must not hold the user's. */
    int64_t domain;
    /* It ends on another thread, and so holds nothing. */
    bool moves;
};

struct wm_open_ranges;

struct wm_open_ranges *wm_open_ranges_create(struct wm_writer *writer);
/* Outside its own ranges, a thread is in those of outer_thread, which may be itself. */
void wm_open_ranges_add(struct wm_open_ranges *ranges, const struct wm_foreign_range *range,
                        int outer_thread);
/* The innermost, or 0. No range that starts later may have been added. */
int64_t wm_open_ranges_at(struct wm_open_ranges *ranges, int pid, int thread, int outer_thread,
                          int64_t time_ns);
/* One that was never closed ends with the last event, or at end_ns if that is later. */
void wm_open_ranges_close(struct wm_open_ranges *ranges, int64_t end_ns);

#endif
