/* Keeps a Prometheus file up to date during a run. Each refresh is a process of its own that reads
 * the growing recording, so that it can neither hold up the run nor disturb the writer's locks. */
#ifndef WM_CLI_PUBLISHER_H
#define WM_CLI_PUBLISHER_H

#include "base/problem.h"

#define WM_PROMETHEUS_HELP "keep FILE up to date for node_exporter"

/* Fills in the placeholders of --prometheus, and refuses a file that cannot be replaced. */
char *wm_publisher_path(const char *pattern, const char *recording, struct wm_problem *error);
/* With no file it gives NULL, which may be stopped too. */
struct wm_publisher *wm_publisher_start(const char *recording, const char *file);
void wm_publisher_stop(struct wm_publisher *publisher);

#endif
