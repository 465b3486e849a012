#include "import/text/ncu_words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "import/builder/naming.h"
#include "import/text/parser.h"

#define DIGITS "0123456789"
/* Base units. ncu's others have a slash. */
#define UNITS "% s B cycle inst sector request branch warp thread block cluster SM pass sample"

bool wm_ncu_is_value(const char *text)
{
    struct wm_number number;
    return wm_is_absent(text) ||
           (wm_read_number(text, &number) && (!*number.rest || *number.rest == '('));
}

static bool is_unit(const char *word)
{
    double scale;
    char *base = wm_base_unit(word, false, &scale);
    /* "Executed Instructions" and "L1/TEX" are parts of labels. */
    bool is_capital = isupper((unsigned char)*word) && !strstr(word, "byte") &&
                      !wm_ends_with(word, "hz") && strcmp(word, "SM") != 0;
    bool known = !is_capital && (strchr(base, '/') || wm_cell_has(UNITS, base));
    free(base);
    return known;
}

/* Cuts it off the text, which has single spaces. A first word stays, and gives NULL. */
static char *cut_last_word(char *text)
{
    char *space = strrchr(text, ' ');
    if (!space)
        return NULL;
    *space = 0;
    return space + 1;
}

/* Likewise, with the groups of a number such as "13 181 137". */
static char *cut_number(char *text)
{
    char *number = cut_last_word(text), *space;
    while (number && strspn(number, DIGITS) == 3 && (space = strrchr(text, ' ')) &&
           strlen(space + 1) <= 3 && !space[1 + strspn(space + 1, DIGITS)]) {
        number[-1] = ' ';
        *space = 0;
        number = space + 1;
    }
    return number;
}

static char *with_single_spaces(const char *text)
{
    char *copy = wm_alloc(strlen(text) + 1, 1), *end = copy;
    while (*(text += strspn(text, " \t"))) {
        size_t length = strcspn(text, " \t");
        if (end > copy)
            *end++ = ' ';
        end = mempcpy(end, text, length);
        text += length;
    }
    return copy;
}

bool wm_ncu_split_words(const char *text, size_t values, struct wm_ncu_words *words)
{
    if (strnlen(text, BUFSIZ) == BUFSIZ)
        return false;
    char *name = with_single_spaces(text), *value = NULL;
    for (size_t i = 0; i < values; i++) {
        char *word = cut_number(name);
        if (!word || !wm_ncu_is_value(word)) {
            free(name);
            return false;
        }
        value = value ? value : word;
        if (wm_ends_with(name, " (!)"))
            cut_last_word(name);
    }
    const char *last = strrchr(name, ' ');
    /* "Waves Per SM" has no unit, and "# SMs" has SM. */
    bool has_unit = last && is_unit(last + 1) && (strcmp(last, " SM") != 0 || *name == '#');
    words->value = wm_strdup(value);
    words->unit = wm_strdup(has_unit ? cut_last_word(name) : "");
    words->name = name;
    return true;
}
