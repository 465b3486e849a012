#include "import/text/margins.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/index.h"
#include "base/strings.h"

#define DIGITS "0123456789"

enum {
    /* Held lines are passed on once they take this much. */
    MOST_HELD_BYTES = 64 << 20
};

/* In a pattern, 9 stands for digits, and _ for any spaces. */
static const char *const stamps[] = {"9-9-9T9:9:9.9Z", "9-9-9T9:9:9Z", "[9-9-9T9:9:9.9Z]"};
/* Of srun, Open MPI, MPICH and torchrun. */
static const char *const ranks[] = {
    "_9: ", "[9,9]<stdout>:", "[9,9]<stderr>:", "[9] ", "[rank9]:", "[default9]:"};
static const char *const comments[] = {"_//", "#", "_*", ">"};

struct held_line {
    struct wm_line line;
    int64_t rank;
};

struct wm_margins {
    struct wm_lines *lines;
    bool in_comment;
    struct wm_index *ranks;
    int64_t rank_count;
    struct held_line *held;
    size_t count;
    size_t bytes;
    /* Those of the held lines that were passed on. */
    size_t passed;
};

static size_t length_of(const char *pattern, const char *text)
{
    const char *at = text;
    for (; *pattern; pattern++) {
        size_t length = *pattern == '9'   ? strspn(at, DIGITS)
                        : *pattern == '_' ? strspn(at, " ")
                                          : *at == *pattern;
        if (!length && *pattern != '_')
            return 0;
        at += length;
    }
    return (size_t)(at - text);
}

static size_t margin_of(const char *const *patterns, size_t count, const char *text)
{
    size_t length = 0;
    for (size_t i = 0; !length && i < count; i++)
        length = length_of(patterns[i], text);
    return length;
}

static void skip(struct wm_line *line, size_t length)
{
    line->text += length;
    line->length -= length;
}

static void skip_with_space(struct wm_line *line, size_t length)
{
    skip(line, length + (length && line->text[length] == ' '));
}

static void skip_comment(struct wm_margins *margins, struct wm_line *line)
{
    size_t length = margin_of(comments, WM_COUNT_OF(comments), line->text);
    const char *rest = line->text + length;
    /* ncu has rows such as "# SMs    SM    132". */
    bool is_row = length && *line->text == '#' && !margins->in_comment && *rest &&
                  isupper((unsigned char)rest[1]) && isdigit((unsigned char)strchr(rest, 0)[-1]);
    margins->in_comment = length && !is_row && (!*rest || *rest == ' ' || *rest == '\t');
    if (margins->in_comment)
        skip_with_space(line, length);
}

/* From 1, or 0 for a line that names none. */
static int64_t take_rank(struct wm_margins *margins, struct wm_line *line)
{
    size_t length = margin_of(ranks, WM_COUNT_OF(ranks), line->text);
    const char *rest = line->text + length;
    /* "[1234] program@host" is ncu's own. */
    if (!length || (length_of("[9] ", line->text) && !strchr("[ ", *rest) && strchr(rest, '@') &&
                    !strchr(rest, '=')))
        return 0;
    char *tag = wm_strndup(line->text, length);
    int64_t *rank = wm_index_at(&margins->ranks, tag);
    free(tag);
    if (!*rank)
        *rank = ++margins->rank_count;
    skip(line, length);
    return *rank;
}

static int by_rank(const void *left, const void *right)
{
    const struct held_line *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->line.number > b->line.number) - (a->line.number < b->line.number);
}

static void drop_held(struct wm_margins *margins)
{
    for (size_t i = 0; i < margins->count; i++)
        free((char *)margins->held[i].line.text);
    free(margins->held);
    wm_index_clear(&margins->ranks);
    margins->held = NULL;
    margins->count = margins->bytes = margins->passed = 0;
}

struct wm_margins *wm_margins_open(FILE *stream)
{
    struct wm_margins *margins = wm_alloc(1, sizeof(*margins));
    margins->lines = wm_lines_open(stream);
    return margins;
}

bool wm_margins_next(struct wm_margins *margins, struct wm_line *line)
{
    if (margins->passed && margins->passed == margins->count)
        drop_held(margins);
    while (!margins->passed && margins->bytes < MOST_HELD_BYTES &&
           wm_lines_next(margins->lines, line)) {
        skip_with_space(line, margin_of(stamps, WM_COUNT_OF(stamps), line->text));
        skip_comment(margins, line);
        int64_t rank = take_rank(margins, line);
        if (!rank)
            return true;
        line->text = wm_strdup(line->text);
        *WM_APPEND(margins->held, margins->count) = (struct held_line){*line, rank};
        margins->bytes += line->length + 4 * sizeof(struct held_line);
    }
    if (!margins->count)
        return false;
    if (!margins->passed)
        qsort(margins->held, margins->count, sizeof(*margins->held), by_rank);
    *line = margins->held[margins->passed++].line;
    return true;
}

void wm_margins_close(struct wm_margins *margins)
{
    drop_held(margins);
    wm_lines_close(margins->lines);
    free(margins);
}
