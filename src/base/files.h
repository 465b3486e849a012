/* Questions about paths and the files behind them. */
#ifndef WM_BASE_FILES_H
#define WM_BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Both exist, and are one file. */
bool wm_is_same_file(const char *one, const char *other);
bool wm_is_open_as(const char *path, int descriptor);
/* The absolute path, free of links, that a write would reach, though the file may be absent. */
char *wm_path_reached(const char *path);
/* "folder/.name.suffix" for "folder/name", which no glob of the folder finds. */
char *wm_path_hidden(const char *path, const char *suffix);
/* "run.part.db" for "run.db". */
char *wm_path_with_part(const char *path, const char *part);
/* Reads the start of a regular file, and zeroes what that does not fill. Gives the bytes read. */
size_t wm_read_start(const char *path, void *buffer, size_t size);

#endif
