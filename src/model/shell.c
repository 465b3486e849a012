#include "model/shell.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/name.h"

char *wm_shell_quote(const char *word)
{
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain &= wm_is_name_character(*at) || strchr("@%+=,/-", *at);
    if (plain)
        return wm_strdup(word);
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    fputc('\'', out);
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            fputs("'\\''", out);
        else
            fputc(*at, out);
    }
    fputc('\'', out);
    fclose(out);
    return text;
}

void wm_shell_split(const char *line, struct wm_strings *words)
{
    char *word = wm_alloc(strlen(line) + 1, 1);
    size_t length = 0;
    bool started = false;
    char quote = '\0';
    for (const char *at = line; *at; at++) {
        bool escapes = *at == '\\' && quote != '\'';
        size_t blanks = escapes ? strspn(at + 1, " ") : 0;
        if (escapes && at[blanks + 1] == '\n') {
            /* A pasted continuation may have spaces after it, and CRLF is two line breaks. */
            at += blanks + strspn(at + blanks + 1, "\n");
        } else if (escapes && at[1] && (!quote || strchr("\"\\$`", at[1]))) {
            word[length++] = *++at;
            started = true;
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? '\0' : *at);
            started = true;
        } else if (quote || (*at != ' ' && *at != '\n')) {
            word[length++] = *at;
            started = true;
        } else if (started) {
            wm_strings_take(words, wm_strndup(word, length));
            length = 0;
            started = false;
        }
    }
    if (started)
        wm_strings_take(words, wm_strndup(word, length));
    free(word);
}
