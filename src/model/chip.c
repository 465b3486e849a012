#include "model/chip.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/distance.h"
#include "base/strings.h"

enum {
    MAX_CHIP_TEXT = 128
};

/* Words that come before a product's name without changing which it is. */
static const char *const brands[] = {"nvidia", "geforce", "tesla", "jetson", "dgx", "hgx"};

static bool is_brand(const char *word)
{
    for (size_t i = 0; i < WM_COUNT_OF(brands); i++)
        if (strcmp(word, brands[i]) == 0)
            return true;
    return false;
}

/* Lower-case words of letters and digits: "NVIDIA A100-SXM4" gives "a100" and "sxm4". */
static void split_words(const char *text, struct wm_strings *words)
{
    char *plain = wm_strndup(text, MAX_CHIP_TEXT);
    for (unsigned char *at = (unsigned char *)plain; *at; at++)
        *at = *at < 128 && isalnum(*at) ? (unsigned char)tolower(*at) : ' ';
    char *rest = plain;
    for (char *word; (word = strsep(&rest, " "));)
        if (*word && !is_brand(word))
            wm_strings_add(words, word);
    free(plain);
}

static char *key_of(const char *text)
{
    struct wm_strings words = {0};
    split_words(text, &words);
    char *key = wm_strings_join(&words, "");
    wm_strings_clear(&words);
    return key;
}

/* Every name of every chip. An architecture stands for the first chip that has it. */
struct names {
    struct name {
        char *spelling;
        char *key;
        size_t row;
    } * items;
    size_t count;
};

static void add_name(struct names *names, char *spelling, size_t row)
{
    *WM_APPEND(names->items, names->count) = (struct name){spelling, key_of(spelling), row};
}

static void gather_names(struct names *names)
{
    const struct wm_table *table = wm_data(WM_DATA_CHIPS);
    for (size_t row = 0; row < table->rows; row++) {
        add_name(names, wm_strdup(wm_table_cell(table, row, "chip")), row);
        add_name(names, wm_strdup(wm_table_cell(table, row, "architecture")), row);
        struct wm_strings words = {0};
        wm_strings_split(&words, wm_table_cell(table, row, "products"), ",");
        for (size_t i = 0; i < words.count; i++)
            add_name(names, wm_strdup(words.items[i]), row);
        wm_strings_clear(&words);
        wm_strings_split(&words, wm_table_cell(table, row, "sm"), " ");
        for (size_t i = 0; i < words.count; i++)
            add_name(names, wm_format("sm_%s", words.items[i]), row);
        wm_strings_clear(&words);
    }
}

static void clear_names(struct names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i].spelling);
        free(names->items[i].key);
    }
    free(names->items);
}

/* compute_90, sm_90a, cc 9.0 and 9.0 all become sm90. */
static char *as_sm_key(const char *key)
{
    size_t letters = strcspn(key, "0123456789");
    size_t digits = strspn(key + letters, "0123456789");
    char *kind = wm_strndup(key, letters);
    const char *variant = key + letters + digits;
    bool is_sm = (!*kind || wm_cell_has("sm compute cc", kind)) &&
                 (!*variant || wm_cell_has("a f", variant));
    free(kind);
    return is_sm ? wm_format("sm%.*s", (int)digits, key + letters) : wm_strdup(key);
}

static const struct name *find_key(const struct names *names, const char *key)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i].key, key) == 0)
            return &names->items[i];
    /* People leave out the series: "4090", "A6000", "Quadro RTX 8000" as "RTX 8000". */
    for (size_t i = 0; i < names->count; i++) {
        const char *rest = names->items[i].spelling;
        while (wm_starts_with(rest, "Quadro ") || wm_starts_with(rest, "RTX ") ||
               wm_starts_with(rest, "GTX ")) {
            rest = strchr(rest, ' ') + 1;
            char *short_key = key_of(rest);
            bool same = strcmp(short_key, key) == 0;
            free(short_key);
            if (same)
                return &names->items[i];
        }
    }
    return NULL;
}

