#include "import/timelines/monitor_table.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/data.h"
#include "import/builder/naming.h"
#include "import/text/number.h"

#define QUERY_OPTION "--query-gpu="
#define DIGITS "0123456789"

static const struct wm_monitor_format dcgm = {"dcgmi-dmon", "dcgm", {{" -d", 1}, {" --delay", 1}}};
static const struct wm_monitor_format dmon = {
    "nvidia-smi-dmon", "nvidia-smi", {{" -d", 1000}, {" --delay", 1000}}};
static const struct wm_monitor_format query = {
    "nvidia-smi-query",
    "nvidia-smi",
    {{" -lms", 1}, {" --loop-ms", 1}, {" -l", 1000}, {" --loop", 1000}}};

static ptrdiff_t row_of(const struct wm_monitor_format *format, const char *heading)
{
    const struct wm_table *table = wm_data(WM_DATA_MONITORS);
    char spelt[64];
    snprintf(spelt, sizeof(spelt), "%s", heading);
    /* The two other formats differ in their letter case. */
    for (char *at = spelt; format == &query && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (size_t row = 0; row < table->rows; row++)
        if (strcmp(wm_table_cell(table, row, "format"), format->name) == 0 &&
            wm_cell_matches(wm_table_cell(table, row, "headings"), spelt))
            return (ptrdiff_t)row;
    return -1;
}

static const char *fact(ptrdiff_t row, const char *column)
{
    return row < 0 ? "" : wm_table_cell(wm_data(WM_DATA_MONITORS), (size_t)row, column);
}

/* Cuts " [unit]" off a heading. */
static const char *cut_unit(char *heading)
{
    char *bracket = strchr(heading, '[');
    if (!bracket)
        return "";
    bracket[strcspn(bracket, "]")] = 0;
    *(bracket > heading && bracket[-1] == ' ' ? bracket - 1 : bracket) = 0;
    return bracket + 1;
}

static void split(struct wm_monitor_table *table, const char *text, char delimiter, size_t gap)
{
    if (delimiter)
        wm_cells_from_csv(&table->cells, text, delimiter);
    else
        wm_cells_from_gaps(&table->cells, text, gap, 0);
    table->cells.count = wm_cells_filled(&table->cells);
}

/* The format under which the cells have a column of measurements, and one that tells of the rest.
 */
static const struct wm_monitor_format *format_of(const struct wm_cells *cells, bool has_mark)
{
    const struct wm_monitor_format *const formats[] = {&dcgm, &dmon, &query};
    for (size_t i = 0; i < WM_COUNT_OF(formats) && cells->count <= WM_MONITOR_MOST_COLUMNS; i++) {
        bool has_entity = false, has_field = false, has_number = false, is_other = false;
        for (size_t j = 0; j < cells->count; j++) {
            char heading[64];
            snprintf(heading, sizeof(heading), "%s", cells->items[j]);
            cut_unit(heading);
            ptrdiff_t row = row_of(formats[i], heading);
            has_entity |= strcmp(fact(row, "role"), "entity") == 0;
            is_other |= strcmp(fact(row, "role"), "other") == 0;
            has_field |= *fact(row, "name") != 0;
            has_number |= isdigit((unsigned char)*heading) || strchr(heading, '=');
        }
        bool is_known = formats[i] == &query ? has_field && !has_mark
                        : formats[i] == &dcgm
                            ? has_entity && (has_field || strcmp(*cells->items, "Entity") == 0)
                            : has_entity && (has_field || has_mark);
        if (is_known && !has_number && !is_other && (cells->count > 1 || formats[i] == &query))
            return formats[i];
    }
    return NULL;
}

static ptrdiff_t column_for(struct wm_monitor_table *table, const char *heading, const char *unit,
                            ptrdiff_t row)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].heading, heading) == 0)
            return (ptrdiff_t)i;
    if (table->column_count == WM_MONITOR_MOST_COLUMNS)
        return -1;
    struct wm_monitor_column *column = WM_APPEND(table->columns, table->column_count);
    *column = (struct wm_monitor_column){
        .heading = wm_strdup(heading),
        .name = wm_strdup(*fact(row, "name") ? fact(row, "name") : heading),
        .note = fact(row, "note"),
        .absence = fact(row, "absence")};
    column->unit =
        wm_base_unit(*fact(row, "unit") ? fact(row, "unit") : unit, true, &column->scale);
    if (*fact(row, "scale"))
        column->scale *= strtod(fact(row, "scale"), NULL);
    return (ptrdiff_t)table->column_count - 1;
}

