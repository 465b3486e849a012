/* Reads a file with its log where SQLite cannot share them: without locks or shared memory, or in
 * a read-only folder. Both are copied. A writer may be at work, but until it starts the log anew,
 * the log holds every page that it changes in the file. */
#include "store/database.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/temporary.h"

#define PATIENCE (10 * WM_SECOND)
enum {
    /* It changes whenever the log starts anew. */
    LOG_HEADER_BYTES = 32,
    PIECE_BYTES = 1 << 20,
};

struct snapshot {
    const char *path;
    char *log;
    char log_header[LOG_HEADER_BYTES];
    char *copy;
    char *log_copy;
};

static bool log_is_the_same(const struct snapshot *snapshot)
{
    char header[LOG_HEADER_BYTES];
    wm_read_start(snapshot->log, header, sizeof(header));
    return memcmp(header, snapshot->log_header, sizeof(header)) == 0;
}

/* False with no error where the log started anew. A log that has gone is copied as an empty one. */
static bool copy_file(const struct snapshot *snapshot, const char *from, const char *to,
                      struct wm_problem *error)
{
    FILE *in = fopen(from, "re");
    bool unreadable = !in && errno != ENOENT, holds = true;
    FILE *out = unreadable ? NULL : fopen(to, "we");
    char *piece = wm_realloc(NULL, PIECE_BYTES, 1);
    for (size_t size = PIECE_BYTES; in && out && holds && size == PIECE_BYTES;) {
        size = fwrite(piece, 1, fread(piece, 1, PIECE_BYTES, in), out);
        holds = log_is_the_same(snapshot);
    }
    free(piece);
    if (unreadable || (in && ferror(in)))
        wm_fail(error, WM_BAD_FILE, "cannot read %s: %s", from, strerror(errno));
    if ((!out || ferror(out) | fclose(out)) && !error->reason)
        wm_fail(error, WM_SYSTEM_ERROR, "cannot copy %s to %s (set TMPDIR): %s", from, to,
                strerror(errno));
    if (in)
        fclose(in);
    return !error->reason && log_is_the_same(snapshot);
}

static bool copy_both(struct snapshot *snapshot, struct wm_problem *error)
{
    for (uint64_t end = wm_now() + PATIENCE; !error->reason;) {
        wm_read_start(snapshot->log, snapshot->log_header, sizeof(snapshot->log_header));
        if (copy_file(snapshot, snapshot->path, snapshot->copy, error) &&
            copy_file(snapshot, snapshot->log, snapshot->log_copy, error))
            return true;
        if (!error->reason && wm_now() > end)
            wm_fail(error, WM_SYSTEM_ERROR,
                    "cannot read %s until its run ends: it changes faster than it can be copied, "
                    "and this file system cannot share it",
                    snapshot->path);
    }
    return false;
}

bool wm_connect_to_snapshot(const char *path, sqlite3 **db, struct wm_problem *error)
{
    char *folder = wm_temporary_folder(error);
    if (!folder)
        return false;
    struct snapshot snapshot = {.path = path,
                                .log = wm_companion(path, "-wal"),
                                .copy = wm_temporary_note(wm_format("%s/copy", folder)),
                                .log_copy = wm_temporary_note(wm_format("%s/copy-wal", folder))};
    /* The first read opens the log, and then neither needs its name. */
    if (copy_both(&snapshot, error) && wm_connect(snapshot.copy, WM_WRITE_ALONE, db) == SQLITE_OK) {
        sqlite3_db_config(*db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_exec(*db, "PRAGMA application_id", NULL, NULL, NULL);
    }
    free(snapshot.log);
    wm_temporary_remove(snapshot.copy);
    wm_temporary_remove(snapshot.log_copy);
    wm_temporary_remove(folder);
    return !error->reason;
}
