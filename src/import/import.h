/* Opens a recording, or another tool's file as one. */
#ifndef WM_IMPORT_IMPORT_H
#define WM_IMPORT_IMPORT_H

#include "import/builder/options.h"
#include "store/reader.h"

/* The format is recognised by content. wm_recording_close leaves no temporary file behind. */
struct wm_recording *wm_import_open(const char *path, const struct wm_import_options *options,
                                    struct wm_problem *error);

/* Whether the file is another tool's profile, or a database, archive or the like that may hold one.
 */
bool wm_import_is_profile(const char *path);

#endif
