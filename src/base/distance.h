#ifndef WM_BASE_DISTANCE_H
#define WM_BASE_DISTANCE_H

#include <stddef.h>

/* Insertions, deletions, changes and swaps of neighbours. Anything above limit is limit + 1. */
size_t wm_edit_distance(const char *left, const char *right, size_t limit);

#endif