/* The longest run of leading words that is a name: "H100 80GB HBM3" is an H100. */
static const struct name *find_text(const struct names *names, const char *text)
{
    struct wm_strings words = {0};
    split_words(text, &words);
    const struct name *found = NULL;
    for (struct wm_strings first = words; first.count && !found; first.count--) {
        char *key = wm_strings_join(&first, "");
        char *sm_key = as_sm_key(key);
        found = find_key(names, sm_key);
        if (!found)
            found = find_key(names, key);
        free(sm_key);
        free(key);
    }
    wm_strings_clear(&words);
    return found;
}

bool wm_chip_find(const char *text, struct wm_chip *chip)
{
    const struct wm_table *table = wm_data(WM_DATA_CHIPS);
    struct names names = {0};
    gather_names(&names);
    const struct name *found = find_text(&names, text);
    *chip = (struct wm_chip){.architecture = "", .traits = "", .eldest = ""};
    if (found) {
        text = wm_table_cell(table, found->row, "chip");
        chip->architecture = wm_table_cell(table, found->row, "architecture");
        chip->traits = wm_table_cell(table, found->row, "traits");
        size_t row = found->row;
        while (wm_cell_has(wm_table_cell(table, row, "traits"), "sibling"))
            row--;
        chip->eldest = wm_table_cell(table, row, "chip");
    }
    for (size_t i = 0; text[i] && i < sizeof(chip->name) - 1; i++)
        chip->name[i] = (char)toupper((unsigned char)text[i]);
    clear_names(&names);
    return *chip->architecture;
}

bool wm_is_product(const char *name, const char *products)
{
    struct names names = {0};
    gather_names(&names);
    const struct name *found = find_text(&names, name);
    struct wm_strings listed = {0};
    wm_strings_split(&listed, products, ",");
    bool is_listed = found && wm_strings_find(&listed, found->spelling) >= 0;
    wm_strings_clear(&listed);
    clear_names(&names);
    return is_listed;
}

bool wm_chip_fail_unknown(const char *text, struct wm_problem *error)
{
    struct names names = {0};
    gather_names(&names);
    char *key = key_of(text);
    struct wm_strings near = {0};
    size_t limit = strlen(key) > 7 ? 2 : 1;
    for (size_t edits = 1; edits <= limit && !near.count; edits++)
        for (size_t i = 0; i < names.count && near.count < 4; i++)
            if (wm_edit_distance(key, names.items[i].key, edits) <= edits)
                wm_strings_intern(&near, names.items[i].spelling);
    char *list = wm_strings_join(&near, ", ");
    wm_fail(error, WM_BAD_USAGE,
            "'%.*s' is not a chip (gh100), a product (\"RTX 4090\") or an architecture (sm_90) "
            "that warpmeter knows%s%s",
            MAX_CHIP_TEXT, text, near.count ? "; the nearest: " : "", list);
    free(list);
    free(key);
    wm_strings_clear(&near);
    clear_names(&names);
    return false;
}

bool wm_chip_has(const struct wm_chip *chip, const char *trait)
{
    return strcmp(chip->name, trait) == 0 || strcmp(chip->architecture, trait) == 0 ||
           wm_cell_has(chip->traits, trait) || (*trait && strcmp(chip->eldest, trait) == 0);
}

bool wm_chip_matches(const struct wm_chip *chip, const char *where)
{
    struct wm_strings words = {0};
    wm_strings_split(&words, where, " ");
    bool excluded = false, restricted = false, included = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (*word == '!') {
            excluded |= wm_chip_has(chip, word + 1);
        } else {
            restricted = true;
            included |= wm_chip_has(chip, word);
        }
    }
    wm_strings_clear(&words);
    return !excluded && (included || !restricted);
}
