#ifndef WM_OUTPUT_CSV_CSV_CELL_H
#define WM_OUTPUT_CSV_CSV_CELL_H

/* Anyone's text as a quoted cell that neither a spreadsheet nor a terminal will run. The caller
 * frees it. */
char *wm_csv_cell(const char *text);

#endif
