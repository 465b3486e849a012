/* Reads a timeline's samples, gaps and context switches. */
#include "store/database.h"

#include <stdlib.h>
#include <zstd.h>

static sqlite3_stmt *select_of(const struct wm_recording *recording, const char *sql,
                               int64_t timeline)
{
    sqlite3_stmt *row = wm_statement(recording->db, sql);
    sqlite3_bind_int64(row, 1, timeline);
    return row;
}

/* Turns the pauses and lengths into starts and ends. */
static bool restore_times(int64_t *pauses, int64_t *lengths, size_t count, int64_t time)
{
    for (size_t i = 0; i < count; i++) {
        if (pauses[i] < 0 || pauses[i] > WM_LATEST_NS - time)
            return false;
        pauses[i] = time += pauses[i];
        if (lengths[i] <= 0 || lengths[i] > WM_LATEST_NS - time)
            return false;
        lengths[i] = time += lengths[i];
    }
    return true;
}

bool wm_recording_visit_samples(const struct wm_recording *recording, int64_t timeline,
                                wm_block_visitor *visit, void *argument, struct wm_problem *error)
{
    size_t width = 2 + recording->timelines[timeline - 1].request.counter_count;
    sqlite3_stmt *row = select_of(recording,
                                  "SELECT start_ns, samples, data FROM sample_blocks WHERE "
                                  "timeline = ? ORDER BY start_ns",
                                  timeline);
    void *bytes = NULL;
    int64_t reached = INT64_MIN;
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        size_t count = (size_t)sqlite3_column_int64(row, 1);
        size_t size = count * width * sizeof(int64_t);
        bool sound = count - 1 < WM_BLOCK_SAMPLES && width <= 2 + WM_MAX_COUNTERS &&
                     wm_time_at(row, 0) >= reached;
        if (sound) {
            bytes = wm_realloc(bytes, size, 1);
            const void *packed = sqlite3_column_blob(row, 2);
            sound = ZSTD_decompress(bytes, size, packed, (size_t)sqlite3_column_bytes(row, 2)) ==
                        size &&
                    restore_times(bytes, (int64_t *)bytes + count, count, wm_time_at(row, 0));
        }
        if (!sound) {
            wm_recording_damaged(recording, "a block of samples is damaged", error);
            break;
        }
        struct wm_sample_block block = {count, bytes, (int64_t *)bytes + count,
                                        (double *)bytes + 2 * count};
        reached = block.end_ns[count - 1];
        visit(argument, &block);
    }
    free(bytes);
    return wm_recording_finish(recording, row, result, error);
}

static void read_extent(struct wm_outline *outline, sqlite3_stmt *row)
{
    outline->samples = (uint64_t)sqlite3_column_int64(row, 0);
    outline->start_ns = wm_time_at(row, 1);
    outline->end_ns = wm_time_at(row, 2);
}

static void read_gap(struct wm_outline *outline, sqlite3_stmt *row)
{
    *WM_APPEND(outline->gaps, outline->gap_count) = (struct wm_gap){
        wm_time_at(row, 0), wm_time_at(row, 1), wm_strdup((char *)sqlite3_column_text(row, 2))};
}

static void read_switch(struct wm_outline *outline, sqlite3_stmt *row)
{
    *WM_APPEND(outline->switches, outline->switch_count) = (struct wm_switch){
        wm_time_at(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int(row, 2)};
}

bool wm_recording_outline(const struct wm_recording *recording, int64_t timeline,
                          struct wm_outline *outline, struct wm_problem *error)
{
    static const struct {
        const char *sql;
        void (*read)(struct wm_outline *, sqlite3_stmt *);
    } parts[] = {
        {"SELECT sum(samples), min(start_ns), max(end_ns) FROM sample_blocks WHERE timeline = ?",
         read_extent},
        {"SELECT start_ns, end_ns, coalesce(cause, '') FROM gaps WHERE timeline = ? ORDER BY "
         "end_ns",
         read_gap},
        {"SELECT time_ns, owner, resident FROM switches WHERE timeline = ? ORDER BY time_ns",
         read_switch},
    };
    *outline = (struct wm_outline){0};
    for (size_t i = 0; i < WM_COUNT_OF(parts); i++) {
        sqlite3_stmt *row = select_of(recording, parts[i].sql, timeline);
        int result;
        while ((result = sqlite3_step(row)) == SQLITE_ROW)
            parts[i].read(outline, row);
        if (!wm_recording_finish(recording, row, result, error))
            return false;
    }
    /* A run that ends in a gap lasted until the gap's end. */
    if (outline->samples && outline->gap_count &&
        outline->gaps[outline->gap_count - 1].end_ns > outline->end_ns)
        outline->end_ns = outline->gaps[outline->gap_count - 1].end_ns;
    return true;
}

void wm_outline_clear(struct wm_outline *outline)
{
    for (size_t i = 0; i < outline->gap_count; i++)
        free(outline->gaps[i].cause);
    free(outline->gaps);
    free(outline->switches);
    *outline = (struct wm_outline){0};
}

bool wm_recording_visit_spans(const struct wm_recording *recording, wm_span_visitor *visit,
                              void *argument, struct wm_problem *error)
{
    if (!recording->range_count)
        return true;
    sqlite3_stmt *row = select_of(recording,
                                  "SELECT range, pid, thread, start_ns, end_ns FROM spans WHERE "
                                  "range BETWEEN 1 AND ? ORDER BY start_ns, end_ns DESC",
                                  (int64_t)recording->range_count);
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        visit(argument, &(struct wm_span){sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                                          sqlite3_column_int(row, 2), wm_time_at(row, 3),
                                          wm_time_at(row, 4)});
    return wm_recording_finish(recording, row, result, error);
}
