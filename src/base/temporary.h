/* Files and folders that must not outlast the process, even if a signal ends it. Thread-safe. */
#ifndef WM_BASE_TEMPORARY_H
#define WM_BASE_TEMPORARY_H

#include "base/problem.h"

/* A new private folder in $TMPDIR, already noted. */
char *wm_temporary_folder(struct wm_problem *error);
/* Gives the path, which must last until wm_temporary_remove. */
char *wm_temporary_note(char *path);
/* Removes it if it is there, and frees the path, which may be NULL. */
void wm_temporary_remove(char *path);

/* Removes them all, and lets the signal end the process. A handler may call it. */
void wm_temporaries_end_by(int number);
/* For a program, never a library: handles the signals that would end it. */
void wm_temporaries_follow_signals(void);

#endif
