/* The summaries and the trace of kernels and copies that nsys stats prints. */
#include "import/text/parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/text/nsys_cells.h"

#define TOTAL "Total Time"

/* Each of the last four lists the same kernels again. */
enum table {
    NONE,
    COPIES,
    KERNELS,
    KERNELS_BY_SHAPE,
    BY_CATEGORY,
    TRACE,
};

struct parser {
    struct wm_scan *scan;
    struct wm_cells header, row;
    enum table table;
    /* The kind of the file's first table of kernels, which is the only kind that is read. */
    enum table chosen;
    bool has_copies;
    struct wm_nsys_layout layout;
    size_t columns;
    bool has_rows;
    /* The shares of the time so far, which add up to 100%. */
    double shares;
    size_t share_count;
};

static void end_table(struct parser *parser)
{
    /* Each share is rounded to one decimal, and old versions round down. */
    if (parser->table && parser->table != TRACE &&
        parser->shares < 99.9 - 0.1 * (double)parser->share_count)
        parser->scan->results.cut_short = true;
    parser->table = NONE;
    parser->has_rows = false;
    parser->shares = 0;
    parser->share_count = 0;
}

static enum table table_of(const struct wm_cells *header)
{
    const char *count = wm_cell(header, 2), *last = wm_cell(header, (ptrdiff_t)header->count - 1);
    if (wm_starts_with(wm_cell(header, 0), "Start"))
        return wm_cells_find(header, "GrdX") >= 0 && strcmp(last, "Name") == 0 ? TRACE : NONE;
    if (!wm_starts_with(wm_cell(header, 1), TOTAL))
        return NONE;
    if (strcmp(count, "Count") == 0 || strcmp(count, "Operations") == 0)
        return strcmp(last, "Operation") == 0 || strcmp(last, "Name") == 0 ? COPIES : NONE;
    if (strcmp(count, "Instances") != 0)
        return NONE;
    if (wm_cells_find(header, "Category") >= 0)
        return BY_CATEGORY;
    if (strcmp(last, "Name") != 0)
        return NONE;
    return wm_cells_find(header, "GridXYZ") >= 0 ? KERNELS_BY_SHAPE : KERNELS;
}

static bool take_header(struct parser *parser, const char *text)
{
    const char *first = text + strspn(text, " \t|\"");
    if (!(wm_starts_with(first, "Time") && strstr(first, TOTAL)) &&
        !(wm_starts_with(first, "Start") && strstr(first, "CorrI")))
        return false;
    end_table(parser);
    wm_nsys_split_header(&parser->layout, text, &parser->row);
    wm_cells_take_header(&parser->header, &parser->row);
    enum table table = table_of(&parser->header);
    if (table != NONE && table != COPIES && !parser->chosen)
        parser->chosen = table;
    bool chosen_has_copies = parser->chosen == BY_CATEGORY || parser->chosen == TRACE;
    if (!table || (table == COPIES ? chosen_has_copies : table != parser->chosen))
        return false;

    parser->table = table;
    parser->has_copies |= table == COPIES;
    char delimiter = parser->layout.delimiter;
    /* In text, a grid and a block are three words each. */
    parser->columns = parser->header.count + (table == KERNELS_BY_SHAPE && !delimiter ? 4 : 0);
    wm_scan_found(parser->scan, "nsys-stats", true, delimiter == ';' ? ';' : 0);
    return true;
}

static const char *field(const struct parser *parser, const char *heading)
{
    return wm_cell(&parser->row, wm_cells_find(&parser->header, heading));
}

/* The unit is in the column's heading, as in "Duration (ns)". */
static void add_time(struct parser *parser, ptrdiff_t column, enum wm_role role, uint64_t launches,
                     const struct wm_line *line)
{
    const char *bracket = strchr(wm_cell(&parser->header, column), '(');
    char *unit = bracket ? wm_strndup(bracket + 1, strcspn(bracket + 1, ")")) : wm_strdup("ns");
    wm_results_add(
        &parser->scan->results,
        &(struct wm_parsed_value){.label = {.source = WM_FROM_NVPROF_TRACE,
                                            .section = "",
                                            .table = "",
                                            .name = role == WM_ROLE_START ? "Start" : "Duration",
                                            .unit = unit,
                                            .is_time = true},
                                  .text = wm_cell(&parser->row, column),
                                  .role = role,
                                  .launches = launches,
                                  .line = line->number});
    free(unit);
}

