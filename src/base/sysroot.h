/* The files of /sys, /proc and /etc, with $WARPMETER_SYSROOT in front of their paths. */
#ifndef WM_BASE_SYSROOT_H
#define WM_BASE_SYSROOT_H

#include <stdint.h>
#include <sys/types.h>

#include "base/strings.h"

/* The caller frees it. */
char *wm_sysroot_path(const char *path);
/* Reads the start of a file, and adds a NUL. Gives the length, or -1 with errno set. */
ssize_t wm_sysroot_read(const char *path, char *text, size_t size);
/* Gives 0, or an errno: EBADMSG where the file holds anything but one whole number. */
int wm_sysroot_number(const char *path, uint64_t *number);
/* Adds the paths that match a shell pattern, sorted and without the sysroot. */
void wm_sysroot_glob(const char *pattern, struct wm_strings *paths);

#endif