static void read_interval(struct wm_monitor_table *table)
{
    const double longest_ms = 86400e3;
    for (size_t i = 0;
         table->command && !table->interval_ns && i < WM_COUNT_OF(table->format->intervals); i++) {
        const char *option = table->format->intervals[i].option;
        const char *at = option ? strstr(table->command, option) : NULL;
        if (!at)
            continue;
        at += strlen(option);
        double milliseconds =
            strtod(at + (*at == '='), NULL) * table->format->intervals[i].milliseconds;
        if (milliseconds >= 1 && milliseconds <= longest_ms)
            table->interval_ns = llround(milliseconds * WM_MILLISECOND);
    }
}

static bool take_header(struct wm_monitor_table *table, const char *text)
{
    text += strspn(text, " \t");
    /* A spreadsheet may have put the mark in quotes. */
    char *plain = wm_strdup(text), *mark = plain + (*plain == '"');
    bool has_mark = *mark == '#';
    if (has_mark)
        *mark = ' ';
    const char *found = strpbrk(plain, strstr(plain, " [") ? ",;\t" : ",;");
    char delimiter = (char)(found ? *found : strstr(plain, " [") ? ',' : 0);
    split(table, plain, delimiter, 1);
    free(plain);
    const struct wm_monitor_format *format = format_of(&table->cells, has_mark);
    if (!format || (table->format && format != table->format))
        return false;
    table->format = format;
    table->delimiter = (char)(delimiter || format != &query ? delimiter : ',');
    wm_cells_take_header(&table->header, &table->cells);
    for (size_t i = 0; i < table->header.count; i++) {
        const char *unit = cut_unit(table->header.items[i]), *heading = table->header.items[i];
        ptrdiff_t row = row_of(format, heading);
        table->roles[i] = fact(row, "role");
        table->places[i] =
            *table->roles[i] || !*heading ? -1 : column_for(table, heading, unit, row);
    }
    table->last_row = (struct wm_monitor_look){0};
    read_interval(table);
    return true;
}

/* It gives the interval, and under --format=noheader the header too. */
static bool take_command(struct wm_monitor_table *table, const char *text)
{
    const char *command = strstr(text, "nvidia-smi ");
    if (!command && !(command = strstr(text, "dcgmi dmon")))
        return false;
    free(table->command);
    table->command = wm_strdup(command);
    const char *fields = strstr(command, QUERY_OPTION);
    if (!fields || !strstr(command, "noheader"))
        return false;
    fields += strlen(QUERY_OPTION);
    fields += strspn(fields, "\"'");
    char *header = wm_strndup(fields, strcspn(fields, " \"'"));
    bool taken = take_header(table, header);
    free(header);
    return taken;
}

/* nvidia-smi dmon has them under the header, for columns that the table lacks. */
static void take_units(struct wm_monitor_table *table, const char *text)
{
    split(table, text + 1, table->delimiter, 1);
    for (size_t i = 0; table->cells.count == table->header.count && i < table->header.count; i++) {
        struct wm_monitor_column *column =
            table->places[i] < 0 ? NULL : &table->columns[table->places[i]];
        if (column && !*column->unit &&
            wm_cell_matches("% W *B *B/s *Hz", table->cells.items[i]) != 0) {
            free(column->unit);
            column->unit = wm_base_unit(table->cells.items[i], true, &column->scale);
        }
    }
}

static void read_time(const char *text, bool is_date, struct wm_monitor_row *row)
{
    static const char *const forms[] = {"%Y/%m/%d %T", "%Y-%m-%d %T", "%Y-%m-%dT%T", "%T",
                                        "%Y%m%d"};
    for (size_t i = is_date ? WM_COUNT_OF(forms) - 1 : 0; i < WM_COUNT_OF(forms) - !is_date; i++) {
        struct tm time = {.tm_year = 70, .tm_mday = 1};
        const char *rest = strptime(text, forms[i], &time);
        if (!rest || time.tm_year < 70 || time.tm_year >= 200)
            continue;
        row->time_ns = (row->time_ns < 0 ? 0 : row->time_ns) + timegm(&time) * (int64_t)WM_SECOND;
        row->has_whole_seconds = *rest != '.' && *rest != ',';
        int64_t place = WM_SECOND;
        while (!row->has_whole_seconds && isdigit((unsigned char)*++rest))
            row->time_ns += (place /= 10) * (*rest - '0');
        return;
    }
}

static bool is_value(const char *text)
{
    struct wm_number number;
    return wm_read_number(text, &number) || wm_is_absent(text) || *text == '[' ||
           strcmp(text, "-") == 0;
}

