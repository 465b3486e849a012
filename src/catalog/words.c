#include "catalog/words.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/data.h"
#include "model/name.h"

/* Searching a chip's names meets some 30,000 words, so the table is sorted once. */
static struct entry {
    char *word;
    const char *first;
    const char *kind;
} * entries;
static size_t entry_count;

static int by_word(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->word, ((const struct entry *)right)->word);
}

static bool is_for_searching(const struct wm_table *table, size_t row)
{
    return strcmp(wm_table_cell(table, row, "kind"), "search") == 0;
}

static void read_entries(void)
{
    const struct wm_table *table = wm_data(WM_DATA_WORDS);
    for (size_t row = 0; row < table->rows; row++) {
        if (is_for_searching(table, row))
            continue;
        struct wm_strings words = {0};
        wm_strings_split(&words, wm_table_cell(table, row, "words"), " ");
        for (size_t i = 0; i < words.count; i++)
            *WM_APPEND(entries, entry_count) =
                (struct entry){words.items[i], words.items[0], wm_table_cell(table, row, "kind")};
        free(words.items);
    }
    qsort(entries, entry_count, sizeof(*entries), by_word);
}

static const struct entry *find(const char *word, const char *kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_entries);
    const struct entry *found = bsearch(&(struct entry){.word = (char *)word}, entries, entry_count,
                                        sizeof(*entries), by_word);
    return found && strcmp(found->kind, kind) == 0 ? found : NULL;
}

void wm_words_of(const char *name, struct wm_words *words)
{
    char *lower = wm_lower_case(wm_name_without_group(name));
    char *rest = lower;
    for (char *word; (word = strsep(&rest, "_.:"));) {
        const struct entry *same = find(word, word == lower ? "unit" : "synonym");
        if (!same)
            same = find(word, "synonym");
        if (find(word, "filler"))
            wm_strings_intern(&words->fillers, word);
        else if (*word)
            wm_strings_intern(&words->meaningful, same ? same->first : word);
    }
    free(lower);
}

void wm_words_clear(struct wm_words *words)
{
    wm_strings_clear(&words->meaningful);
    wm_strings_clear(&words->fillers);
}

bool wm_same_word(const char *left, const char *right)
{
    size_t same = 0;
    while (left[same] && left[same] == right[same])
        same++;
    const char *rest = left[same] ? left + same : right + same;
    return (!left[same] || !right[same]) && (!*rest || (same > 2 && strcmp(rest, "s") == 0));
}

void wm_synonyms_of(const char *word, struct wm_strings *synonyms)
{
    wm_strings_intern(synonyms, word);
    const struct entry *found = find(word, "synonym");
    for (size_t i = 0; found && i < entry_count; i++)
        if (entries[i].first == found->first)
            wm_strings_intern(synonyms, entries[i].word);
    const struct wm_table *table = wm_data(WM_DATA_WORDS);
    for (size_t row = 0; row < table->rows; row++) {
        struct wm_strings words = {0};
        wm_strings_split(&words, wm_table_cell(table, row, "words"), " ");
        if (is_for_searching(table, row) && strcmp(words.items[0], word) == 0)
            wm_strings_intern_all(synonyms, &words);
        wm_strings_clear(&words);
    }
}
