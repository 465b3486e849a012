#include "import/text/anchors.h"

#include <ctype.h>
#include <pthread.h>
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

/* Looked up once, since every line is held against each. */
static struct known_start {
    const char *starts, *then;
    size_t indent;
} * known_starts;
static size_t known_count;

static void read_known_starts(void)
{
    const struct wm_table *table = wm_data(WM_DATA_ANCHORS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *indent = wm_table_cell(table, row, "indent");
        *WM_APPEND(known_starts, known_count) = (struct known_start){
            wm_table_cell(table, row, "starts"), wm_table_cell(table, row, "then"),
            isdigit((unsigned char)*indent) ? strtoul(indent, NULL, 10) : SIZE_MAX};
    }
}

/* It is then a later cell of a header whose columns were moved. */
static bool follows_delimiter(const char *text, const char *start)
{
    const char *before = start;
    while (before > text && strchr(" \"", before[-1]))
        before--;
    return before > text &&
           (strchr(",;", before[-1]) || (before[-1] == '\t' && strchr(start, '\t')));
}

bool wm_find_table_anchor(const char *text, struct wm_anchor *anchor)
{
    const char *start = strstr(text, SECTION);
    if (start && !strchr(start, '"')) {
        size_t indent = strspn(SECTION, " ");
        *anchor = (struct wm_anchor){(size_t)(start - text) + indent, indent};
        return true;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_known_starts);
    for (const struct known_start *known = known_starts; known < known_starts + known_count;
         known++) {
        if (!(start = strstr(text, known->starts)) || !strstr(start, known->then))
            continue;
        /* The first cell of a header with bars, or with quotes that a spreadsheet has added. */
        const char *before = start;
        while (before > text && before[-1] == ' ')
            before--;
        if (before > text && before[-1] == '|' && strchr(start, '|'))
            start = before - 1;
        else if (start > text && start[-1] == '"')
            start--;
        if (follows_delimiter(text, start))
            continue;
        *anchor = (struct wm_anchor){(size_t)(start - text), known->indent};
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
