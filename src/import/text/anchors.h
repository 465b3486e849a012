/* Where a tool's own text starts in a line, by data/anchors.tsv. */
#ifndef WM_IMPORT_TEXT_ANCHORS_H
#define WM_IMPORT_TEXT_ANCHORS_H

#include <stdbool.h>
#include <stddef.h>

struct wm_anchor {
    size_t start;
    /* The spaces that the tool usually puts before it, or SIZE_MAX for any number. */
    size_t indent;
};

/* In a table's title, header or rule, which no program prints. */
bool wm_find_table_anchor(const char *text, struct wm_anchor *anchor);
/* At a message's mark, or at the name of one of ncu's metrics. It is much slower. */
bool wm_find_loose_anchor(const char *text, struct wm_anchor *anchor);

#endif
