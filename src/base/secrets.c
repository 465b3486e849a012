#include "base/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/secret_names.h"

#define MASK "***"
/* Stands between a program's arguments, where a space would lose their bounds. */
#define BOUND "\x1f"
#define SPACES " \t\r\n"
#define BLANKS SPACES BOUND
#define QUOTES "'\""
#define DIGITS "0123456789"
enum {
    LONGEST_QUANTITY = 10,
    LONGEST_USER = 19,
};

struct span {
    const char *start;
    const char *end;
};

struct scan {
    FILE *out;
    /* The text before this is written. */
    const char *written;
    bool has_arguments;
    /* The start of the run of non-blanks that holds the current name. */
    const char *chunk;
    /* That run begins an argument, and the argument is no script. */
    bool begins_argument;
    struct span name;
    struct span previous_name;
    bool is_after_login;
};

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || is_among(character, "_-.");
}

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool spells(struct span span, const char *word)
{
    return length_of(span) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

/* Gives where the scan goes on, or NULL for an empty span. */
static const char *hide(struct scan *scan, struct span secret)
{
    if (secret.start == secret.end)
        return NULL;
    fwrite(scan->written, 1, (size_t)(secret.start - scan->written), scan->out);
    fputs(MASK, scan->out);
    return scan->written = secret.end;
}

static bool is_quantity(struct span value)
{
    size_t number = strspn(value.start, DIGITS "._+-eE");
    return spells(value, "true") || spells(value, "false") ||
           (isdigit((unsigned char)*value.start) && length_of(value) <= LONGEST_QUANTITY &&
            number + 1 >= length_of(value));
}

/* Up to the closing quote. A shell writes a quote inside quotes as '\'' or '"'"'. */
static struct span quoted_from(const char *start, char quote, bool is_escaped)
{
    const char *end = start;
    while (*end && *end != *BOUND) {
        if (wm_starts_with(end, "'\\''"))
            end += strlen("'\\''");
        else if (wm_starts_with(end, "'\"'\"'"))
            end += strlen("'\"'\"'");
        else if (is_escaped ? *end == '\\' && end[1] == quote : *end == quote)
            break;
        else
            end += *end == '\\' && quote == '"' && end[1] && end[1] != *BOUND ? 2 : 1;
    }
    return (struct span){start, end};
}

/* As a shell reads a word. A colon at its end is a message's. */
static struct span unquoted_from(const char *start)
{
    const char *end = start;
    while (*end && !is_among(*end, BLANKS)) {
        if (is_among(*end, QUOTES))
            end = quoted_from(end + 1, *end, false).end;
        else if (*end == '\\' && end[1] != *BOUND)
            end++;
        end += *end && *end != *BOUND;
    }
    return (struct span){start, end - (end > start && wm_starts_with(end - 1, ": "))};
}

/* The value of the current name. */
static struct span value_at(const struct scan *scan, const char *start, bool is_field)
{
    const char *name = scan->name.start, *quote = start + (*start == '\\');
    bool is_quoted = is_among(*quote, QUOTES);
    if (name > scan->chunk && is_among(name[-1], "?&"))
        return (struct span){start, start + strcspn(start, "&" BLANKS)};
    if (scan->has_arguments &&
        (start[-1] == *BOUND || (scan->begins_argument && !(is_field && is_quoted))))
        return (struct span){start, start + strcspn(start, BOUND)};
    if (is_quoted)
        return quoted_from(quote + 1, *quote, quote > start);
    bool is_inside_quotes =
        is_among(*scan->chunk, QUOTES) &&
        !memchr(scan->chunk + 1, *scan->chunk, (size_t)(start - scan->chunk - 1));
    return is_inside_quotes ? quoted_from(start, *scan->chunk, false) : unquoted_from(start);
}

static bool is_option(const struct scan *scan)
{
    return *scan->name.start == '-' &&
           scan->name.start <= scan->chunk + is_among(*scan->chunk, QUOTES);
}

static const char *next_word(const char *at)
{
    return at + (*at == *BOUND ? 1 : strspn(at, SPACES));
}

/* Where the word after an option starts, or NULL if that is an option too. */
static const char *option_value(const char *after_name)
{
    const char *start = next_word(after_name);
    bool is_letter =
        *start == '-' && isalpha((unsigned char)start[1]) && !is_name_character(start[2]);
    return start == after_name || is_letter || wm_starts_with(start, "--") ? NULL : start;
}

/* In a message, such as "cannot read secret.db: it is empty", a colon gives no value. */
static bool may_be_field(const struct scan *scan)
{
    const char *name = scan->name.start;
    return scan->has_arguments || is_option(scan) || spells(scan->name, "authorization") ||
           spells(scan->previous_name, "-H") || spells(scan->previous_name, "--header") ||
           (name > scan->chunk && is_among(name[-1], "{," QUOTES));
}

/* NAME=VALUE, "NAME": VALUE and --NAME VALUE. */
static const char *hide_named(struct scan *scan)
{
    const char *after = scan->name.end + strspn(scan->name.end, "\\" QUOTES);
    const char *mark = after + strspn(after, " "), *start = NULL;
    bool is_field = *mark == ':' && !is_among(mark[1], ":/") && may_be_field(scan);
    if (is_field || (*mark == '=' && mark > after))
        start = mark + 1 + strspn(mark + 1, " ");
    else if (*mark == '=')
        start = mark + 1;
    else if (is_option(scan))
        start = option_value(after);
    enum wm_secrecy secrecy =
        start ? wm_secrecy_of(scan->name.start, length_of(scan->name)) : WM_NOT_SECRET;
    if (!secrecy)
        return NULL;
    size_t first = strcspn(start, BLANKS);
    if (start[first] == ' ' && wm_is_credential_scheme(start, first))
        start += first + 1;
    struct span value = value_at(scan, start, is_field);
    return secrecy == WM_SECRET_IF_TEXT && is_quantity(value) ? value.end : hide(scan, value);
}

/* The @ after a URL's user and password, or NULL. A password may hold / and @ as they are. */
static const char *end_of_user(const char *start)
{
    size_t authority = strcspn(start, "/?#" BLANKS), host = strcspn(start, ":/?#" BLANKS);
    const char *sign = memrchr(start, '@', authority);
    if (sign || host == authority || *start == '[' ||
        (isdigit((unsigned char)start[host + 1]) &&
         host + 1 + strspn(start + host + 1, DIGITS) == authority))
        return sign;
    return memchr(start, '@', strcspn(start, BLANKS));
}

/* SCHEME://USER:PASSWORD@HOST, where a token may stand for the user. */
static const char *hide_in_url(struct scan *scan)
{
    if (!wm_starts_with(scan->name.end, "://"))
        return NULL;
    const char *start = scan->name.end + strlen("://"), *end = end_of_user(start);
    if (!end)
        return NULL;
    const char *colon = memchr(start, ':', (size_t)(end - start));
    struct span user = {start, colon ? colon : end};
    if (length_of(user) > LONGEST_USER ||
        (!colon && memmem(scan->name.start, length_of(scan->name), "http", strlen("http"))))
        hide(scan, user);
    if (colon)
        hide(scan, (struct span){colon + 1, end});
    return end;
}

/* USER:PASSWORD@HOST, and curl's -u USER:PASSWORD. Not IMAGE:TAG@sha256 or docker's -u 0:0. */
static const char *hide_after_user(struct scan *scan)
{
    if (*scan->name.end != ':')
        return NULL;
    const char *start = scan->name.end + 1;
    if (spells(scan->previous_name, "-u") || spells(scan->previous_name, "--user")) {
        struct span value = value_at(scan, start, false);
        return is_quantity(value) ? NULL : hide(scan, value);
    }
    const char *sign = memrchr(start, '@', strcspn(start, "/,:" BLANKS));
    return sign && !wm_starts_with(sign, "@sha256") ? hide(scan, (struct span){start, sign}) : NULL;
}

/* A credential by its look, or by its place in `wandb login KEY` or `mysql -pPASSWORD`. */
static const char *hide_unnamed(struct scan *scan)
{
    struct span name = scan->name;
    if (wm_looks_like_credential(name.start, length_of(name)))
        return hide(scan, name);
    if (!scan->is_after_login)
        return NULL;
    if (is_option(scan) && name.start[1] == 'p') {
        const char *start =
            is_among(name.start[2], BLANKS) ? option_value(name.end) : name.start + 2;
        return start ? hide(scan, value_at(scan, start, false)) : NULL;
    }
    return wm_looks_random(name.start, length_of(name)) ? hide(scan, name) : NULL;
}

/* As in `sh -c` or `bash -lc`. */
static bool takes_script(struct span option)
{
    return length_of(option) >= 2 && length_of(option) <= 4 && *option.start == '-' &&
           option.end[-1] == 'c' && *option.end == *BOUND;
}

static const char *take_name(struct scan *scan, const char *start)
{
    scan->previous_name = scan->name;
    scan->name = (struct span){start, start};
    while (is_name_character(*scan->name.end))
        scan->name.end++;
    const char *next = hide_in_url(scan);
    next = next ? next : hide_unnamed(scan);
    next = next ? next : hide_named(scan);
    next = next ? next : hide_after_user(scan);
    scan->is_after_login |=
        is_among(*scan->name.end, BLANKS) && wm_is_login_command(start, length_of(scan->name));
    return next ? next : scan->name.end;
}

static char *masked_copy(const char *text, bool has_arguments)
{
    char *masked;
    size_t length;
    struct scan scan = {.out = wm_open_text(&masked, &length),
                        .written = text,
                        .has_arguments = has_arguments,
                        .chunk = text,
                        .begins_argument = true,
                        .name = {text, text}};
    for (const char *at = text; *at;) {
        if (is_name_character(*at)) {
            at = take_name(&scan, at);
            continue;
        }
        if (is_among(*at, BLANKS)) {
            scan.chunk = at + 1;
            scan.begins_argument = *at == *BOUND && !takes_script(scan.name);
        }
        scan.is_after_login &= !is_among(*at++, ";&|");
    }
    fputs(scan.written, scan.out);
    fclose(scan.out);
    return masked;
}

char *wm_mask_secrets(const char *text)
{
    return text ? masked_copy(text, false) : NULL;
}

void wm_mask_words(char *const *words, struct wm_strings *masked)
{
    struct wm_strings all = {.items = (char **)words};
    while (words[all.count])
        all.count++;
    char *line = wm_strings_join(&all, BOUND), *copy = masked_copy(line, true);
    for (char *rest = all.count ? copy : NULL; rest;)
        wm_strings_add(masked, strsep(&rest, BOUND));
    free(copy);
    free(line);
}
