/* Saves an open recording as a file of its own. */
#include "store/database.h"

#include <stdlib.h>

#include "base/secrets.h"

static void mask(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_text(call, wm_mask_secrets((const char *)sqlite3_value_text(arguments[0])), -1,
                        free);
}

/* Texts are masked one by one, so that the JSON around them stays whole. */
static void mask_alternatives(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct wm_problem problem = {0};
    json_t *array = json_loads((const char *)sqlite3_value_text(arguments[0]), 0, NULL);
    wm_alternatives_from_json(&problem, array);
    sqlite3_result_text(call, wm_dump_alternatives(&problem), -1, free);
    json_decref(array);
    wm_problem_clear(&problem);
}

/* An older warpmeter stored secrets, and may have left the file in need of a log. */
static bool clean(sqlite3 *copy)
{
    sqlite3_create_function(copy, "mask", 1, SQLITE_UTF8, NULL, mask, NULL, NULL);
    sqlite3_create_function(copy, "mask_alternatives", 1, SQLITE_UTF8, NULL, mask_alternatives,
                            NULL, NULL);
#define MASK_PROBLEMS(table)                                                                       \
    "UPDATE " table " SET message = mask(message), alternatives = "                                \
    "mask_alternatives(alternatives);"
    return sqlite3_exec(copy,
                        "PRAGMA journal_mode = OFF; PRAGMA secure_delete = ON; BEGIN; UPDATE info "
                        "SET value = mask(value);" MASK_PROBLEMS("findings")
                            MASK_PROBLEMS("metrics") "COMMIT",
                        NULL, NULL, NULL) == SQLITE_OK;
#undef MASK_PROBLEMS
}

static bool back_up(sqlite3 *from, sqlite3 *to)
{
    sqlite3_exec(to, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    bool whole = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    return whole;
}

bool wm_recording_copy(const struct wm_recording *recording, const char *path,
                       struct wm_problem *error)
{
    sqlite3 *copy;
    bool whole =
        wm_connect(path, WM_WRITE_ALONE, &copy) == SQLITE_OK && back_up(recording->db, copy);
    if (whole) {
        /* Only a new connection sees the journal mode that came with the pages. */
        wm_database_close(copy);
        whole = wm_connect(path, WM_WRITE_ALONE, &copy) == SQLITE_OK && clean(copy);
    }
    if (!whole)
        wm_fail(error, WM_SYSTEM_ERROR, "cannot copy %s: %s", recording->path,
                sqlite3_errmsg(copy));
    wm_database_close(copy);
    return whole;
}
