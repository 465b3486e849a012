/* Another tool's SQLite file. It may be anyone's, of any version, and cut short. */
#ifndef WM_IMPORT_TIMELINES_FOREIGN_DB_H
#define WM_IMPORT_TIMELINES_FOREIGN_DB_H

#include <sqlite3.h>

#include "import/builder/reader.h"

struct wm_foreign_db {
    sqlite3 *db;
    /* By its header. More than the file has where that was cut short. */
    uint64_t whole_size;
    bool cut_short;
    /* The first thing that could not be read, or NULL. */
    char *damage;
    uint64_t steps_left;
    struct wm_strings selects;
};

bool wm_is_sqlite(const struct wm_input *input);
/* It must not move until it is closed, which the caller does either way. */
bool wm_foreign_open(struct wm_foreign_db *file, const struct wm_input *input,
                     struct wm_problem *error);
void wm_foreign_close(struct wm_foreign_db *file);

/* With a NULL column, whether it has the table. */
bool wm_foreign_has(struct wm_foreign_db *file, const char *table, const char *column);
/* A subquery of those rows of a table that can be read, with the space-separated columns. "a|b" is
 * called a, and is the first of them that has a value. What the file lacks is NULL, and a table
 * that it lacks has no rows. The text lasts as long as the file is open. */
const char *wm_foreign_rows(struct wm_foreign_db *file, const char *table, const char *columns);
/* NULL, which has no rows, on failure. The caller finalizes it. */
sqlite3_stmt *wm_foreign_query(struct wm_foreign_db *file, const char *format, ...) WM_PRINTF(2, 3);
/* Whether there is another row. Failure is noted as damage. */
bool wm_foreign_step(struct wm_foreign_db *file, sqlite3_stmt *row);
void wm_foreign_note_damage(struct wm_foreign_db *file, const char *damage);

/* False unless the column holds a time whose sums and differences cannot overflow. */
bool wm_foreign_time(sqlite3_stmt *row, int column, int64_t *time_ns);

static inline const char *wm_foreign_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

#endif
