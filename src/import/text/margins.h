/* Lines without what a launcher, a logger or a comment has put before each. The form of that margin
 * is learnt from the tools' own lines. */
#ifndef WM_IMPORT_TEXT_MARGINS_H
#define WM_IMPORT_TEXT_MARGINS_H

#include "import/text/lines.h"

struct wm_margins;

/* Reads the stream once, to learn. */
struct wm_margins *wm_margins_open(FILE *stream);
/* Ranks print at the same time, so where margins name several, lines come rank by rank. */
bool wm_margins_next(struct wm_margins *margins, struct wm_line *line);
void wm_margins_rewind(struct wm_margins *margins);
void wm_margins_close(struct wm_margins *margins);

#endif
