/* Chooses between sampling and counting. */
#ifndef WM_CLI_STAT_METHOD_H
#define WM_CLI_STAT_METHOD_H

#include "base/strings.h"

/* Why stat must count launch by launch, although nobody asked it to, or NULL. Empty lists are the
 * default set. The caller frees it. */
char *wm_why_count(const struct wm_strings *lists);

#endif
