#include "catalog/paste.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/metrics.h"
#include "catalog/plain.h"
#include "model/name.h"

enum {
    /* Of one name, broken by white space. */
    MAX_PIECES = 12,
    MAX_NAME_BYTES = 256,
};

static const struct {
    enum wm_repair repair;
    const char *note;
} repair_notes[] = {
    {WM_REPAIR_INVISIBLE,
     "removed invisible characters, such as zero-width spaces or soft hyphens"},
    {WM_REPAIR_LOOKALIKE, "replaced typographic characters or non-breaking spaces with plain ones"},
    {WM_REPAIR_QUOTE, "removed quotation marks or square brackets"},
    {WM_REPAIR_BACKSLASH, "removed a backslash"},
    {WM_REPAIR_SPACE, "removed stray spaces"},
    {WM_REPAIR_LINE_BREAK, "removed a line break"},
    {WM_REPAIR_COMMA, "ignored a stray comma"},
    {WM_REPAIR_SEPARATOR, "read white space or a semicolon as a comma"},
    {WM_REPAIR_FULL_STOP, "removed a full stop"},
};

/* A run of name characters, or one other character. */
struct token {
    char *text;
    /* Its bytes in the plain text. */
    size_t first, last;
    /* What comes before it: '\0', ' ' or '\n'. */
    char gap;
    unsigned repairs;
};

struct tokens {
    struct token *items;
    size_t count;
    struct wm_plain_byte *bytes;
    size_t byte_count;
};

static bool is_word_byte(char byte)
{
    return wm_is_name_character(byte) || byte == '@';
}

static bool is_word(const struct token *token)
{
    return is_word_byte(*token->text);
}

static bool is_separator(const struct token *token)
{
    return *token->text == ',' || *token->text == ';';
}

/* Quotes and square brackets come from shells, prose and Python. A backslash continues a line, or
 * escapes Markdown. */
static void remove_wrapping(struct tokens *tokens)
{
    for (size_t i = 0; i < tokens->byte_count; i++) {
        struct wm_plain_byte *each = &tokens->bytes[i];
        if (!each->byte || !strchr("\"'`[]\\", each->byte))
            continue;
        each->repairs = each->byte == '\\' ? WM_REPAIR_BACKSLASH : WM_REPAIR_QUOTE;
        each->byte = '\0';
    }
}

static void tokenize(struct tokens *tokens)
{
    char gap = '\0';
    for (size_t i = 0; i < tokens->byte_count; i++) {
        char byte = tokens->bytes[i].byte;
        if (byte == '\n' || (byte == ' ' && !gap))
            gap = byte;
        if (!byte || byte == '\n' || byte == ' ')
            continue;
        size_t last = i;
        for (size_t next = i + 1; is_word_byte(byte) && next < tokens->byte_count; next++) {
            if (is_word_byte(tokens->bytes[next].byte))
                last = next;
            else if (tokens->bytes[next].byte)
                break;
        }
        char *text = wm_alloc(last - i + 2, 1);
        for (size_t at = i, length = 0; at <= last; at++)
            if (tokens->bytes[at].byte)
                text[length++] = tokens->bytes[at].byte;
        *WM_APPEND(tokens->items, tokens->count) = (struct token){text, i, last, gap, 0};
        gap = '\0';
        i = last;
    }
}

/* The next word after white space, or after a hyphen that ends a line; 0 if there is none. */
static size_t next_piece(const struct tokens *tokens, size_t index)
{
    const struct token *next = &tokens->items[index + 1];
    if (index + 1 < tokens->count && is_word(next))
        return index + 1;
    bool hyphenated = index + 2 < tokens->count && *next->text == '-' && !next->gap &&
                      next[1].gap == '\n' && is_word(&next[1]);
    return hyphenated ? index + 2 : 0;
}

/* No name starts or ends with punctuation, so such a break is inside one, even a misspelt one. */
static bool must_join(const struct wm_name_test *test, const char *left, const char *right)
{
    char end = left[strlen(left) - 1];
    if (end == '.' && test->is_name(test->state, right))
        return false;
    return strchr("_.:@", end) || strchr("_.:", *right);
}

/* Joins the most pieces that make a name, and gives the index of the last. */
static size_t join_pieces(struct tokens *tokens, size_t first, const char *glue,
                          const struct wm_name_test *test)
{
    struct token *token = &tokens->items[first];
    char *text = wm_strdup(token->text);
    size_t joined = first;
    unsigned repairs = 0;
    for (size_t last = first, next, pieces = 1;
         pieces < MAX_PIECES && strlen(text) < MAX_NAME_BYTES && (next = next_piece(tokens, last));
         last = next, pieces++) {
        const struct token *piece = &tokens->items[next];
        bool forced = !*glue && joined == last && must_join(test, text, piece->text);
        char *longer = wm_format("%s%s%s", text, glue, piece->text);
        free(text);
        text = longer;
        repairs |= piece->gap == '\n' ? WM_REPAIR_LINE_BREAK : WM_REPAIR_SPACE;
        if (!forced && !test->is_name(test->state, text))
            continue;
        free(token->text);
        token->text = wm_strdup(text);
        token->last = piece->last;
        token->repairs |= repairs;
        joined = next;
    }
    free(text);
    return joined;
}

