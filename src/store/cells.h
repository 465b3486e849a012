/* The cells of a row, as the readers of this folder take them. */
#ifndef WM_STORE_CELLS_H
#define WM_STORE_CELLS_H

#include <sqlite3.h>
#include <string.h>

#include "base/secrets.h"
#include "model/recording.h"

static inline const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static inline char *copy_at(sqlite3_stmt *row, int column)
{
    const char *text = text_at(row, column);
    return wm_strdup(text ? text : "");
}

static inline bool equals_at(sqlite3_stmt *row, int column, const char *expected)
{
    const char *text = text_at(row, column);
    return text && strcmp(text, expected) == 0;
}

/* From the columns reason, message and alternatives. */
static inline void read_problem(sqlite3_stmt *row, int first, struct wm_problem *problem)
{
    problem->reason = wm_reason_from_name(text_at(row, first));
    if (!problem->reason)
        return;
    const char *message = text_at(row, first + 1);
    problem->message = wm_mask_secrets(message ? message : "");
    json_t *alternatives = json_loads(text_at(row, first + 2), 0, NULL);
    wm_alternatives_from_json(problem, alternatives);
    json_decref(alternatives);
}

#endif
