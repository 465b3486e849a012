/* Reads a timeline's samples, gaps and context switches. */
#include "store/database.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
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

bool wm_block_unpack(struct wm_sample_block *block, void **bytes, size_t counters, size_t count,
                     int64_t start_ns, const void *packed, size_t packed_size)
{
    size_t size = count * (2 + counters) * sizeof(int64_t);
    if (count - 1 >= WM_BLOCK_SAMPLES || counters > WM_MAX_COUNTERS ||
        (block->count && start_ns < block->end_ns[block->count - 1]))
        return false;
    int64_t *times = *bytes = wm_realloc(*bytes, size, 1);
    *block = (struct wm_sample_block){.count = count,
                                      .start_ns = times,
                                      .end_ns = times + count,
                                      .values = (double *)times + 2 * count};
    return ZSTD_decompress(times, size, packed, packed_size) == size &&
           restore_times(times, times + count, count, start_ns);
}

/* Leaves the samples that reach into the period. */
static void trim(struct wm_sample_block *block, size_t counters, struct wm_period period)
{
    size_t first = 0, end = block->count;
    while (first < end && block->end_ns[first] <= period.start_ns)
        first++;
    while (first < end && block->start_ns[end - 1] >= period.end_ns)
        end--;
    double *values = (double *)block->values;
    for (size_t c = 0; end - first < block->count && c < counters; c++)
        memmove(values + c * (end - first), values + c * block->count + first,
                (end - first) * sizeof(*values));
    block->start_ns += first;
    block->end_ns += first;
    block->count = end - first;
}

static bool unpack(struct wm_block_cursor *cursor, sqlite3_stmt *row)
{
    size_t counters = cursor->recording->timelines[cursor->timeline - 1].request.counter_count;
    const void *packed = sqlite3_column_blob(row, 2);
    if (!wm_block_unpack(&cursor->block, &cursor->bytes, counters,
                         (size_t)sqlite3_column_int64(row, 1), wm_time_at(row, 0), packed,
                         (size_t)sqlite3_column_bytes(row, 2)))
        return false;
    cursor->block.is_coarse = sqlite3_column_int(row, 3);
    trim(&cursor->block, counters, cursor->recording->shown);
    return true;
}

static bool read_block(struct wm_block_cursor *cursor, struct wm_problem *error)
{
#define NEXT_BLOCK(coarse)                                                                         \
    "SELECT start_ns, samples, data, " coarse " FROM sample_blocks WHERE timeline = ? AND "        \
    "start_ns > ? AND (NOT ? OR (start_ns < ? AND end_ns > ?)) ORDER BY start_ns LIMIT 1"
    const struct wm_recording *recording = cursor->recording;
    sqlite3_stmt *row =
        select_of(recording, recording->version < 3 ? NEXT_BLOCK("0") : NEXT_BLOCK("coarse"),
                  cursor->timeline);
#undef NEXT_BLOCK
    sqlite3_bind_int64(row, 2, cursor->bytes ? cursor->last_start_ns : INT64_MIN);
    sqlite3_bind_int(row, 3, recording->is_narrowed);
    sqlite3_bind_int64(row, 4, recording->shown.end_ns);
    sqlite3_bind_int64(row, 5, recording->shown.start_ns);
    int result = sqlite3_step(row);
    bool found = result == SQLITE_ROW;
    if (found && !unpack(cursor, row))
        wm_recording_damaged(recording, "a block of samples is damaged", error);
    if (found)
        cursor->last_start_ns = sqlite3_column_int64(row, 0);
    return wm_recording_finish(recording, row, found ? SQLITE_DONE : result, error) && found;
}

bool wm_block_cursor_next(struct wm_block_cursor *cursor, struct wm_problem *error)
{
    while (!error->reason && read_block(cursor, error))
        if (cursor->block.count)
            return !error->reason;
    return false;
}

bool wm_recording_visit_samples(const struct wm_recording *recording, int64_t timeline,
                                wm_block_visitor *visit, void *argument, struct wm_problem *error)
{
    struct wm_block_cursor cursor = {.recording = recording, .timeline = timeline};
    while (wm_block_cursor_next(&cursor, error))
        visit(argument, &cursor.block);
    free(cursor.bytes);
    return !error->reason;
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

static void add_to_extent(void *argument, const struct wm_sample_block *block)
{
    struct wm_outline *outline = argument;
    if (!outline->samples)
        outline->start_ns = block->start_ns[0];
    outline->end_ns = block->end_ns[block->count - 1];
    outline->samples += block->count;
}

static bool narrow_outline(const struct wm_recording *recording, int64_t timeline,
                           struct wm_outline *outline, struct wm_problem *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < outline->gap_count; i++) {
        struct wm_gap gap = outline->gaps[i];
        gap.start_ns = MAX(gap.start_ns, recording->shown.start_ns);
        gap.end_ns = MIN(gap.end_ns, recording->shown.end_ns);
        if (gap.start_ns < gap.end_ns)
            outline->gaps[kept++] = gap;
        else
            free(gap.cause);
    }
    outline->gap_count = kept;
    outline->samples = 0;
    return wm_recording_visit_samples(recording, timeline, add_to_extent, outline, error);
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
    if (recording->is_narrowed && !narrow_outline(recording, timeline, outline, error))
        return false;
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
    sqlite3_stmt *row = select_of(
        recording,
        "SELECT range, pid, thread, start_ns, end_ns FROM spans WHERE "
        "range BETWEEN 1 AND ? AND end_ns >= ? AND start_ns < ? ORDER BY start_ns, end_ns DESC",
        (int64_t)recording->range_count);
    sqlite3_bind_int64(row, 2, recording->shown.start_ns);
    sqlite3_bind_int64(row, 3, recording->shown.end_ns);
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        visit(argument, &(struct wm_span){sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                                          sqlite3_column_int(row, 2), wm_time_at(row, 3),
                                          wm_time_at(row, 4)});
    return wm_recording_finish(recording, row, result, error);
}
