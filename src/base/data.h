/* The tables of data/. Each is parsed once and stays for the life of the process. */
#ifndef WM_BASE_DATA_H
#define WM_BASE_DATA_H

#include <stdbool.h>

#include "base/table.h"

/* The build writes WM_DATA_TABLES(X), with X(CHIPS, chips) for data/chips.tsv, and so on. */
#include "data_tables.h"

enum wm_data_table {
#define X(constant, file) WM_DATA_##constant,
    WM_DATA_TABLES(X)
#undef X
};

const struct wm_table *wm_data(enum wm_data_table which);
/* Whether a cell of space-separated words holds this one. */
bool wm_cell_has(const char *cell, const char *word);
/* Whether text matches one of a cell's space-separated shell patterns. */
bool wm_cell_matches(const char *cell, const char *text);

#endif