static void mend_names(struct tokens *tokens, const struct wm_name_test *test)
{
    size_t kept = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        struct token *token = &tokens->items[i];
        size_t last = i;
        /* Past the limit the list is refused anyway, so spend nothing on it. */
        if (is_word(token) && kept < 8 * WM_MAX_METRICS) {
            last = join_pieces(tokens, i, "", test);
            if (last == i)
                last = join_pieces(tokens, i, "_", test);
        }
        size_t length = strlen(token->text);
        if (length > 1 && token->text[length - 1] == '.' && *token->text > '@') {
            token->text[length - 1] = '\0';
            token->repairs |= WM_REPAIR_FULL_STOP;
        }
        tokens->items[kept++] = *token;
        while (i < last)
            free(tokens->items[++i].text);
    }
    tokens->count = kept;
}

static bool is_name(const struct token *token)
{
    return is_word(token) && *token->text > '9';
}

/* Whether an operand follows another with only white space between. */
static bool starts_item(const struct token *token)
{
    const struct token *before = token - 1;
    if (token->gap == '\n')
        return (is_word(before) || *before->text == ')') && (is_word(token) || *token->text == '(');
    return is_name(before) && is_name(token);
}

/* The token after the item. A comma inside brackets that close is left for the parser to refuse. */
static size_t item_end(const struct tokens *tokens, size_t first)
{
    size_t end = first, first_separator = 0;
    int depth = 0;
    for (; end < tokens->count; end++) {
        const struct token *token = &tokens->items[end];
        if (depth <= 0 && (is_separator(token) || (end > first && starts_item(token))))
            return end;
        if (is_separator(token) && !first_separator)
            first_separator = end;
        depth += (*token->text == '(') - (*token->text == ')');
    }
    return depth > 0 && first_separator ? first_separator : end;
}

static char *text_of(const struct tokens *tokens, size_t first, size_t end)
{
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    for (size_t i = first; i < end; i++)
        fprintf(out, "%s%s", i > first && tokens->items[i].gap ? " " : "", tokens->items[i].text);
    fclose(out);
    return text;
}

/* What was done to the item's own text and to what surrounds it. */
static unsigned repairs_of(const struct tokens *tokens, size_t first, size_t end)
{
    const struct token *items = tokens->items;
    unsigned repairs = 0;
    size_t stop = end < tokens->count ? items[end].last + 1 : tokens->byte_count;
    if (end < tokens->count && !is_separator(&items[end]))
        stop = items[end].first;
    for (size_t i = first ? items[first - 1].last + 1 : 0; i < stop; i++)
        repairs |= tokens->bytes[i].repairs;
    for (size_t i = first; i < end; i++)
        repairs |=
            items[i].repairs | (i > first && items[i].gap == '\n' ? WM_REPAIR_LINE_BREAK : 0);

    if (first && is_separator(&items[first - 1]) && items[first].gap == '\n')
        repairs |= WM_REPAIR_LINE_BREAK;
    if (first == 1 && is_separator(&items[0]))
        repairs |= WM_REPAIR_COMMA;
    if (end < tokens->count && *items[end].text != ',')
        repairs |= WM_REPAIR_SEPARATOR;
    else if (end < tokens->count && (end + 1 == tokens->count || is_separator(&items[end + 1])))
        repairs |= WM_REPAIR_COMMA;
    return repairs;
}

/* With the quotes and invisible characters that touch it. */
static char *typed_text(const char *list, const struct tokens *tokens, size_t first, size_t end)
{
    size_t from = tokens->items[first].first, to = tokens->items[end - 1].last;
    while (from && !tokens->bytes[from - 1].byte)
        from--;
    while (to + 1 < tokens->byte_count && !tokens->bytes[to + 1].byte)
        to++;
    return wm_strndup(list + tokens->bytes[from].start,
                      tokens->bytes[to].end - tokens->bytes[from].start);
}

static void add_item(const char *list, const struct tokens *tokens, size_t first, size_t end,
                     struct wm_items *items)
{
    struct wm_item *item = WM_APPEND(items->items, items->count);
    const struct token *start = &tokens->items[first];
    bool named = end - first >= 2 && is_name(start) && *start->text != '@' && *start[1].text == '=';
    item->typed = typed_text(list, tokens, first, end);
    item->label = named ? wm_strdup(start->text) : NULL;
    item->text = text_of(tokens, named ? first + 2 : first, end);
    unsigned repairs = repairs_of(tokens, first, end);
    for (size_t i = 0; i < WM_COUNT_OF(repair_notes); i++)
        if (repairs & repair_notes[i].repair)
            wm_strings_add(&item->notes, repair_notes[i].note);
}

void wm_split_list(const char *list, const struct wm_name_test *test, struct wm_items *items)
{
    struct tokens tokens = {0};
    tokens.bytes = wm_plain_bytes(list, &tokens.byte_count);
    remove_wrapping(&tokens);
    tokenize(&tokens);
    mend_names(&tokens, test);
    for (size_t first = 0; first < tokens.count && items->count <= WM_MAX_METRICS;) {
        size_t end = item_end(&tokens, first);
        if (end > first)
            add_item(list, &tokens, first, end, items);
        first = end > first ? end : first + 1;
    }
    for (size_t i = 0; i < tokens.count; i++)
        free(tokens.items[i].text);
    free(tokens.items);
    free(tokens.bytes);
}

void wm_items_clear(struct wm_items *items)
{
    for (size_t i = 0; i < items->count; i++) {
        free(items->items[i].typed);
        free(items->items[i].label);
        free(items->items[i].text);
        wm_strings_clear(&items->items[i].notes);
    }
    free(items->items);
    *items = (struct wm_items){0};
}
