/* What stat and record do alike before and after a run. */
#ifndef WM_CLI_SESSION_H
#define WM_CLI_SESSION_H

#include "cli/report.h"
#include "store/writer.h"

/* Creates the recording, with the command, which may be empty, the time and warpmeter's own rank.
 * From here on, no signal keeps it from being finished. */
struct wm_writer *wm_begin_session(const char *path, const struct wm_request *request,
                                   char *const *program, struct wm_problem *error);
/* Closes the recording and prints its summary, or the error. Gives the exit status. */
int wm_end_session(struct wm_writer *writer, const struct wm_report_settings *summary,
                   struct wm_problem *error);

#endif
