#include "import/text/anchors.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/strings.h"
#include "import/text/labels.h"
#include "import/text/messages.h"
#include "import/text/ncu_words.h"

#define SECTION "    Section: "
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* Two columns of dashes or more, up to the line's end. */
static bool find_rule(const char *text, struct wm_anchor *anchor)
{
    const char *start = strchr(text, 0);
    while (start > text && strchr("-+ \t", start[-1]))
        start--;
    /* A margin may end in a dash of its own. */
    if (!(start = strstr(start, "---")) ||
        (!strstr(start, "- ---") && !strstr(start, "-  ---") && !strstr(start, "-+---")))
        return false;
    start -= start > text && start[-1] == '+';
    *anchor = (struct wm_anchor){(size_t)(start - text), *start == '+' ? 0 : SIZE_MAX};
    return strlen(start) > 24;
}

static const char *const *anchor_rows(size_t *count)
{
    static const char *const columns[] = {"starts", "then", "indent"};
    static const char **cells;
    const struct wm_table *table = wm_data(WM_DATA_ANCHORS);
    if (!cells) {
        cells = wm_alloc(3 * table->rows, sizeof(*cells));
        for (size_t i = 0; i < 3 * table->rows; i++)
            cells[i] = wm_table_cell(table, i / 3, columns[i % 3]);
    }
    *count = table->rows;
    return cells;
}

bool wm_find_table_anchor(const char *text, struct wm_anchor *anchor)
{
    const char *start = strstr(text, SECTION);
    if (start && !strchr(start, '"')) {
        size_t indent = strspn(SECTION, " ");
        *anchor = (struct wm_anchor){(size_t)(start - text) + indent, indent};
        return true;
    }
    size_t count;
    for (const char *const *row = anchor_rows(&count); count--; row += 3) {
        if (!(start = strstr(text, row[0])) || !strstr(start, row[1]))
            continue;
        /* The first cell of a header with bars, or with quotes that a spreadsheet has added. */
        const char *before = start;
        while (before > text && before[-1] == ' ')
            before--;
        if (before > text && before[-1] == '|' && strchr(start, '|'))
            start = before - 1;
        else if (start > text && start[-1] == '"')
            start--;
        /* After a delimiter, it is a later cell of a header whose columns were moved. */
        if (start > text && (strchr(",;", start[-1]) || (before > text && before[-1] == ',') ||
                             (start[-1] == '\t' && strchr(start, '\t'))))
            continue;
        *anchor = (struct wm_anchor){(size_t)(start - text), isdigit((unsigned char)*row[2])
                                                                 ? strtoul(row[2], NULL, 10)
                                                                 : SIZE_MAX};
        return true;
    }
    return find_rule(text, anchor);
}

static const char *earlier(const char *one, const char *other)
{
    return !one || (other && other < one) ? other : one;
}

bool wm_find_loose_anchor(const char *text, struct wm_anchor *anchor)
{
    const char *start = wm_tool_mark(text), *name = strstr(text, "__");
    if (start) {
        *anchor = (struct wm_anchor){(size_t)(start - text), 0};
        return true;
    }
    while (name && name > text && strchr(NAME_CHARACTERS, name[-1]))
        name--;
    start = name && name[strspn(name, NAME_CHARACTERS)] == '.' ? name : NULL;
    const struct wm_table *labels = wm_data(WM_DATA_NCU_LABELS);
    for (size_t row = 0; row < labels->rows; row++)
        start = earlier(start, strstr(text, wm_table_cell(labels, row, "label")));
    struct wm_ncu_words words;
    if (!start || !wm_ncu_split_words(start, 1, &words))
        return false;
    *anchor = (struct wm_anchor){(size_t)(start - text), SIZE_MAX};
    bool is_row = wm_is_ncu_label(words.name, words.unit) &&
                  (start == text || start[-1] != '\t' || !strchr(start, '\t'));
    free(words.name);
    free(words.unit);
    free(words.value);
    return is_row;
}
