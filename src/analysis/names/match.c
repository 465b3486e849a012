#include "analysis/names/match.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/spelling.h"

/* The rounds before those of enum wm_spelling. */
enum {
    BY_SYMBOL = -2,
    BY_NAME = -1
};

struct entry {
    char *key;
    int side;
    size_t index;
};

static char *key_of(const struct wm_kernel *kernel, int round)
{
    char *spelt = round < 0 ? NULL : wm_spell(kernel->name, round);
    char *key = wm_format("%s\n%s\n%s", wm_kernel_kind(kernel), spelt ? spelt : kernel->name,
                          round == BY_SYMBOL && kernel->symbol ? kernel->symbol : "");
    free(spelt);
    return key;
}

static int by_key(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order                ? order
           : a->side != b->side ? a->side - b->side
                                : (a->index > b->index) - (a->index < b->index);
}

/* The entries have one key, and those of side 0 come first. */
static void pair_up(struct wm_candidates sides[2], const struct entry *entries, size_t count,
                    int round)
{
    size_t olds = 0;
    while (olds < count && entries[olds].side == 0)
        olds++;
    if (round >= 0 && count != 2)
        return;
    for (size_t i = 0; i < olds && olds + i < count; i++) {
        size_t before = entries[i].index, after = entries[olds + i].index;
        if (round >= 0 && !wm_may_be_one_kernel(sides[0].kernels[before]->name,
                                                sides[1].kernels[after]->name, round))
            continue;
        sides[0].partners[before] = (ptrdiff_t)after;
        sides[1].partners[after] = (ptrdiff_t)before;
    }
}

static void match_round(struct wm_candidates sides[2], int round)
{
    struct entry *entries = wm_alloc(sides[0].count + sides[1].count, sizeof(*entries));
    size_t count = 0;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            if (sides[side].partners[i] < 0)
                entries[count++] = (struct entry){key_of(sides[side].kernels[i], round), side, i};
    qsort(entries, count, sizeof(*entries), by_key);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && strcmp(entries[first].key, entries[end].key) == 0;)
            end++;
        pair_up(sides, entries + first, end - first, round);
    }
    for (size_t i = 0; i < count; i++)
        free(entries[i].key);
    free(entries);
}

void wm_match_kernels(struct wm_candidates sides[2])
{
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            sides[side].partners[i] = -1;
    for (int round = BY_SYMBOL; round < WM_SPELLING_COUNT; round++)
        match_round(sides, round);
}
