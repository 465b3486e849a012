#include "output/csv/csv_cell.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

char *wm_csv_cell(const char *text)
{
    char *printable = wm_printable(text);
    /* A spreadsheet would run a cell that starts like a formula. */
    char first = printable[strspn(printable, " ")];
    char *inert = wm_format("%s%s", first && strchr("=+-@", first) ? "'" : "", printable);
    size_t size = csv_write(NULL, 0, inert, strlen(inert));
    char *cell = wm_alloc(size + 1, 1);
    csv_write(cell, size, inert, strlen(inert));
    free(inert);
    free(printable);
    return cell;
}
