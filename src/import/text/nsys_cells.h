/* The lines of nsys stats as cells, in its formats column, table, csv and tsv. */
#ifndef WM_IMPORT_TEXT_NSYS_CELLS_H
#define WM_IMPORT_TEXT_NSYS_CELLS_H

#include "import/text/cells.h"

enum {
    WM_NSYS_MOST_COLUMNS = 64
};

struct wm_nsys_layout {
    /* 0 where spaces set the columns apart. */
    char delimiter;
    /* Where each of those ends, once the rule under the header has come. */
    size_t ends[WM_NSYS_MOST_COLUMNS];
    size_t end_count;
};

/* Finds the layout, too. */
void wm_nsys_split_header(struct wm_nsys_layout *layout, const char *text, struct wm_cells *cells);
/* Whether the line is a rule. */
bool wm_nsys_take_rule(struct wm_nsys_layout *layout, const char *text);
/* Cell number `columns` takes the rest. gap is as for wm_cells_from_gaps, or 0 to go by the rule,
 * for a table with empty cells. */
void wm_nsys_split_row(const struct wm_nsys_layout *layout, const char *text, size_t gap,
                       size_t columns, struct wm_cells *cells);

#endif
