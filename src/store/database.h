/* SQLite as the files of this folder use it. */
#ifndef WM_STORE_DATABASE_H
#define WM_STORE_DATABASE_H

#include <sqlite3.h>

#include "store/reader.h"
#include "store/writer.h"

enum {
    WM_BLOCK_SAMPLES = 4096
};

/* Times and their differences stay clear of overflow. */
#define WM_LATEST_NS (INT64_MAX / 2)

struct wm_writer {
    sqlite3 *db;
    char *path;
    struct wm_problem error;
    bool scratch;
    uint64_t checkpointed_at;

    struct wm_strings counters;
    /* The counters that launch_counters has a column for. */
    size_t columns;
    size_t most_columns;
    sqlite3_stmt *add_launch;
    sqlite3_stmt *add_values;
    sqlite3_stmt *add_packed;
    sqlite3_stmt *find_like;
    sqlite3_stmt *add_span;

    /* By timeline id, less 1. */
    struct wm_open_block *blocks;
    size_t block_count;
    struct ZSTD_CCtx_s *compressor;
    sqlite3_stmt *store_block;
    sqlite3_stmt *add_switch;
};

/* Prepared once for each text, and kept until the database closes. NULL on failure. It must be
 * reset, not finalized. */
sqlite3_stmt *wm_statement(sqlite3 *db, const char *sql);
void wm_database_close(sqlite3 *db);

/* Keeps SQLite's last error, unless the writer has failed before. */
void wm_writer_note_failure(struct wm_writer *writer);
/* The format is sqlite3_mprintf's, in which %Q quotes a value and %w a name. Gives the last id. */
int64_t wm_writer_execute(struct wm_writer *writer, const char *format, ...);
/* As wm_statement. */
sqlite3_stmt *wm_writer_prepare(struct wm_writer *writer, const char *sql);
/* Gives the first column of a row, or 0. */
int64_t wm_writer_step(struct wm_writer *writer, sqlite3_stmt *statement);
/* Of the launches where timeline is 0. */
void wm_writer_store_counter(struct wm_writer *writer, int64_t timeline,
                             const struct wm_counter *counter);
void wm_writer_store_metric(struct wm_writer *writer, int64_t timeline,
                            const struct wm_metric *metric);
/* Gives launch_counters a column for each counter that lacks one. */
void wm_writer_widen_values(struct wm_writer *writer);
void wm_writer_store_blocks(struct wm_writer *writer);
void wm_writer_free_blocks(struct wm_writer *writer);

/* Once the timelines are read. */
bool wm_recording_read_requests(struct wm_recording *recording, struct wm_problem *error);
/* A time, limited so that the difference of two cannot overflow. */
int64_t wm_time_at(sqlite3_stmt *row, int column);
/* Returns false. */
bool wm_recording_damaged(const struct wm_recording *recording, const char *cause,
                          struct wm_problem *error);
/* Resets a statement, whose last result tells whether all of it was read. */
bool wm_recording_finish(const struct wm_recording *recording, sqlite3_stmt *statement, int result,
                         struct wm_problem *error);

#endif
