#include "analysis/names/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strings.h"

#define ANONYMOUS "$"

static const struct {
    const char *from;
    const char *to;
} synonyms[] = {{"(anonymous namespace)", ANONYMOUS},
                {"<unnamed>", ANONYMOUS},
                {"[CUDA ", "["},
                {"true", "1"},
                {"false", "0"}};

static bool is_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word(text[length]))
        length++;
    return length;
}

/* Adds the next word or mark, and gives the text after it. */
static const char *take_token(const char *text, struct wm_strings *tokens)
{
    size_t length = word_length(text);
    for (size_t i = 0; i < WM_COUNT_OF(synonyms); i++) {
        size_t whole = strlen(synonyms[i].from);
        if (length <= whole && wm_starts_with(text, synonyms[i].from)) {
            wm_strings_add(tokens, synonyms[i].to);
            return text + whole;
        }
    }
    /* ncu has [lambda(int) (instance 1)] for {lambda(int)#1}. */
    if (wm_starts_with(text, "(instance ")) {
        text += strlen("(instance ");
        length = word_length(text);
        wm_strings_add(tokens, "#");
        wm_strings_take(tokens, wm_strndup(text, length));
        return text + length + (text[length] == ')');
    }
    size_t digits = strspn(text, "0123456789");
    if (!length)
        length = wm_starts_with(text, "::") ? 2 : 1;
    if (wm_starts_with(text, "_GLOBAL__N_"))
        wm_strings_add(tokens, ANONYMOUS);
    else if (digits && digits + strspn(text + digits, "ulUL") == length)
        wm_strings_take(tokens, wm_strndup(text, digits));
    else if (*text != ' ')
        wm_strings_take(tokens, wm_strndup(text, length));
    return text + length;
}

static bool is(const struct wm_strings *tokens, size_t at, const char *text)
{
    return at < tokens->count && strcmp(tokens->items[at], text) == 0;
}

/* The tokens of a cast such as the (int) of (int)4, or 0. */
static size_t cast_length(const struct wm_strings *tokens, size_t at)
{
    size_t end = at + 1;
    while (end < tokens->count && !is(tokens, end, "(") && !is(tokens, end, ")"))
        end++;
    bool is_cast = is(tokens, end, ")") && end + 1 < tokens->count &&
                   strchr("-0123456789", *tokens->items[end + 1]);
    return is_cast ? end + 1 - at : 0;
}

struct speller {
    enum wm_spelling spelling;
    size_t parentheses;
    size_t angles;
};

static bool keeps(struct speller *speller, const struct wm_strings *tokens, size_t at)
{
    const char *token = tokens->items[at];
    bool is_return_type =
        is(tokens, at, "void") && at + 1 < tokens->count && is_word(*tokens->items[at + 1]);
    if (is_return_type || strchr("[]{}", *token))
        return false;
    if (speller->spelling < WM_SPELLING_NO_PARAMETERS)
        return true;

    /* The parentheses of &(f(int)) hold a name. */
    speller->parentheses += *token == '(' && (speller->parentheses || !is(tokens, at - 1, "&"));
    if (speller->parentheses || strchr("()", *token) || is(tokens, at, "const")) {
        speller->parentheses -= speller->parentheses && *token == ')';
        return false;
    }
    if (speller->spelling >= WM_SPELLING_NO_NAMESPACES &&
        (is(tokens, at, "::") || (is_word(*token) && is(tokens, at + 1, "::"))))
        return false;
    speller->angles += *token == '<';
    bool in_template = speller->angles > 0;
    speller->angles -= in_template && *token == '>';
    return !in_template || speller->spelling < WM_SPELLING_NO_TEMPLATES;
}

static void spell(const char *name, enum wm_spelling spelling, struct wm_strings *kept)
{
    struct wm_strings tokens = {0};
    while (*name)
        name = take_token(name, &tokens);
    struct speller speller = {.spelling = spelling};
    for (size_t at = 0; at < tokens.count; at++) {
        size_t cast = is(&tokens, at, "(") ? cast_length(&tokens, at) : 0;
        if (cast)
            at += cast - 1;
        else if (keeps(&speller, &tokens, at))
            wm_strings_add(kept, tokens.items[at]);
    }
    wm_strings_clear(&tokens);
}

char *wm_spell(const char *name, enum wm_spelling spelling)
{
    struct wm_strings kept = {0};
    spell(name, spelling, &kept);
    char *text = wm_strings_join(&kept, " ");
    wm_strings_clear(&kept);
    return text;
}

/* Whether `part` is `whole` with some tokens left out. */
static bool abbreviates(const struct wm_strings *part, const struct wm_strings *whole)
{
    size_t found = 0;
    for (size_t at = 0; at < whole->count; at++)
        found += is(part, found, whole->items[at]);
    return found == part->count;
}

bool wm_may_be_one_kernel(const char *one, const char *other, enum wm_spelling spelling)
{
    struct wm_strings a = {0}, b = {0};
    spell(one, WM_SPELLING_NO_PARAMETERS, &a);
    spell(other, WM_SPELLING_NO_PARAMETERS, &b);
    bool both_have_arguments = wm_strings_find(&a, "<") >= 0 && wm_strings_find(&b, "<") >= 0;
    bool may = (spelling < WM_SPELLING_NO_TEMPLATES || !both_have_arguments) &&
               (abbreviates(&a, &b) || abbreviates(&b, &a));
    wm_strings_clear(&a);
    wm_strings_clear(&b);
    return may;
}
