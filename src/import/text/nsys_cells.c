#include "import/text/nsys_cells.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* No name has it, so it stands for a column's edge. */
#define EDGE '\x1f'

void wm_nsys_split_header(struct wm_nsys_layout *layout, const char *text, struct wm_cells *cells)
{
    const char *delimiter =
        strpbrk(text + strspn(text, " \t"), strstr(text, "  ") ? "|,;" : "|,;\t");
    *layout = (struct wm_nsys_layout){.delimiter = (char)(delimiter ? *delimiter : 0)};
    wm_nsys_split_row(layout, text, 2, 0, cells);
}

bool wm_nsys_take_rule(struct wm_nsys_layout *layout, const char *text)
{
    if (!strstr(text, "---") || text[strspn(text, " -+")])
        return false;
    layout->end_count = 0;
    for (size_t i = 0; text[i] && layout->end_count < WM_NSYS_MOST_COLUMNS; i++)
        if (text[i] == '-' && text[i + 1] != '-')
            layout->ends[layout->end_count++] = i + 1;
    return true;
}

/* A name may hold a bar, as in "operator|". */
static void mark_bars(char *text, size_t columns)
{
    char *last = strrchr(text, '|');
    if (last && !last[1 + strspn(last + 1, " ")])
        *last = 0;
    for (size_t count = 1; count != columns && (text = strchr(text, '|')); count++)
        *text = EDGE;
}

static void mark_rule_ends(const struct wm_nsys_layout *layout, char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i + 1 < layout->end_count && layout->ends[i] < length; i++)
        if (text[layout->ends[i]] == ' ')
            text[layout->ends[i]] = EDGE;
}

void wm_nsys_split_row(const struct wm_nsys_layout *layout, const char *text, size_t gap,
                       size_t columns, struct wm_cells *cells)
{
    if (!layout->delimiter && gap) {
        wm_cells_from_gaps(cells, text, gap, columns);
    } else if (layout->delimiter && layout->delimiter != '|') {
        wm_cells_from_csv(cells, text, layout->delimiter);
    } else {
        const char *bar = layout->delimiter ? strchr(text, '|') : NULL;
        char *marked = wm_strdup(bar ? bar + 1 : text);
        if (bar)
            mark_bars(marked, columns);
        else
            mark_rule_ends(layout, marked);
        wm_cells_from_csv(cells, marked, EDGE);
        free(marked);
    }
}
