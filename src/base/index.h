/* Numbers by text. NULL is an empty index. */
#ifndef WM_BASE_INDEX_H
#define WM_BASE_INDEX_H

#include <stdint.h>

struct wm_index;

/* The number for a key, which starts as 0. Its address lasts as long as the index. */
int64_t *wm_index_at(struct wm_index **index, const char *key);
/* 0 for a key that is not there. */
int64_t wm_index_find(const struct wm_index *index, const char *key);
void wm_index_clear(struct wm_index **index);

#endif
