/* What stat and record do alike before and after a run. */
#ifndef WM_CLI_SESSION_H
#define WM_CLI_SESSION_H

#include "cli/report.h"
#include "store/writer.h"

/* The command, which may be empty, the time and warpmeter's own rank. */
void wm_describe_session(struct wm_writer *writer, char *const *program);
/* Closes the recording and prints its summary, or the error. Gives the exit status. */
int wm_end_session(struct wm_writer *writer, const char *path, bool strict,
                   struct wm_problem *error);

#endif
