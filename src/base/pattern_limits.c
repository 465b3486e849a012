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
    MOST_EMPTIES = 12,
    SHOWN_BYTES = 40,
};

/* With every repeat written out. */
struct extent {
    uint64_t items;
    uint64_t choices;
    /* Anchors, and alternatives that match empty text, along one way through. glibc's work grows
     * with each combination of them. */
    uint64_t empties;
    bool needs_text;
    bool has_anchor;
};

struct group {
    /* Its alternatives so far; then the current one, up to its last part. */
    struct extent finished;
    struct extent current;
    /* What a repeat would apply to. */
    struct extent last;
};

static struct extent in_turn(struct extent one, struct extent other)
{
    return (struct extent){.items = one.items + other.items,
                           .choices = one.choices + other.choices,
                           .empties = one.empties + other.empties,
                           .needs_text = one.needs_text || other.needs_text,
                           .has_anchor = one.has_anchor || other.has_anchor};
}

static struct extent whole_of(const struct group *group)
{
    struct extent branch = in_turn(group->current, group->last);
    struct extent whole = in_turn(group->finished, branch);
    whole.needs_text = group->finished.needs_text && branch.needs_text;
    whole.empties = branch.needs_text ? MAX(group->finished.empties, branch.empties)
                                      : group->finished.empties + MAX(branch.empties, 1);
    return whole;
}

static void append(struct group *group, struct extent part)
{
    group->current = in_turn(group->current, group->last);
    group->last = part;
}

static void repeat(struct extent *part, uint64_t least, uint64_t most, bool is_endless)
{
    uint64_t copies = MAX(most, 1);
    part->items *= copies;
    part->choices = part->choices * copies + most - least;
    part->empties *= copies;
    /* A loop that takes no text combines them in every order. */
    if (is_endless && !part->needs_text)
        part->empties = part->has_anchor ? MOST_EMPTIES + 1 : 2 * MAX(part->empties, 1);
    part->needs_text &= least > 0;
}

/* {N}, {N,}, {N,M} or {,M}. Gives its last character. */
static const char *repeat_by_count(struct group *group, const char *brace)
{
    char *end;
    uint64_t least = strtoull(brace + 1, &end, 10), most = least = MIN(least, UINT32_MAX);
    bool is_endless = *end == ',' && !isdigit((unsigned char)end[1]);
    if (*end == ',')
        most = is_endless ? least + 1 : strtoull(end + 1, &end, 10);
    most = MIN(MAX(most, least), UINT32_MAX);
    repeat(&group->last, least, most, is_endless);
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
    bool is_anchor = *at == '^' || *at == '$' || (*at == '\\' && at[1] && strchr("bB<>`'", at[1]));
    if (*at == '*' || *at == '?' || *at == '+') {
        repeat(&group->last, *at == '+', 1 + (*at == '+'), *at != '?');
    } else if (*at == '|') {
        *group = (struct group){.finished = whole_of(group)};
        group->finished.choices++;
    } else {
        append(group, (struct extent){.items = 1,
                                      .empties = is_anchor,
                                      .needs_text = !is_anchor,
                                      .has_anchor = is_anchor});
    }
    return *at == '[' ? skip_brackets(at) : at + (*at == '\\' && at[1]);
}

static bool refuse(const char *text, const char *what, int limit, struct wm_problem *error)
{
    return wm_fail(error, WM_BAD_USAGE, "the pattern '%.*s%s' is past the limit of %d %s",
                   SHOWN_BYTES, text, strlen(text) > SHOWN_BYTES ? "..." : "", limit, what);
}

bool wm_pattern_is_within_limits(const char *text, struct wm_problem *error)
{
    const struct group fresh = {.finished = {.items = 1, .needs_text = true}};
    struct group groups[DEEPEST + 1] = {fresh}, *group = groups;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1] >= '1' && at[1] <= '9')
            return refuse(text, "back-references", 0, error);
        if (*at == '(' && group == groups + DEEPEST)
            return refuse(text, "nested groups", DEEPEST, error);
        if (*at == '(') {
            *++group = fresh;
        } else if (*at == ')' && group > groups) {
            group--;
            append(group, whole_of(group + 1));
        } else {
            at = take(group, at);
        }
        struct extent whole = whole_of(group);
        if (whole.choices > MOST_CHOICES)
            return refuse(text, "alternatives and optional repeats", MOST_CHOICES, error);
        if (whole.items > MOST_ITEMS)
            return refuse(text, "characters, with its repeats written out", MOST_ITEMS, error);
        if (whole.empties > MOST_EMPTIES)
            return refuse(text, "anchors and groups that match empty text", MOST_EMPTIES, error);
    }
    return true;
}
