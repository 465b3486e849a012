/* The live view as a file for node_exporter's textfile collector. */
#ifndef WM_OUTPUT_TOP_PROMETHEUS_H
#define WM_OUTPUT_TOP_PROMETHEUS_H

#include "output/top/view.h"

/* Replaces the file in one step. If that fails, the old one is removed, since its values would
 * pass for new ones. */
bool wm_prometheus_write(const char *path, const struct wm_view *view, struct wm_problem *error);

#endif
