/* The tables of dcgmi dmon, nvidia-smi dmon and nvidia-smi --query-gpu, line by line.
 * data/monitors.tsv says what their columns are. */
#ifndef WM_IMPORT_TIMELINES_MONITOR_TABLE_H
#define WM_IMPORT_TIMELINES_MONITOR_TABLE_H

#include "import/text/cells.h"
#include "import/text/lines.h"

enum {
    WM_MONITOR_MOST_COLUMNS = 256
};

struct wm_monitor_format {
    /* The info key `format`, and its name in the table. */
    const char *name;
    /* That of its timelines. */
    const char *source;
    /* The options that set its interval, with the unit of each in milliseconds. */
    struct {
        const char *option;
        double milliseconds;
    } intervals[4];
};

/* One that holds numbers. It stays the same column under every header that has it. */
struct wm_monitor_column {
    char *heading;
    char *name;
    char *unit;
    double scale;
    /* From the table, or "". */
    const char *note;
    const char *absence;
};

/* It lasts until the next line. */
struct wm_monitor_row {
    /* What tells its GPU from the others, and a MIG instance's kind, or "". */
    const char *entity;
    const char *instance;
    const char *device;
    /* -1 where it has none. */
    int64_t time_ns;
    bool has_whole_seconds;
    /* For each column, or NULL. */
    const char *cells[WM_MONITOR_MOST_COLUMNS];
};

enum wm_monitor_line {
    WM_MONITOR_OTHER,
    WM_MONITOR_HEADER,
    WM_MONITOR_ROW,
    /* It starts like a row, and is not a whole one. */
    WM_MONITOR_BROKEN,
};

/* What a row looks like. */
struct wm_monitor_look {
    size_t length;
    bool has_time;
    bool has_units;
};

/* It starts zeroed. */
struct wm_monitor_table {
    /* NULL before the first header. Headers of another format are not taken. */
    const struct wm_monitor_format *format;
    struct wm_monitor_column *columns;
    size_t column_count;
    /* From a terminal's copy of the command, or 0. */
    int64_t interval_ns;

    char delimiter;
    struct wm_cells header, cells;
    bool after_header;
    struct wm_monitor_look last_row;
    /* For each of the header's cells: its role, and its column or -1. */
    const char *roles[WM_MONITOR_MOST_COLUMNS];
    ptrdiff_t places[WM_MONITOR_MOST_COLUMNS];
    char *command;
};

enum wm_monitor_line wm_monitor_take(struct wm_monitor_table *table, const struct wm_line *line,
                                     struct wm_monitor_row *row);
/* For a second reading, which finds the same columns. */
void wm_monitor_rewind(struct wm_monitor_table *table);
void wm_monitor_clear(struct wm_monitor_table *table);

#endif