static enum wm_monitor_line read_cells(struct wm_monitor_table *table, const struct wm_line *line,
                                       struct wm_monitor_row *row)
{
    const struct wm_cells *cells = &table->cells;
    size_t values = 0, words = 0, numbers = 0, units = 0;
    bool has_entity = table->format == &query;
    for (size_t i = 0; i < cells->count && i < table->header.count; i++) {
        const char *cell = cells->items[i], *role = table->roles[i];
        if (table->places[i] >= 0) {
            row->cells[table->places[i]] = cell;
            struct wm_number number;
            bool is_number =
                *table->columns[table->places[i]].unit && wm_read_number(cell, &number);
            numbers += is_number;
            units += is_number && *number.rest;
            values += is_value(cell);
            words += *cell && !is_value(cell) && *table->columns[table->places[i]].unit;
        } else if (strcmp(role, "entity") == 0 || (strcmp(role, "id") == 0 && !*row->entity)) {
            row->entity = cell;
            has_entity |= *cell && !cell[strspn(cell, DIGITS)];
        } else if (strcmp(role, "device") == 0) {
            row->device = cell;
        } else if (strcmp(role, "time") == 0 || strcmp(role, "date") == 0) {
            read_time(cell, *role == 'd', row);
        }
    }
    const struct wm_monitor_look *last = &table->last_row;
    struct wm_monitor_look look = {line->length, row->time_ns >= 0, units > 0};
    /* The program may print numbers too. */
    if (last->length &&
        ((last->has_time && !look.has_time) || (last->has_units && numbers && !units)))
        return line->unfinished || look.has_time ? WM_MONITOR_BROKEN : WM_MONITOR_OTHER;
    /* A number that ends the file may have lost digits, unless it reaches the end of its column. */
    bool is_cut = line->unfinished && cells->count &&
                  isdigit((unsigned char)line->text[line->length - 1]) &&
                  (table->delimiter || !last->length || line->length < last->length);
    if (has_entity && values && !words && cells->count == table->header.count && !is_cut) {
        table->last_row = look;
        return WM_MONITOR_ROW;
    }
    bool began = table->format == &query ? values > words && (cells->count > 1 || line->unfinished)
                                         : has_entity && (values > words || line->unfinished);
    return began || row->time_ns >= 0 ? WM_MONITOR_BROKEN : WM_MONITOR_OTHER;
}

static enum wm_monitor_line take_row(struct wm_monitor_table *table, const struct wm_line *line,
                                     struct wm_monitor_row *row)
{
    const char *text = line->text + strspn(line->text, " \t\"");
    *row = (struct wm_monitor_row){.entity = "", .instance = "", .device = "", .time_ns = -1};
    static const char *const kinds[] = {"GPU ", "GPU-I ", "GPU-CI "};
    const char *start = line->text;
    for (size_t i = 0; table->format == &dcgm && i < WM_COUNT_OF(kinds); i++)
        if (wm_starts_with(text, kinds[i])) {
            row->instance = i ? kinds[i] : "";
            start = text + strlen(kinds[i]);
        }
    split(table, start, table->delimiter, 1);
    /* DCGM's name of a GPU has spaces. */
    if (!table->delimiter && table->cells.count > table->header.count)
        split(table, start, 0, 2);
    return read_cells(table, line, row);
}

enum wm_monitor_line wm_monitor_take(struct wm_monitor_table *table, const struct wm_line *line,
                                     struct wm_monitor_row *row)
{
    const char *text = line->text + strspn(line->text, " \t");
    bool after_header = table->after_header;
    table->after_header = false;
    if (line->length >= BUFSIZ)
        return WM_MONITOR_OTHER;
    enum wm_monitor_line kind = table->header.count ? take_row(table, line, row) : WM_MONITOR_OTHER;
    if (kind == WM_MONITOR_ROW)
        return kind;
    if (take_command(table, text) || take_header(table, text)) {
        table->after_header = true;
        return WM_MONITOR_HEADER;
    }
    if (after_header && *text == '#')
        take_units(table, text);
    return *text == '#' ? WM_MONITOR_OTHER : kind;
}

void wm_monitor_rewind(struct wm_monitor_table *table)
{
    table->header.count = 0;
}

void wm_monitor_clear(struct wm_monitor_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].heading);
        free(table->columns[i].name);
        free(table->columns[i].unit);
    }
    free(table->columns);
    free(table->command);
    wm_cells_clear(&table->header);
    wm_cells_clear(&table->cells);
}
