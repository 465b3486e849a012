#include "platform/board.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/sysroot.h"

enum {
    MAX_NAME = 128,
    CHANNEL_BITS = 16,
    MAX_BUS_BITS = 4096,
};

static void read_row(const struct wm_table *table, size_t row, struct wm_board *board)
{
    snprintf(board->name, sizeof(board->name), "%s", wm_table_cell(table, row, "name"));
    snprintf(board->chip, sizeof(board->chip), "%s", wm_table_cell(table, row, "chip"));
    board->bus_bits = (unsigned)strtoul(wm_table_cell(table, row, "bits"), NULL, 10);
    /* In two steps, so that 204.8 gives a whole number of bytes. */
    board->peak_bandwidth = strtod(wm_table_cell(table, row, "peak"), NULL) * 1e3 * 1e6;
}

bool wm_board_identify(struct wm_board *board)
{
    char entries[1024];
    ssize_t length = wm_sysroot_read("/proc/device-tree/compatible", entries, sizeof(entries));
    /* Containers often hide /proc/device-tree, which is a link to this. */
    if (length < 0)
        length =
            wm_sysroot_read("/sys/firmware/devicetree/base/compatible", entries, sizeof(entries));
    const struct wm_table *table = wm_data(WM_DATA_BOARDS);
    *board = (struct wm_board){0};
    for (size_t row = 0; row < table->rows && !*board->name; row++)
        for (ssize_t at = 0; at < length; at += (ssize_t)strlen(entries + at) + 1)
            if (wm_cell_matches(wm_table_cell(table, row, "compatible"), entries + at))
                read_row(table, row, board);
    return *board->name;
}

/* "NVIDIA Jetson Orin-NX Developer Kit" gives "orinnx". */
static char *key_of(const char *name)
{
    char *plain = wm_strndup(name, MAX_NAME);
    for (unsigned char *at = (unsigned char *)plain; *at; at++)
        *at = *at < 128 && isalnum(*at) ? (unsigned char)tolower(*at) : ' ';
    struct wm_strings words = {0};
    char *rest = plain;
    for (char *word; (word = strsep(&rest, " "));)
        if (!wm_cell_has("nvidia jetson developer kit devkit module", word))
            wm_strings_add(&words, word);
    char *key = wm_strings_join(&words, "");
    wm_strings_clear(&words);
    free(plain);
    return key;
}

static bool row_has_key(const struct wm_table *table, size_t row, const char *key)
{
    struct wm_strings names = {0};
    wm_strings_add(&names, wm_table_cell(table, row, "name"));
    wm_strings_split(&names, wm_table_cell(table, row, "aliases"), ",");
    bool found = false;
    for (size_t i = 0; i < names.count; i++) {
        char *each = key_of(names.items[i]);
        found |= strcmp(each, key) == 0;
        free(each);
    }
    wm_strings_clear(&names);
    return found;
}

static void read_width(const char *key, struct wm_board *board)
{
    char *rest;
    unsigned long bits = strtoul(key, &rest, 10);
    if (!wm_cell_has("bit bits bitboard", rest) || !bits || bits % CHANNEL_BITS ||
        bits > MAX_BUS_BITS)
        return;
    snprintf(board->name, sizeof(board->name), "%lu-bit board", bits);
    board->bus_bits = (unsigned)bits;
}

bool wm_board_find(const char *name, struct wm_board *board, struct wm_problem *error)
{
    const struct wm_table *table = wm_data(WM_DATA_BOARDS);
    struct wm_strings known = {0};
    char *key = key_of(name);
    *board = (struct wm_board){0};
    read_width(key, board);
    for (size_t row = 0; row < table->rows && *wm_table_cell(table, row, "bits"); row++) {
        wm_strings_add(&known, wm_table_cell(table, row, "name") + strlen("Jetson "));
        if (row_has_key(table, row, key))
            read_row(table, row, board);
    }
    char *list = wm_strings_join(&known, ", ");
    if (!*board->name)
        wm_fail(error, WM_BAD_USAGE,
                "'%.*s' does not name one board; give the memory bus's width (128-bit) or one of "
                "%s",
                MAX_NAME, name, list);
    free(list);
    free(key);
    wm_strings_clear(&known);
    return *board->name;
}
