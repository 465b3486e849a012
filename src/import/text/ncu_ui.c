/* The CSV that ncu-ui exports from its raw and summary pages. Headings hold their units, as in
 * "gpu__time_duration.sum [us]", and launches are either rows or columns. */
#include "import/text/parser.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "import/text/cells.h"
#include "import/text/gather.h"

enum {
    /* A launch's description has about 20 lines. */
    MOST_FACTS = 64
};

enum layout {
    NONE,
    IN_ROWS,
    /* The lines that describe the launches, which no metric has followed yet. */
    ABOVE_COLUMNS,
    IN_COLUMNS,
};

/* The names come best first: ncu-ui may shorten "Demangled Name". */
static const char *const facts[] = {"Original Demangled Name",
                                    "Demangled Name",
                                    "Function Name",
                                    "Mangled Name",
                                    "Device Name",
                                    "Process",
                                    "Grid Size",
                                    "Block Size"};

enum fact {
    LAST_NAME = 3,
    DEVICE,
    PROCESS,
    GRID,
    BLOCK,
    FACT_COUNT
};

struct parser {
    struct wm_scan *scan;
    enum layout layout;
    char delimiter;
    struct wm_cells header, row;
    /* Of launches in columns. */
    struct wm_cells fact_rows[FACT_COUNT];
    size_t fact_lines;
    struct wm_gather gather;
};

/* Cuts " [unit]" off a heading. */
static const char *cut_unit(char *heading)
{
    char *bracket = strrchr(heading, '[');
    if (!bracket || bracket == heading || bracket[-1] != ' ' || !wm_ends_with(bracket, "]"))
        return "";
    bracket[-1] = bracket[strlen(bracket) - 1] = 0;
    return bracket + 1;
}

static enum fact fact_of(const char *heading)
{
    enum fact fact = 0;
    for (; fact < FACT_COUNT; fact++)
        if (wm_starts_with(heading, facts[fact])) {
            const char *rest = heading + strlen(facts[fact]);
            if (!*rest || wm_starts_with(rest, " ["))
                break;
        }
    return fact;
}

/* Advice, and the handles and times of API calls, are no measurements. */
static bool names_metric(const char *heading)
{
    static const char *const labels[] = {"Duration [", "Cycles [", "Compute Throughput [",
                                         "Memory Throughput [", "# Registers ["};
    for (size_t i = 0; i < WM_COUNT_OF(labels); i++)
        if (wm_starts_with(heading, labels[i]))
            return true;
    return strnlen(heading, WM_LONGEST_TITLE) < WM_LONGEST_TITLE &&
           memchr(heading, '_', strcspn(heading, " ")) &&
           !wm_cell_matches("breakdown:* group:*", heading);
}

static void read_shape(const char *text, uint32_t dimensions[3])
{
    char whole[64];
    snprintf(whole, sizeof(whole), "(%s)", text);
    wm_read_dimensions(whole, strlen(whole), dimensions);
}

static struct wm_result result_of(const char *const told[FACT_COUNT])
{
    struct wm_result result = {.name = "", .device = told[DEVICE], .launches = 1};
    for (size_t i = 0; i <= LAST_NAME; i++)
        if (*told[i] && (!*result.name || wm_ends_with(result.name, "..")))
            result.name = told[i];
    /* "[1234] program" */
    if (*told[PROCESS] == '[')
        result.pid = (int)(strtol(told[PROCESS] + 1, NULL, 10) & INT32_MAX);
    read_shape(told[GRID], result.shape.grid);
    read_shape(told[BLOCK], result.shape.block);
    return result;
}

/* It changes the heading and the cell, which may end in a count of instances, as in "12 {132}". */
static struct wm_parsed_value reading_of(char *heading, char *cell, const struct wm_line *line)
{
    const char *unit = cut_unit(heading);
    cell[strcspn(cell, "{")] = 0;
    return (struct wm_parsed_value){
        .label = {.section = "", .table = "", .name = heading, .unit = unit},
        .text = cell,
        .launches = 1,
        .line = line->number};
}

/* Drops a last cell that may have lost its end. */
static void trim_to_whole(struct parser *parser, const struct wm_line *line)
{
    struct wm_cells *row = &parser->row;
    bool is_short = row->count < parser->header.count;
    bool is_closed = !row->open_quote && line->text[line->length - 1] == '"';
    bool is_cut = row->open_quote || (!is_closed && (line->unfinished || is_short));
    /* A number that lost its quotes moves all that follow it. */
    bool spills = wm_cells_filled(row) > parser->header.count;
    row->count = spills ? 0 : row->count - is_cut;
    if (is_cut || is_short || spills)
        wm_scan_damaged(parser->scan, line);
}

