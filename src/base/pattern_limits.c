#include "base/pattern_limits.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    DEEPEST = 32,
    MOST_ITEMS = 20000,
    MOST_CHOICES = 1000,
    SHOWN_BYTES = 40,
};

/* With every repeat written out. */
struct extent {
    uint64_t items;
    uint64_t choices;
};

struct group {
    struct extent whole;
    /* What a repeat would apply to. */
    struct extent last;
};

static void append(struct group *group, struct extent part)
{
    group->last = part;
    group->whole.items += part.items;
    group->whole.choices += part.choices;
}

static void repeat(struct group *group, uint64_t copies, uint64_t choices)
{
    struct extent last = group->last;
    group->whole.items -= last.items;
    group->whole.choices -= last.choices;
    copies = MAX(copies, 1);
    append(group, (struct extent){last.items * copies, last.choices * copies + choices});
}

/* {N}, {N,}, {N,M} or {,M}. Gives its last character. */
static const char *repeat_by_count(struct group *group, const char *brace)
{
    char *end;
    uint64_t least = strtoull(brace + 1, &end, 10), most = least = MIN(least, UINT32_MAX);
    if (*end == ',')
        most = isdigit((unsigned char)end[1]) ? strtoull(end + 1, &end, 10) : least + 1;
    most = MIN(MAX(most, least), UINT32_MAX);
    repeat(group, most, most - least);
    return end - 1 + (*end == ',' || *end == '}');
}

/* Gives its last character. */
static const char *skip_brackets(const char *at)
{
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        const char *end = *at == '[' && at[1] && strchr(":.=", at[1])
                              ? strstr(at + 2, (char[]){at[1], ']', 0})
                              : NULL;
        at = end ? end + 1 : at;
    }
    return *at ? at : at - 1;
}

/* Takes anything but a parenthesis, and gives its last character. */
static const char *take(struct group *group, const char *at)
{
    if (*at == '{')
        return repeat_by_count(group, at);
    if (*at == '*' || *at == '?' || *at == '+')
        repeat(group, *at == '+' ? 2 : 1, 1);
    else
        append(group, (struct extent){.items = 1, .choices = *at == '|'});
    return *at == '[' ? skip_brackets(at) : at + (*at == '\\' && at[1]);
}

static bool refuse(const char *text, const char *what, int limit, struct wm_problem *error)
{
    return wm_fail(error, WM_BAD_USAGE, "the pattern '%.*s%s' is past the limit of %d %s",
                   SHOWN_BYTES, text, strlen(text) > SHOWN_BYTES ? "..." : "", limit, what);
}

bool wm_pattern_is_within_limits(const char *text, struct wm_problem *error)
{
    struct group groups[DEEPEST + 1] = {0}, *group = groups;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1] >= '1' && at[1] <= '9')
            return refuse(text, "back-references", 0, error);
        if (*at == '(' && group == groups + DEEPEST)
            return refuse(text, "nested groups", DEEPEST, error);
        if (*at == '(') {
            *++group = (struct group){.whole.items = 1};
        } else if (*at == ')' && group > groups) {
            group--;
            append(group, group[1].whole);
        } else {
            at = take(group, at);
        }
        if (group->whole.choices > MOST_CHOICES)
            return refuse(text, "alternatives and optional repeats", MOST_CHOICES, error);
        if (group->whole.items > MOST_ITEMS)
            return refuse(text, "characters, with its repeats written out", MOST_ITEMS, error);
    }
    return true;
}
