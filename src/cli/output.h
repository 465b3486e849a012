/* Where this process's recording and other outputs go. */
#ifndef WM_CLI_OUTPUT_H
#define WM_CLI_OUTPUT_H

#include "platform/rank.h"

#define WM_OUTPUT_HELP "the recording (default warpmeter.db); %r is the rank, %h the host"

/* Fills in the placeholders of -o. Under a launcher, a name that ranks could share gets the rank
 * and host before its extension. The caller frees it. The error is WM_BAD_USAGE. */
char *wm_output_path(const char *pattern, struct wm_problem *error);

/* Refuses a recording or another tool's profile, by whatever path. The error is WM_BAD_USAGE. */
bool wm_output_may_replace(const char *path, struct wm_problem *error);
/* The same for a new recording, which keeps one that has its name. */
bool wm_output_may_record_to(const char *path, struct wm_problem *error);
/* Refuses an output that would take the place of the recording or of one that it keeps. Either may
 * be NULL. */
bool wm_output_is_apart(const char *output, const char *recording, struct wm_problem *error);

#endif
