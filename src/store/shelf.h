/* Where the file goes whose name a new recording takes. No file gives way to a worse one:
 *   PATH.old      the one before
 *   PATH.older    the one before that, until a run ends well
 *   PATH.partial  that of a run that failed, where PATH.old is better */
#ifndef WM_STORE_SHELF_H
#define WM_STORE_SHELF_H

#include "base/problem.h"
#include "base/strings.h"

bool wm_is_recording(const char *path);
/* By its name, whether or not it exists. */
bool wm_is_recording_log(const char *path);
/* Whether a write to `other` would reach a name that recording to `path` may use. */
bool wm_shelf_uses(const char *path, const char *other);

/* Frees the name, which the caller has claimed. What the user would not expect goes into notes. */
bool wm_shelf_make_room(const char *path, struct wm_strings *notes, struct wm_problem *error);
/* With its log. */
bool wm_shelf_remove(const char *path, struct wm_problem *error);
/* Once the new recording is finished. */
void wm_shelf_tidy(const char *path);
/* Claims the name, makes room, and renames a finished recording to it. */
bool wm_shelf_put(const char *draft, const char *path, struct wm_problem *error);

#endif
