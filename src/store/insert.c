/* Runs a writer's SQL, and keeps its first failure. */
#include "store/database.h"

void wm_writer_note_failure(struct wm_writer *writer)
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
        wm_writer_note_failure(writer);
    sqlite3_free(sql);
    return sqlite3_last_insert_rowid(writer->db);
}

sqlite3_stmt *wm_writer_prepare(struct wm_writer *writer, const char *sql)
{
    sqlite3_stmt *statement = wm_statement(writer->db, sql);
    if (!statement)
        wm_writer_note_failure(writer);
    return statement;
}

int64_t wm_writer_step(struct wm_writer *writer, sqlite3_stmt *statement)
{
    int result = writer->error.reason ? SQLITE_DONE : sqlite3_step(statement);
    int64_t first = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        wm_writer_note_failure(writer);
    sqlite3_reset(statement);
    return first;
}
