#include "store/windows.h"

#include <math.h>

#include "store/database.h"

/* A window's launches may run this long after it. */
#define MARGIN "5000000000"
#define THINNED_WINDOWS                                                                            \
    "windows AS w JOIN thinned AS t ON w.start_ns > t.start_ns AND w.end_ns < t.end_ns - " MARGIN

void wm_writer_set_window(struct wm_writer *writer, const struct wm_window *window)
{
    sqlite3_stmt *insert = wm_writer_prepare(
        writer, "INSERT OR REPLACE INTO windows VALUES (?1, ?2, ?3, ?4, ?10, ?5, ?6, ?7, ?8, ?11, "
                "?12, ?13, ?9, ?14)");
    const int64_t integers[] = {
        window->context, window->period.start_ns, window->period.end_ns, window->is_pause,
        window->hand,    (int64_t)window->count,  window->length_ns,     window->hole_ns,
        window->cut_ns};
    /* SQLite takes NaN as NULL. */
    const double reals[] = {window->extra, window->stood_ns, window->hole_work, window->stood_work,
                            window->extra_before_cut};
    int place = 0;
    for (size_t i = 0; i < WM_COUNT_OF(integers); i++)
        sqlite3_bind_int64(insert, ++place, integers[i]);
    for (size_t i = 0; i < WM_COUNT_OF(reals); i++)
        sqlite3_bind_double(insert, ++place, reals[i]);
    wm_writer_step(writer, insert);
}

void wm_writer_join_windows(struct wm_writer *writer)
{
    /* The first of each group takes the sums, and covers the others, which then go. */
    wm_writer_execute(
        writer,
        "REPLACE INTO windows SELECT context, min(w.start_ns), max(w.end_ns), pause, 0, hand, "
        "sum(count), sum(length_ns), sum(hole_ns), sum(stood_ns), sum(hole_work), sum(stood_work), "
        "0, 0 FROM " THINNED_WINDOWS
        " GROUP BY t.start_ns, context, pause, hand, hole_work IS NULL; "
        "DELETE FROM windows WHERE (context, start_ns) IN (SELECT context, w.start_ns "
        "FROM " THINNED_WINDOWS " EXCEPT SELECT context, min(w.start_ns) FROM " THINNED_WINDOWS
        " GROUP BY t.start_ns, context, pause, hand, hole_work IS NULL)");
}

static double real_at(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static bool is_amount(double number)
{
    return number >= 0 && number < 1e300;
}

static bool is_valid(const struct wm_recording *recording, const struct wm_window *window)
{
    return (uint64_t)window->context - 1 < recording->context_count &&
           window->period.start_ns <= window->period.end_ns && window->hand < WM_HANDS &&
           window->extra >= 0 && window->extra < 1e9 && window->extra_before_cut >= 0 &&
           window->extra_before_cut < 1e9 && window->length_ns >= 0 && window->hole_ns >= 0 &&
           is_amount(window->stood_ns) &&
           (isnan(window->hole_work) ||
            (is_amount(window->hole_work) && is_amount(window->stood_work)));
}

bool wm_recording_read_windows(struct wm_recording *recording, struct wm_problem *error)
{
    if (sqlite3_table_column_metadata(recording->db, NULL, "windows", NULL, NULL, NULL, NULL, NULL,
                                      NULL) != SQLITE_OK)
        return true;
    sqlite3_stmt *row = wm_statement(recording->db, "SELECT * FROM windows ORDER BY 1, 2");
    int result = SQLITE_ERROR;
    while (row && !error->reason && (result = sqlite3_step(row)) == SQLITE_ROW) {
        struct wm_window window = {.context = sqlite3_column_int64(row, 0),
                                   .period = {wm_time_at(row, 1), wm_time_at(row, 2)},
                                   .is_pause = sqlite3_column_int(row, 3),
                                   .extra = real_at(row, 4),
                                   .hand = (unsigned)sqlite3_column_int(row, 5),
                                   .count = (uint64_t)sqlite3_column_int64(row, 6),
                                   .length_ns = wm_time_at(row, 7),
                                   .hole_ns = wm_time_at(row, 8),
                                   .stood_ns = real_at(row, 9),
                                   .hole_work = real_at(row, 10),
                                   .stood_work = real_at(row, 11),
                                   .cut_ns = sqlite3_column_int64(row, 12),
                                   .extra_before_cut = sqlite3_column_double(row, 13)};
        if (is_valid(recording, &window))
            *WM_APPEND(recording->windows, recording->window_count) = window;
        else
            wm_recording_damaged(recording, "a row of windows is damaged", error);
    }
    return wm_recording_finish(recording, row, result, error);
}

static size_t first_from(const struct wm_recording *recording, int64_t context)
{
    size_t low = 0, high = recording->window_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (recording->windows[middle].context < context)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct wm_window *wm_recording_window_of(const struct wm_recording *recording,
                                               const struct wm_launch *launch)
{
    size_t first = first_from(recording, launch->context);
    size_t count = first_from(recording, launch->context + 1) - first;
    ptrdiff_t index = count ? wm_window_of(&recording->windows[first], count, launch) : -1;
    return index < 0 ? NULL : &recording->windows[first + (size_t)index];
}
