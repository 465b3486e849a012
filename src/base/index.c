#include "base/index.h"

#include <uthash.h>

#include "base/alloc.h"

struct wm_index {
    UT_hash_handle hh;
    int64_t number;
    char key[];
};

int64_t *wm_index_at(struct wm_index **index, const char *key)
{
    size_t length = strlen(key);
    struct wm_index *entry;
    HASH_FIND(hh, *index, key, length, entry);
    if (!entry) {
        entry = wm_alloc(1, sizeof(*entry) + length + 1);
        memcpy(entry->key, key, length + 1);
        HASH_ADD_KEYPTR(hh, *index, entry->key, length, entry);
    }
    return &entry->number;
}

int64_t wm_index_find(const struct wm_index *index, const char *key)
{
    struct wm_index *entry;
    HASH_FIND_STR(index, key, entry);
    return entry ? entry->number : 0;
}

void wm_index_clear(struct wm_index **index)
{
    struct wm_index *entry = *index;
    HASH_CLEAR(hh, *index);
    for (struct wm_index *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}