static bool take_launch(struct parser *parser, const struct wm_line *line)
{
    struct wm_cells *row = &parser->row;
    uint64_t id;
    if (!wm_read_count(wm_cell(row, wm_cells_find(&parser->header, "ID")), &id))
        return false;
    trim_to_whole(parser, line);
    const char *told[FACT_COUNT + 1];
    for (size_t i = 0; i < FACT_COUNT; i++)
        told[i] = "";
    for (size_t i = 0; i < row->count && i < MOST_FACTS; i++)
        told[fact_of(wm_cell(&parser->header, (ptrdiff_t)i))] = row->items[i];
    struct wm_result result = result_of(told);
    if (!*result.name)
        return false;
    wm_results_begin(&parser->scan->results, &result);
    for (size_t i = 0; i < row->count && i < parser->header.count; i++) {
        if (!names_metric(parser->header.items[i]))
            continue;
        char *heading = wm_strdup(parser->header.items[i]);
        struct wm_parsed_value reading = reading_of(heading, row->items[i], line);
        wm_results_add(&parser->scan->results, &reading);
        free(heading);
    }
    wm_results_end(&parser->scan->results);
    return true;
}

static void take_metric(struct parser *parser, const struct wm_line *line)
{
    struct wm_cells *row = &parser->row;
    trim_to_whole(parser, line);
    for (size_t i = 1; i < row->count && i < parser->header.count; i++) {
        const char *told[FACT_COUNT];
        for (size_t j = 0; j < FACT_COUNT; j++)
            told[j] = wm_cell(&parser->fact_rows[j], (ptrdiff_t)i);
        struct wm_result result = result_of(told);
        char *heading = wm_strdup(row->items[0]), *key = wm_format("%zu", i);
        struct wm_parsed_value reading = reading_of(heading, row->items[i], line);
        if (*result.name)
            wm_gather_add(&parser->gather, key, i, &result, &reading);
        free(heading);
        free(key);
    }
}

static bool take_across(struct parser *parser, const struct wm_line *line)
{
    enum fact fact = fact_of(wm_cell(&parser->row, 0));
    if (parser->layout == ABOVE_COLUMNS && fact < FACT_COUNT) {
        wm_cells_swap(&parser->row, &parser->fact_rows[fact]);
        if (fact <= LAST_NAME)
            wm_scan_found(parser->scan, "ncu-csv", true, parser->delimiter);
        parser->scan->results.cut_short |= line->unfinished;
        return true;
    }
    bool is_named = false;
    for (size_t i = 0; i <= LAST_NAME; i++)
        is_named |= parser->fact_rows[i].count > 1;
    if (is_named && names_metric(wm_cell(&parser->row, 0))) {
        parser->layout = IN_COLUMNS;
        take_metric(parser, line);
        return true;
    }
    parser->scan->results.cut_short |= is_named && line->unfinished;
    if (parser->layout == ABOVE_COLUMNS && ++parser->fact_lines > MOST_FACTS)
        parser->layout = NONE;
    return false;
}

static enum layout layout_of(const struct wm_cells *cells)
{
    bool has_name = false, has_metric = false, is_numbered = wm_cells_filled(cells) > 1;
    for (size_t i = 0; i < wm_cells_filled(cells); i++) {
        uint64_t id;
        has_name |= i < MOST_FACTS && fact_of(cells->items[i]) <= LAST_NAME;
        has_metric |= wm_ends_with(cells->items[i], "]") && names_metric(cells->items[i]);
        is_numbered &= !i || wm_read_count(cells->items[i], &id);
    }
    return has_name && has_metric ? IN_ROWS : is_numbered ? ABOVE_COLUMNS : NONE;
}

static bool take_header(struct parser *parser, const struct wm_line *line)
{
    if (!wm_starts_with(line->text + (*line->text == '"'), "ID") &&
        !(strstr(line->text, " Name") && strstr(line->text, " [")))
        return false;
    char delimiter = wm_cells_from_header(&parser->row, line->text, "ID");
    enum layout layout = delimiter ? layout_of(&parser->row) : NONE;
    if (!layout)
        return false;
    wm_gather_flush(&parser->gather, &parser->scan->results);
    for (size_t i = 0; i < FACT_COUNT; i++)
        parser->fact_rows[i].count = 0;
    wm_cells_take_header(&parser->header, &parser->row);
    parser->layout = layout;
    parser->delimiter = delimiter;
    parser->fact_lines = 0;
    if (layout == IN_ROWS) {
        wm_scan_found(parser->scan, "ncu-csv", true, delimiter);
        parser->scan->results.cut_short |= line->unfinished;
    }
    return true;
}

static bool take(void *state, const struct wm_line *line)
{
    struct parser *parser = state;
    if (take_header(parser, line))
        return true;
    if (!parser->layout || !line->length)
        return false;
    wm_cells_from_csv(&parser->row, line->text, parser->delimiter);
    return (parser->layout == IN_ROWS ? take_launch : take_across)(parser, line);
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
    wm_gather_flush(&parser->gather, &parser->scan->results);
    for (size_t i = 0; i < FACT_COUNT; i++)
        wm_cells_clear(&parser->fact_rows[i]);
    wm_cells_clear(&parser->header);
    wm_cells_clear(&parser->row);
    free(parser);
}

const struct wm_parser wm_ncu_ui_parser = {open_parser, take, close_parser};
