/* Reads the counters and metrics of the launches and of each timeline. */
#include "store/database.h"

#include <stdlib.h>

#include "base/text.h"
#include "store/cells.h"

/* The cell before those that describe a counter or metric. */
enum {
    OWNER = 0
};

static void read_counter(struct wm_request *request, sqlite3_stmt *row)
{
    *WM_APPEND(request->counters, request->counter_count) =
        (struct wm_counter){.name = copy_at(row, 1),
                            .unit = copy_at(row, 2),
                            .scale = 1,
                            .combine = equals_at(row, 3, "sum") ? WM_COMBINE_SUM : WM_COMBINE_MEAN};
}

static void read_metric(struct wm_request *request, sqlite3_stmt *row)
{
    struct wm_metric *metric = WM_APPEND(request->metrics, request->metric_count);
    metric->request = copy_at(row, 1);
    metric->unit = copy_at(row, 2);
    metric->proxy = sqlite3_column_int(row, 4);
    if (text_at(row, 5))
        wm_strings_split(&metric->notes, text_at(row, 5), "\n");
    read_problem(row, 6, &metric->problem);
    if (!metric->problem.reason)
        metric->formula = copy_at(row, 3);
}

/* One table's rows in the order of their owners: 0 for the launches, else a timeline's id. */
struct cursor {
    const char *source;
    void (*read)(struct wm_request *request, sqlite3_stmt *row);
    sqlite3_stmt *row;
    int result;
};

static void begin(struct cursor *cursor, const struct wm_recording *recording)
{
    const char *owner = recording->version > 1 ? "CAST(timeline AS INTEGER)" : "NULL";
    char *sql =
        wm_format("SELECT CASE WHEN %s BETWEEN 1 AND ? THEN %s ELSE 0 END, %s ORDER BY 1, id",
                  owner, owner, cursor->source);
    cursor->row = wm_statement(recording->db, sql);
    free(sql);
    sqlite3_bind_int64(cursor->row, 1, (int64_t)recording->timeline_count);
    cursor->result = cursor->row ? sqlite3_step(cursor->row) : SQLITE_ERROR;
}

/* Two requests have the same spelling only if they are equal. */
static void take_rows(struct cursor *cursor, size_t owner, struct wm_request *request,
                      FILE *spelling)
{
    sqlite3_stmt *row = cursor->row;
    for (; cursor->result == SQLITE_ROW && (size_t)sqlite3_column_int64(row, OWNER) == owner;
         cursor->result = sqlite3_step(row)) {
        cursor->read(request, row);
        for (int i = OWNER + 1; i < sqlite3_column_count(row); i++) {
            const char *text = text_at(row, i);
            fprintf(spelling, "%zu:%s", text ? strlen(text) + 1 : 0, text ? text : "");
        }
    }
    fputc(';', spelling);
}

/* Takes the request, and gives the index of the lineup that equals it. */
static size_t find_lineup(struct wm_recording *recording, json_t *known, const char *spelling,
                          struct wm_request *request)
{
    const json_t *found = json_object_get(known, spelling);
    if (found) {
        wm_request_clear(request);
        return (size_t)json_integer_value(found);
    }
    size_t index = recording->lineup_count;
    *WM_APPEND(recording->lineups, recording->lineup_count) = *request;
    if (index > 0)
        json_object_set_new_nocheck(known, spelling, json_integer((json_int_t)index));
    return index;
}

bool wm_recording_read_requests(struct wm_recording *recording, struct wm_problem *error)
{
    struct cursor cursors[] = {
        {.source = "name, unit, combine FROM counters", .read = read_counter},
        {.source = "name, unit, formula, proxy, notes, reason, message, alternatives FROM metrics",
         .read = read_metric}};
    bool read = true;
    for (struct cursor *each = cursors; read && each < cursors + WM_COUNT_OF(cursors); each++) {
        begin(each, recording);
        read = each->result == SQLITE_ROW ||
               wm_recording_finish(recording, each->row, each->result, error);
    }
    json_t *known = json_object();
    for (size_t owner = 0; read && owner <= recording->timeline_count; owner++) {
        struct wm_request request = {0};
        char *text;
        size_t length;
        FILE *spelling = wm_open_text(&text, &length);
        for (size_t i = 0; i < WM_COUNT_OF(cursors); i++)
            take_rows(&cursors[i], owner, &request, spelling);
        fclose(spelling);
        if (owner) {
            struct wm_timeline *timeline = &recording->timelines[owner - 1];
            timeline->lineup = find_lineup(recording, known, text, &request);
            timeline->request = recording->lineups[timeline->lineup];
        } else {
            recording->request = request;
        }
        free(text);
    }
    json_decref(known);
    for (size_t i = 0; read && i < WM_COUNT_OF(cursors); i++)
        read = wm_recording_finish(recording, cursors[i].row, cursors[i].result, error);
    return read;
}