static void add_summary(struct parser *parser, uint64_t launches, const struct wm_line *line)
{
    const char *category = field(parser, "Category");
    struct wm_result result = {.name = parser->row.items[parser->columns - 1],
                               .is_copy =
                                   parser->table == COPIES || strcmp(category, "MEMORY_OPER") == 0,
                               .launches = launches};
    if (strcmp(category, "CUDA_API") == 0 ||
        (parser->table != COPIES && result.is_copy && parser->has_copies))
        return;
    wm_results_begin(&parser->scan->results, &result);
    add_time(parser, 1, WM_ROLE_TOTAL, launches, line);
    wm_results_end(&parser->scan->results);
}

static void add_launch(struct parser *parser, const struct wm_line *line)
{
    struct wm_result result = {.name = parser->row.items[parser->columns - 1],
                               .is_copy = !*field(parser, "GrdX"),
                               .stream = (uint32_t)wm_count_or_zero(field(parser, "Strm")),
                               .launches = 1};
    if (result.is_copy && parser->has_copies)
        return;
    for (int axis = 0; axis < 3; axis++) {
        result.shape.grid[axis] = (uint32_t)wm_count_or_zero(
            field(parser, (char[]){'G', 'r', 'd', (char)('X' + axis), 0}));
        result.shape.block[axis] = (uint32_t)wm_count_or_zero(
            field(parser, (char[]){'B', 'l', 'k', (char)('X' + axis), 0}));
    }
    char *device = wm_split_device(field(parser, "Device"), &result.gpu);
    result.device = device;
    wm_results_begin(&parser->scan->results, &result);
    add_time(parser, 0, WM_ROLE_START, 1, line);
    add_time(parser, 1, WM_ROLE_METRIC, 1, line);
    wm_results_end(&parser->scan->results);
    free(device);
}

/* Text before a row moves it from under the rule. */
static bool has_many_cells(struct parser *parser, const struct wm_line *line)
{
    wm_cells_from_gaps(&parser->row, line->text, 2, 0);
    return 3 * parser->row.count > parser->columns;
}

static bool take_row(struct parser *parser, const struct wm_line *line)
{
    struct wm_cells *row = &parser->row;
    bool is_trace = parser->table == TRACE;
    wm_nsys_split_row(&parser->layout, line->text,
                      is_trace                            ? 0
                      : parser->table == KERNELS_BY_SHAPE ? 1
                                                          : 2,
                      parser->columns, row);
    /* The first is a share of the time, or in a trace the start. */
    struct wm_number first, time;
    if (!wm_read_number(wm_cell(row, 0), &first) || (*first.rest && *first.rest != '%')) {
        if (parser->has_rows && !wm_cells_filled(row))
            end_table(parser);
        else if (wm_cells_filled(row) + 1 >= parser->columns ||
                 (is_trace && has_many_cells(parser, line)))
            wm_scan_damaged(parser->scan, line);
        return false;
    }
    uint64_t launches = 1;
    if (wm_cells_filled(row) != parser->columns || row->open_quote ||
        !wm_read_number(row->items[1], &time) ||
        (!is_trace && !wm_read_invocations(row->items[2], &launches))) {
        wm_scan_damaged(parser->scan, line);
        return false;
    }
    /* A name has lost its end unless padding, a quote, a bar or a bracket follows it. */
    if (line->unfinished && !strchr(" \"|)]", line->text[line->length - 1])) {
        wm_scan_damaged(parser->scan, line);
        return true;
    }
    parser->has_rows = true;
    if (is_trace) {
        add_launch(parser, line);
        return true;
    }
    parser->shares += fmin(first.with_point, first.with_comma);
    parser->share_count++;
    if (!parser->scan->results.builder)
        wm_notation_learn(&parser->scan->results.notation, &first, line->number);
    add_summary(parser, launches, line);
    return true;
}

static bool take(void *state, const struct wm_line *line)
{
    struct parser *parser = state;
    return take_header(parser, line->text) ||
           (parser->table &&
            (wm_nsys_take_rule(&parser->layout, line->text) || take_row(parser, line)));
}

static void *open_parser(struct wm_scan *scan)
{
    struct parser *parser = wm_alloc(1, sizeof(*parser));
    parser->scan = scan;
    return parser;
}

static void close_parser(void *state)
{
    struct parser *parser = state;
    end_table(parser);
    wm_cells_clear(&parser->header);
    wm_cells_clear(&parser->row);
    free(parser);
}

const struct wm_parser wm_nsys_stats_parser = {open_parser, take, close_parser};
