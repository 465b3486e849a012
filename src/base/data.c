#include "base/data.h"

#include <fnmatch.h>
#include <pthread.h>
#include <string.h>

#include "base/alloc.h"

#define X(constant, file) extern const char wm_data_##file[];
WM_DATA_TABLES(X)
#undef X

static const char *const texts[] = {
#define X(constant, file) wm_data_##file,
    WM_DATA_TABLES(X)
#undef X
};

static struct wm_table tables[WM_COUNT_OF(texts)];

static void parse_tables(void)
{
    for (size_t i = 0; i < WM_COUNT_OF(texts); i++)
        wm_table_parse(&tables[i], texts[i]);
}

const struct wm_table *wm_data(enum wm_data_table which)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_tables);
    return &tables[which];
}

bool wm_cell_has(const char *cell, const char *word)
{
    while (*(cell += strspn(cell, " "))) {
        size_t length = strcspn(cell, " ");
        if (strncmp(cell, word, length) == 0 && !word[length])
            return true;
        cell += length;
    }
    return false;
}

bool wm_cell_matches(const char *cell, const char *text)
{
    while (*(cell += strspn(cell, " "))) {
        int length = (int)strcspn(cell, " ");
        char pattern[256];
        snprintf(pattern, sizeof(pattern), "%.*s", length, cell);
        if (fnmatch(pattern, text, 0) == 0)
            return true;
        cell += length;
    }
    return false;
}
