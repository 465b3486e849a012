/* The live view as plain lines, for a pipe or a file. */
#ifndef WM_OUTPUT_TOP_PLAIN_H
#define WM_OUTPUT_TOP_PLAIN_H

#include "output/top/view.h"

/* One line for each device. The caller frees it. */
char *wm_plain_lines(const struct wm_view *view);
/* Prints the devices' names and the explanations that `told` lacks, and adds them to it. */
void wm_plain_explain(FILE *out, const struct wm_view *view, struct wm_strings *told);

#endif
