#include "import/timelines/monitor_series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"

/* DCGM's marks for no value are the largest numbers of a type, and some versions print them. */
static bool is_blank_mark(double value)
{
    return (value >= 0x7ffffff0 && value <= 0x7ffffff3) || value >= 0x1p47;
}

static bool read_number(const char *cell, struct wm_number *number)
{
    return cell && wm_read_number(cell, number) && !strpbrk(number->rest, "0123456789x:.") &&
           !is_blank_mark(number->with_point);
}

void wm_monitor_series_survey(struct wm_monitor_series *series,
                              const struct wm_monitor_table *table,
                              const struct wm_monitor_row *row, struct wm_notation *notation,
                              uint64_t line)
{
    series->rows++;
    for (size_t i = 0; i < table->column_count; i++) {
        struct wm_number number;
        if (read_number(row->cells[i], &number)) {
            series->columns[i].has_number = true;
            series->columns[i].has_nonzero |= number.with_point != 0;
            wm_notation_learn(notation, &number, line);
        } else if (row->cells[i] && !*series->columns[i].absence) {
            snprintf(series->columns[i].absence, sizeof(series->columns[i].absence), "%s",
                     row->cells[i]);
        }
    }
}

void wm_monitor_series_doubt_zeros(struct wm_monitor_series *series,
                                   const struct wm_monitor_table *table)
{
    bool shares_memory = false;
    for (size_t i = 0; i < table->column_count; i++)
        shares_memory |= strcmp(table->columns[i].absence, "memory") == 0 &&
                         *series->columns[i].absence && !series->columns[i].has_number;
    for (size_t i = 0; shares_memory && i < table->column_count; i++)
        if (strcmp(table->columns[i].absence, "traffic") == 0 && series->columns[i].has_number &&
            !series->columns[i].has_nonzero) {
            series->columns[i].has_number = false;
            snprintf(series->columns[i].absence, sizeof(series->columns[i].absence), "0");
        }
}

static void explain(const struct wm_monitor_series *series, const struct wm_monitor_column *column,
                    const char *word, struct wm_problem *problem)
{
    const struct wm_table *table = wm_data(WM_DATA_MONITOR_ABSENCES);
    size_t row = 0;
    for (; row + 1 < table->rows; row++) {
        const char *kind = wm_table_cell(table, row, "absence");
        uint64_t most_rows = strtoull(wm_table_cell(table, row, "rows"), NULL, 10);
        if ((!*kind || wm_cell_has(kind, column->absence)) &&
            strstr(word, wm_table_cell(table, row, "word")) &&
            (!most_rows || series->rows <= most_rows))
            break;
    }
    wm_fail(problem, wm_reason_from_name(wm_table_cell(table, row, "reason")),
            "%s is always %s: %s", column->heading, word, wm_table_cell(table, row, "cause"));
    wm_offer_command(problem, wm_table_cell(table, row, "command"),
                     wm_table_cell(table, row, "note"));
}

void wm_monitor_series_request(struct wm_monitor_series *series,
                               const struct wm_monitor_table *table, const char *suffix,
                               struct wm_request *request)
{
    struct wm_strings names = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct wm_monitor_column *column = &table->columns[i];
        const char *word = series->columns[i].absence;
        series->columns[i].counter = -1;
        /* Other words are no measurements, as in "P0" and "Default". */
        bool is_absent = *word && (*column->unit || wm_is_absent(word) || *word == '[');
        if (!series->columns[i].has_number && !is_absent)
            continue;
        bool is_first = wm_strings_find(&names, column->name) < 0;
        wm_strings_add(&names, column->name);
        char *name = wm_format("%s%s", is_first ? column->name : column->heading, suffix);
        if (series->columns[i].has_number) {
            series->columns[i].counter = (ptrdiff_t)request->counter_count;
            wm_add_series(request,
                          &(struct wm_foreign_metric){.name = name,
                                                      .unit = column->unit,
                                                      .counter = column->name,
                                                      .kind = WM_KIND_LEVEL,
                                                      .note = *column->note ? column->note : NULL});
            if (*word && wm_cell_has("counter gpm", column->absence))
                wm_strings_add(&request->metrics[request->metric_count - 1].notes,
                               "it has no value in its first samples, or while another profiler "
                               "holds the counters");
        } else {
            struct wm_metric *metric = WM_APPEND(request->metrics, request->metric_count);
            *metric =
                (struct wm_metric){.request = wm_strdup(name), .unit = wm_strdup(column->unit)};
            explain(series, column, word, &metric->problem);
        }
        free(name);
    }
    wm_strings_clear(&names);
}

void wm_monitor_series_values(const struct wm_monitor_series *series,
                              const struct wm_monitor_table *table,
                              const struct wm_monitor_row *row, const struct wm_notation *notation,
                              double *values)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct wm_number number;
        if (series->columns[i].counter >= 0)
            values[series->columns[i].counter] =
                read_number(row->cells[i], &number)
                    ? wm_notation_value(notation, &number) * table->columns[i].scale
                    : NAN;
    }
}
