/* Connects a reader to a recording in the way that the file and its file system allow. */
#include "store/database.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/cells.h"

enum {
    BUSY_MILLISECONDS = 500
};

/* -1 on failure. */
static int read_pragma(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *row = wm_statement(db, sql);
    int value = sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int(row, 0) : -1;
    sqlite3_reset(row);
    return value;
}

/* One transaction, so that a growing file is seen at one moment. */
static bool begin_reading(struct wm_recording *recording)
{
    sqlite3_busy_timeout(recording->db, BUSY_MILLISECONDS);
    sqlite3_exec(recording->db, "BEGIN", NULL, NULL, NULL);
    recording->version = read_pragma(recording->db, "PRAGMA user_version");
    return recording->version != -1;
}

static bool share_with_writer(struct wm_recording *recording)
{
    if (wm_connect(recording->path, WM_READ_SHARED, &recording->db) == SQLITE_OK &&
        begin_reading(recording))
        return true;
    wm_database_close(recording->db);
    recording->db = NULL;
    return false;
}

static bool connect_somehow(struct wm_recording *recording, const struct wm_file_facts *facts,
                            struct wm_problem *error)
{
    if (facts->has_log && facts->has_shared_index && share_with_writer(recording))
        return true;
    if (facts->has_log && !wm_connect_to_snapshot(recording->path, &recording->db, error))
        return false;
    if (!facts->has_log && wm_connect(recording->path, WM_READ_ALONE, &recording->db) != SQLITE_OK)
        return wm_recording_damaged(recording, strerror(sqlite3_system_errno(recording->db)),
                                    error);
    return begin_reading(recording) ||
           wm_recording_damaged(recording, sqlite3_errmsg(recording->db), error);
}

/* SQLite reads a page's lost end as zeros, without a word. */
static bool fail_as_cut(const struct wm_recording *recording, const struct wm_file_facts *facts,
                        struct wm_problem *error)
{
    char *cause = wm_format(
        "it is damaged: the file is shorter than its header says, cut off after %ju of %ju bytes",
        (uintmax_t)facts->size, (uintmax_t)facts->stated_size);
    wm_recording_damaged(recording, cause, error);
    free(cause);
    return false;
}

static bool is_sound(sqlite3 *db)
{
    sqlite3_stmt *row = wm_statement(db, "PRAGMA quick_check(1)");
    bool sound = sqlite3_step(row) == SQLITE_ROW && equals_at(row, 0, "ok");
    sqlite3_reset(row);
    return sound;
}

bool wm_recording_connect(struct wm_recording *recording, struct wm_problem *error)
{
    struct stat status;
    if (stat(recording->path, &status) != 0 || access(recording->path, R_OK) != 0)
        return wm_recording_damaged(recording, strerror(errno), error);
    if (!S_ISREG(status.st_mode))
        return wm_recording_damaged(recording, "it is not a regular file", error);
    struct wm_file_facts facts = wm_file_facts(recording->path);
    if (!facts.is_recording)
        return wm_recording_damaged(recording, "it is not a warpmeter recording", error);
    recording->lacks_log = facts.is_logged && !facts.has_log;
    /* A file is also short while it takes in its log, which then has the rest. */
    bool is_short = facts.size < facts.stated_size;
    if (is_short && !facts.has_log)
        return fail_as_cut(recording, &facts, error);
    if (!connect_somehow(recording, &facts, error))
        return is_short && error->reason == WM_BAD_FILE && fail_as_cut(recording, &facts, error);
    if (is_short && !is_sound(recording->db))
        return fail_as_cut(recording, &facts, error);
    return recording->version <= WM_FORMAT_VERSION ||
           wm_recording_damaged(recording, "a newer warpmeter wrote it", error);
}
