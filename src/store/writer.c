/* Begins, commits and ends a recording. */
#include "store/database.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

extern const char wm_schema[];

bool wm_keep_old(const char *path, struct wm_problem *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return wm_fail(error, WM_BAD_FILE, "cannot record to %s: it is not a regular file", path);
    /* A killed run leaves its last batches in the log beside the file. */
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    for (size_t i = 0; !error->reason && i < WM_COUNT_OF(suffixes); i++) {
        char *from = wm_format("%s%s", path, suffixes[i]);
        char *to = wm_format("%s.old%s", path, suffixes[i]);
        if (rename(from, to) != 0 && (errno != ENOENT || (unlink(to) != 0 && errno != ENOENT)))
            wm_fail(error, WM_SYSTEM_ERROR, "cannot keep %s as %s: %s", from, to, strerror(errno));
        free(from);
        free(to);
    }
    return !error->reason;
}

static void destroy(struct wm_writer *writer)
{
    wm_writer_free_blocks(writer);
    wm_database_close(writer->db);
    wm_strings_clear(&writer->counters);
    wm_problem_clear(&writer->error);
    free(writer->path);
    free(writer);
}

static bool is_sound(const struct wm_writer *writer, struct wm_problem *error)
{
    if (writer->error.reason)
        wm_problem_copy(error, &writer->error);
    return !writer->error.reason;
}

static struct wm_writer *create(const char *path, const struct wm_request *request, bool scratch,
                                struct wm_problem *error)
{
    struct wm_writer *writer = wm_alloc(1, sizeof(*writer));
    writer->path = wm_strdup(path);
    writer->scratch = scratch;
    writer->most_columns = WM_MAX_COUNTERS;
    char *name = wm_sqlite_name(path);
    if (sqlite3_open_v2(name, &writer->db,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        wm_fail(&writer->error, WM_SYSTEM_ERROR, "cannot create %s: %s", path,
                strerror(sqlite3_system_errno(writer->db)));
    free(name);

    /* With a write-ahead log, a reader of the live file never holds up the program. */
    wm_writer_execute(
        writer,
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = %s; BEGIN; PRAGMA application_id = "
        "%d; PRAGMA user_version = %d; %s",
        scratch ? "OFF" : "WAL", WM_APPLICATION_ID, WM_FORMAT_VERSION, wm_schema);
    for (size_t i = 0; i < request->counter_count; i++)
        wm_writer_add_counter(writer, &request->counters[i]);
    for (size_t i = 0; i < request->metric_count; i++)
        wm_writer_add_metric(writer, &request->metrics[i]);
    wm_writer_set_info(writer, "warpmeter", WM_VERSION);
    if (wm_writer_commit(writer, error))
        return writer;
    destroy(writer);
    return NULL;
}

struct wm_writer *wm_writer_create(const char *path, const struct wm_request *request,
                                   struct wm_problem *error)
{
    return wm_keep_old(path, error) ? create(path, request, false, error) : NULL;
}

struct wm_writer *wm_writer_create_scratch(const char *path, const struct wm_request *request,
                                           struct wm_problem *error)
{
    return create(path, request, true, error);
}

bool wm_writer_commit(struct wm_writer *writer, struct wm_problem *error)
{
    wm_writer_widen_values(writer);
    wm_writer_store_blocks(writer);
    wm_writer_execute(writer, "COMMIT");
    /* So that the file is at most a second behind even without its log. */
    if (!writer->error.reason && !writer->scratch &&
        wm_now() - writer->checkpointed_at > WM_SECOND) {
        sqlite3_wal_checkpoint(writer->db, NULL);
        writer->checkpointed_at = wm_now();
    }
    wm_writer_execute(writer, "BEGIN");
    return is_sound(writer, error);
}

bool wm_writer_close(struct wm_writer *writer, struct wm_problem *error)
{
    wm_writer_widen_values(writer);
    wm_writer_store_blocks(writer);
    wm_writer_set_info(writer, "complete", "1");
    wm_writer_execute(writer, "DROP INDEX IF EXISTS launches_by_shape; COMMIT");
    /* One plain file opens anywhere. If a reader is in the way, the log stays, which is valid too.
     */
    int result = sqlite3_exec(writer->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    if (result == SQLITE_FULL || result == SQLITE_IOERR)
        wm_writer_note_failure(writer);
    bool sound = is_sound(writer, error);
    char *log = wm_format("%s-wal", writer->path);
    destroy(writer);
    if (!sound && access(log, F_OK) == 0)
        wm_add_cause(error, "keep %s beside it, which holds the newest rows", log);
    free(log);
    return sound;
}
