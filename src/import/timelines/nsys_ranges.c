#include "import/timelines/nsys_ranges.h"

#include <stdlib.h>

#include "import/builder/open_ranges.h"

enum {
    PUSH_POP_RANGE = 59,
    START_END_RANGE = 60,
};

struct wm_nsys_ranges {
    struct wm_nsys *nsys;
    sqlite3_stmt *row;
    bool has_row;
    struct wm_open_ranges *open;
};

enum column {
    START,
    END,
    THREAD,
    END_THREAD,
    TEXT,
    TEXT_ID,
    DOMAIN,
};

struct wm_nsys_ranges *wm_nsys_ranges_open(struct wm_nsys *nsys)
{
    struct wm_foreign_db *file = &nsys->file;
    struct wm_nsys_ranges *ranges = wm_alloc(1, sizeof(*ranges));
    ranges->nsys = nsys;
    ranges->open = wm_open_ranges_create(wm_builder_writer(nsys->builder));
    ranges->row = wm_foreign_query(
        file, "SELECT * FROM %s WHERE eventType IN (%d, %d) ORDER BY start, [end] DESC NULLS FIRST",
        wm_foreign_rows(file, "NVTX_EVENTS",
                        "start end globalTid endGlobalTid text textId domainId eventType"),
        PUSH_POP_RANGE, START_END_RANGE);
    ranges->has_row = wm_foreign_step(file, ranges->row);
    return ranges;
}

static const char *name_of(struct wm_nsys_ranges *ranges)
{
    const char *name = wm_foreign_text(ranges->row, TEXT);
    if (!name && sqlite3_column_type(ranges->row, TEXT_ID) != SQLITE_NULL)
        name = wm_nsys_string(ranges->nsys, sqlite3_column_int64(ranges->row, TEXT_ID));
    return name && *name ? name : "(unnamed)";
}

static void open_range(struct wm_nsys_ranges *ranges)
{
    sqlite3_stmt *row = ranges->row;
    int64_t global_id = sqlite3_column_int64(row, THREAD);
    struct wm_span span = {.pid = wm_nsys_pid(global_id), .thread = wm_nsys_thread(global_id)};
    if (!wm_foreign_time(row, START, &span.start_ns))
        return;
    if (!wm_foreign_time(row, END, &span.end_ns) || span.end_ns < span.start_ns)
        span.end_ns = WM_NEVER_CLOSED;
    struct wm_foreign_range range = {.name = name_of(ranges),
                                     .span = span,
                                     .domain = sqlite3_column_int64(row, DOMAIN) & INT64_MAX,
                                     .moves = sqlite3_column_type(row, END_THREAD) != SQLITE_NULL &&
                                              sqlite3_column_int64(row, END_THREAD) != global_id};
    wm_open_ranges_add(ranges->open, &range, span.thread);
}

static void advance(struct wm_nsys_ranges *ranges, int64_t time_ns)
{
    while (ranges->has_row && sqlite3_column_int64(ranges->row, START) <= time_ns) {
        open_range(ranges);
        ranges->has_row = wm_foreign_step(&ranges->nsys->file, ranges->row);
    }
}

int64_t wm_nsys_range_at(struct wm_nsys_ranges *ranges, int64_t global_thread, int64_t time_ns)
{
    advance(ranges, time_ns);
    int thread = wm_nsys_thread(global_thread);
    return wm_open_ranges_at(ranges->open, wm_nsys_pid(global_thread), thread, thread, time_ns);
}

void wm_nsys_ranges_close(struct wm_nsys_ranges *ranges, int64_t end_ns)
{
    advance(ranges, INT64_MAX);
    sqlite3_finalize(ranges->row);
    wm_open_ranges_close(ranges->open, end_ns);
    free(ranges);
}
