/* Where this process's recording goes. */
#ifndef WM_CLI_OUTPUT_H
#define WM_CLI_OUTPUT_H

#include "platform/rank.h"

#define WM_OUTPUT_HELP "the recording (default warpmeter.db); %r is the rank, %h the host"

/* Fills in the placeholders of -o. Under a launcher, a name that ranks could share gets the rank
 * and host before its extension. The caller frees it. The error is WM_BAD_USAGE. */
char *wm_output_path(const char *pattern, struct wm_problem *error);

#endif
