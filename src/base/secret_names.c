#include "base/secret_names.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/data.h"

enum {
    SHORTEST_CREDENTIAL = 20,
    RANDOM_RUN = 16,
    WORD_BYTES = 256,
};

static struct {
    const char *secret, *hint, *count, *neutral, *rate, *scheme, *login, *prefix, *shape;
} patterns;

static const char *patterns_of(const char *kind)
{
    const struct wm_table *table = wm_data(WM_DATA_SECRETS);
    for (size_t row = 0; row < table->rows; row++)
        if (strcmp(wm_table_cell(table, row, "kind"), kind) == 0)
            return wm_table_cell(table, row, "patterns");
    return "";
}

static void read_patterns(void)
{
    patterns.secret = patterns_of("secret");
    patterns.hint = patterns_of("hint");
    patterns.count = patterns_of("count");
    patterns.neutral = patterns_of("neutral");
    patterns.rate = patterns_of("rate");
    patterns.scheme = patterns_of("scheme");
    patterns.login = patterns_of("login");
    patterns.prefix = patterns_of("prefix");
    patterns.shape = patterns_of("shape");
}

static void load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_patterns);
}

struct word {
    char text[WORD_BYTES];
};

static struct word lowered(const char *text, size_t length)
{
    struct word word;
    length = MIN(length, sizeof(word.text) - 1);
    for (size_t i = 0; i < length; i++)
        word.text[i] = (char)tolower((unsigned char)text[i]);
    word.text[length] = 0;
    return word;
}

/* A word is letters, and a capital after a small letter begins the next. */
static size_t word_length(const char *text, size_t most)
{
    size_t length = 0;
    while (length < most && isalpha((unsigned char)text[length]) &&
           !(length && isupper((unsigned char)text[length]) &&
             islower((unsigned char)text[length - 1])))
        length++;
    return length;
}

enum wm_secrecy wm_secrecy_of(const char *name, size_t length)
{
    load();
    enum wm_secrecy anywhere = WM_NOT_SECRET;
    struct word word = {""};
    for (size_t at = 0, size; at < length; at += size + !size) {
        if (!(size = word_length(name + at, length - at)))
            continue;
        word = lowered(name + at, size);
        if (wm_cell_has(patterns.rate, word.text))
            return WM_NOT_SECRET;
        if (wm_cell_matches(patterns.secret, word.text))
            anywhere = WM_SECRET;
        else if (wm_cell_matches(patterns.hint, word.text) ||
                 wm_cell_has(patterns.count, word.text))
            anywhere = MAX(anywhere, WM_SECRET_IF_TEXT);
    }
    if (!anywhere || wm_cell_has(patterns.neutral, word.text))
        return WM_NOT_SECRET;
    return wm_cell_matches(patterns.hint, word.text) ? WM_SECRET : anywhere;
}

bool wm_looks_random(const char *word, size_t length)
{
    size_t run = 0;
    for (size_t i = 0; i < length && run < RANDOM_RUN; i++)
        run = isalnum((unsigned char)word[i]) ? run + 1 : 0;
    return run == RANDOM_RUN;
}

bool wm_looks_like_credential(const char *word, size_t length)
{
    if (length < SHORTEST_CREDENTIAL)
        return false;
    load();
    char start[WORD_BYTES];
    snprintf(start, sizeof(start), "%.*s", (int)MIN(length, WORD_BYTES), word);
    return wm_cell_matches(patterns.prefix, start) ||
           (wm_looks_random(word, length) && wm_cell_matches(patterns.shape, start));
}

bool wm_is_credential_scheme(const char *word, size_t length)
{
    load();
    return wm_cell_has(patterns.scheme, lowered(word, length).text);
}

bool wm_is_login_command(const char *word, size_t length)
{
    load();
    return wm_cell_has(patterns.login, lowered(word, length).text);
}
