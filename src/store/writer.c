#include "store/database.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

extern const char wm_schema[];

static void note_failure(struct wm_writer *writer)
{
    if (!writer->error.reason)
        wm_fail(&writer->error, WM_SYSTEM_ERROR, "cannot write %s: %s", writer->path,
                sqlite3_errmsg(writer->db));
}

int64_t wm_writer_execute(struct wm_writer *writer, const char *format, ...)
{
    if (writer->error.reason)
        return 0;
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql || sqlite3_exec(writer->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(writer);
    sqlite3_free(sql);
    return sqlite3_last_insert_rowid(writer->db);
}

sqlite3_stmt *wm_writer_prepare(struct wm_writer *writer, const char *sql)
{
    sqlite3_stmt *statement = wm_statement(writer->db, sql);
    if (!statement)
        note_failure(writer);
    return statement;
}

int64_t wm_writer_step(struct wm_writer *writer, sqlite3_stmt *statement)
{
    int result = writer->error.reason ? SQLITE_DONE : sqlite3_step(statement);
    int64_t first = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        note_failure(writer);
    sqlite3_reset(statement);
    return first;
}

static char *dump_alternatives(const struct wm_problem *problem)
{
    json_t *array = wm_alternatives_to_json(problem);
    char *text = json_dumps(array, JSON_COMPACT);
    json_decref(array);
    return text;
}

/* Binds the timeline, then the texts. */
static void insert_texts(struct wm_writer *writer, const char *sql, int64_t timeline,
                         const char *const *texts, size_t count)
{
    sqlite3_stmt *insert = wm_writer_prepare(writer, sql);
    sqlite3_bind_int64(insert, 1, timeline);
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_text(insert, (int)i + 2, texts[i], -1, SQLITE_STATIC);
    wm_writer_step(writer, insert);
}

void wm_writer_store_metric(struct wm_writer *writer, int64_t timeline,
                            const struct wm_metric *metric)
{
    const struct wm_problem *problem = &metric->problem;
    char *notes = metric->notes.count ? wm_strings_join(&metric->notes, "\n") : NULL;
    char *alternatives = problem->alternative_count ? dump_alternatives(problem) : NULL;
    const char *texts[] = {metric->request,    metric->unit,
                           metric->formula,    metric->proxy ? "1" : "0",
                           notes ? notes : "", wm_reason_name(problem->reason),
                           problem->message,   alternatives ? alternatives : "[]"};
    insert_texts(writer,
                 "INSERT INTO metrics VALUES (NULL, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, nullif(?1, 0))",
                 timeline, texts, WM_COUNT_OF(texts));
    free(alternatives);
    free(notes);
}

void wm_writer_store_counter(struct wm_writer *writer, int64_t timeline,
                             const struct wm_counter *counter)
{
    const char *texts[] = {counter->name, counter->unit,
                           counter->combine == WM_COMBINE_SUM ? "sum" : "mean"};
    insert_texts(writer, "INSERT INTO counters VALUES (NULL, ?2, ?3, ?4, nullif(?1, 0))", timeline,
                 texts, WM_COUNT_OF(texts));
}

void wm_writer_add_metric(struct wm_writer *writer, const struct wm_metric *metric)
{
    wm_writer_store_metric(writer, 0, metric);
}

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
        note_failure(writer);
    bool sound = is_sound(writer, error);
    char *log = wm_format("%s-wal", writer->path);
    destroy(writer);
    if (!sound && access(log, F_OK) == 0)
        wm_add_cause(error, "keep %s beside it, which holds the newest rows", log);
    free(log);
    return sound;
}

void wm_writer_set_info(struct wm_writer *writer, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *value = wm_vformat(format, arguments);
    va_end(arguments);
    wm_writer_execute(writer, "INSERT OR REPLACE INTO info VALUES (%Q, %Q)", key, value);
    free(value);
}

int64_t wm_writer_add_finding(struct wm_writer *writer, const struct wm_problem *problem)
{
    sqlite3_stmt *find = wm_writer_prepare(writer, "SELECT id FROM findings WHERE message = ?");
    sqlite3_bind_text(find, 1, problem->message, -1, SQLITE_STATIC);
    int64_t id = wm_writer_step(writer, find);
    if (id)
        return id;
    char *alternatives = dump_alternatives(problem);
    id = wm_writer_execute(writer, "INSERT INTO findings VALUES (NULL, %Q, %Q, %Q)",
                           wm_reason_name(problem->reason), problem->message, alternatives);
    free(alternatives);
    return id;
}

int64_t wm_writer_add_context(struct wm_writer *writer, const struct wm_context *context)
{
    return wm_writer_execute(writer, "INSERT INTO contexts VALUES (NULL, %d, %d, %Q, %Q, %Q, %Q)",
                             context->pid, context->gpu, context->device, context->chip,
                             context->rank, context->host);
}

int64_t wm_writer_add_range(struct wm_writer *writer, const char *name, int64_t parent)
{
    sqlite3_stmt *find = wm_writer_prepare(
        writer, "SELECT id FROM ranges WHERE name = ? AND parent IS nullif(?, 0)");
    sqlite3_bind_text(find, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(find, 2, parent);
    int64_t id = wm_writer_step(writer, find);
    return id ? id
              : wm_writer_execute(writer, "INSERT INTO ranges VALUES (NULL, %Q, nullif(%lld, 0))",
                                  name, (long long)parent);
}

void wm_writer_add_span(struct wm_writer *writer, const struct wm_span *span)
{
    if (!writer->add_span)
        writer->add_span = wm_writer_prepare(writer, "INSERT INTO spans VALUES (?, ?, ?, ?, ?)");
    const int64_t cells[] = {span->range, span->pid, span->thread, span->start_ns, span->end_ns};
    for (size_t i = 0; i < WM_COUNT_OF(cells); i++)
        sqlite3_bind_int64(writer->add_span, (int)i + 1, cells[i]);
    wm_writer_step(writer, writer->add_span);
}

int64_t wm_writer_add_kernel(struct wm_writer *writer, const struct wm_kernel *kernel)
{
    return wm_writer_execute(writer, "INSERT INTO kernels VALUES (NULL, %Q, %Q, %Q, %Q)",
                             kernel->name, kernel->symbol, wm_kernel_kind(kernel),
                             kernel->not_replayed);
}
