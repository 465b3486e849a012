#include "import/timelines/foreign_db.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "store/database.h"

enum {
    HEADER_BYTES = 100,
    PAGE_SIZE_OFFSET = 16,
    PAGE_COUNT_OFFSET = 28,
    LONGEST_ROW_BYTES = 16 << 20,
    STEPS_BETWEEN_CHECKS = 10000,
    /* Real exports take under 5. It ends pages that form loops, and joins without an index. */
    STEPS_FOR_EACH_BYTE = 200,
};

#define LATEST_NS (INT64_C(1) << 61)

bool wm_is_sqlite(const struct wm_input *input)
{
    return input->head_size >= HEADER_BYTES && strcmp(input->head, "SQLite format 3") == 0;
}

static uint64_t big_endian(const char *bytes, size_t count)
{
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static int has_run_too_long(void *argument)
{
    struct wm_foreign_db *file = argument;
    if (file->steps_left < STEPS_BETWEEN_CHECKS) {
        wm_foreign_note_damage(file, "it takes far more work to read than a file of its size");
        return true;
    }
    file->steps_left -= STEPS_BETWEEN_CHECKS;
    return false;
}

bool wm_foreign_open(struct wm_foreign_db *file, const struct wm_input *input,
                     struct wm_problem *error)
{
    uint64_t page = big_endian(input->head + PAGE_SIZE_OFFSET, 2);
    *file = (struct wm_foreign_db){.whole_size = (page == 1 ? 65536 : page) *
                                                 big_endian(input->head + PAGE_COUNT_OFFSET, 4),
                                   .steps_left = input->size * STEPS_FOR_EACH_BYTE};
    file->cut_short = file->whole_size > input->size;
    if (wm_connect(input->path, WM_READ_ALONE, &file->db) != SQLITE_OK)
        return wm_fail(error, WM_BAD_FILE, "cannot read %s: %s", input->name,
                       sqlite3_errmsg(file->db));

    sqlite3_drop_modules(file->db, (const char *[]){"json_each", NULL});
    sqlite3_limit(file->db, SQLITE_LIMIT_LENGTH, LONGEST_ROW_BYTES);
    sqlite3_progress_handler(file->db, STEPS_BETWEEN_CHECKS, has_run_too_long, file);
    /* Despite its name, this is what makes SQLite read the rest of a file that lacks pages. */
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    sqlite3_exec(file->db, "PRAGMA cell_size_check = ON; PRAGMA temp_store = FILE; BEGIN", NULL,
                 NULL, NULL);
    return true;
}

void wm_foreign_close(struct wm_foreign_db *file)
{
    sqlite3_close(file->db);
    free(file->damage);
    wm_strings_clear(&file->selects);
}

void wm_foreign_note_damage(struct wm_foreign_db *file, const char *damage)
{
    if (!file->damage)
        file->damage = wm_strdup(damage);
}

/* SQLite's longer messages may quote the file. */
static void note_failure(struct wm_foreign_db *file)
{
    wm_foreign_note_damage(file, sqlite3_errstr(sqlite3_errcode(file->db)));
}

sqlite3_stmt *wm_foreign_query(struct wm_foreign_db *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = wm_vformat(format, arguments);
    va_end(arguments);
    sqlite3_stmt *row = NULL;
    if (sqlite3_prepare_v2(file->db, sql, -1, &row, NULL) != SQLITE_OK)
        note_failure(file);
    free(sql);
    return row;
}

bool wm_foreign_step(struct wm_foreign_db *file, sqlite3_stmt *row)
{
    int result = row ? sqlite3_step(row) : SQLITE_DONE;
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        note_failure(file);
    return result == SQLITE_ROW;
}

/* Leaves out generated columns, which are the file's own SQL. A view has none. */
static void list_columns(struct wm_foreign_db *file, const char *table, struct wm_strings *columns)
{
    if (sqlite3_table_column_metadata(file->db, "main", table, NULL, NULL, NULL, NULL, NULL,
                                      NULL) != SQLITE_OK)
        return;
    sqlite3_stmt *row = wm_foreign_query(file, "PRAGMA table_info(%s)", table);
    while (wm_foreign_step(file, row))
        if (wm_foreign_text(row, 1))
            wm_strings_add(columns, wm_foreign_text(row, 1));
    sqlite3_finalize(row);
}

bool wm_foreign_has(struct wm_foreign_db *file, const char *table, const char *column)
{
    struct wm_strings columns = {0};
    list_columns(file, table, &columns);
    bool has = column ? wm_strings_find(&columns, column) >= 0 : columns.count > 0;
    wm_strings_clear(&columns);
    return has;
}

static char *select_column(const char *choices, const struct wm_strings *present)
{
    struct wm_strings names = {0}, found = {0};
    wm_strings_split(&names, choices, "|");
    for (size_t i = 0; i < names.count; i++)
        if (wm_strings_find(present, names.items[i]) >= 0)
            wm_strings_take(&found, wm_format("[%s]", names.items[i]));
    char *list = wm_strings_join(&found, ", ");
    char *column = wm_format(found.count > 1 ? "coalesce(%s) AS [%s]" : "%s AS [%s]",
                             found.count ? list : "NULL", names.items[0]);
    free(list);
    wm_strings_clear(&names);
    wm_strings_clear(&found);
    return column;
}

static bool is_sound(struct wm_foreign_db *file, const char *table)
{
    sqlite3_stmt *row =
        file->cut_short ? NULL : wm_foreign_query(file, "SELECT count(*) FROM %s", table);
    bool sound = wm_foreign_step(file, row);
    sqlite3_finalize(row);
    return sound;
}

/* A sort that meets damage gives nothing, so it has to stop before that. What is lost of the last
 * page reads as rows of NULL. */
static uint64_t count_readable(struct wm_foreign_db *file, const char *select)
{
    sqlite3_stmt *row = wm_foreign_query(file, "%s", select);
    uint64_t count = 0;
    while (wm_foreign_step(file, row) && sqlite3_column_type(row, 0) != SQLITE_NULL)
        count++;
    sqlite3_finalize(row);
    return count;
}

const char *wm_foreign_rows(struct wm_foreign_db *file, const char *table, const char *columns)
{
    struct wm_strings present = {0}, wanted = {0}, selected = {0};
    list_columns(file, table, &present);
    wm_strings_split(&wanted, columns, " ");
    for (size_t i = 0; i < wanted.count; i++)
        wm_strings_take(&selected, select_column(wanted.items[i], &present));
    char *list = wm_strings_join(&selected, ", ");
    char *select = wm_format("SELECT %s FROM %s NOT INDEXED", list, table);
    char *rows = !present.count ? wm_format("(SELECT %s WHERE 0)", list)
                 : is_sound(file, table)
                     ? wm_format("(%s)", select)
                     : wm_format("(%s LIMIT %" PRIu64 ")", select, count_readable(file, select));
    wm_strings_take(&file->selects, rows);
    free(select);
    free(list);
    wm_strings_clear(&selected);
    wm_strings_clear(&wanted);
    wm_strings_clear(&present);
    return rows;
}

bool wm_foreign_time(sqlite3_stmt *row, int column, int64_t *time_ns)
{
    int type = sqlite3_column_type(row, column);
    *time_ns = sqlite3_column_int64(row, column);
    return (type == SQLITE_INTEGER || type == SQLITE_FLOAT) && *time_ns > -LATEST_NS &&
           *time_ns < LATEST_NS;
}
