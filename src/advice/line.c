#include "advice/line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "catalog/metrics.h"
#include "catalog/plain.h"
#include "model/definition.h"
#include "model/name.h"
#include "model/shell.h"

/* A column of the first row of this kind, or of this tool, that has the name; else NULL. */
static const char *look_up(const char *tool, const char *kind, const char *name, const char *column)
{
    const struct wm_table *table = wm_data(WM_DATA_TOOL_OPTIONS);
    for (size_t row = 0; row < table->rows; row++)
        if ((!tool || strcmp(wm_table_cell(table, row, "tool"), tool) == 0) &&
            (!kind || strcmp(wm_table_cell(table, row, "kind"), kind) == 0) &&
            wm_cell_matches(wm_table_cell(table, row, "names"), name))
            return wm_table_cell(table, row, column);
    return NULL;
}

const char *wm_nearest_to_section(const char *section)
{
    return look_up("ncu", "set", section, "means");
}

bool wm_is_own_to_ncu(const char *name)
{
    return look_up("ncu", "own", name, "kind") != NULL;
}

static const char *tool_of(const char *word)
{
    for (const char *at = word; *at; at++)
        if (*at == '/' || *at == '\\')
            word = at + 1;
    char *name = wm_lower_case(word);
    if (wm_ends_with(name, ".exe") || wm_ends_with(name, ".bat"))
        name[strlen(name) - 4] = '\0';
    const char *tool = look_up(NULL, "program", name, "tool");
    free(name);
    return tool;
}

bool wm_is_tool(const char *word)
{
    return tool_of(word) != NULL;
}

/* A shell leaves curly quotes in, and splits at the spaces between them. */
static void add_as_shell_text(const char *word, struct wm_strings *parts)
{
    char *plain = wm_plain_text(word);
    bool curly = strpbrk(plain, "'\"") && !strpbrk(word, "'\"");
    if (curly)
        wm_strings_add(parts, plain);
    else if (plain[strspn(plain, " \n\\")])
        wm_strings_take(parts, wm_shell_quote(plain + strspn(plain, " \n")));
    free(plain);
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static void split_plain(char *const *words, struct wm_strings *plain, struct wm_strings *notes)
{
    struct wm_strings parts = {0};
    for (char *const *word = words; *word; word++) {
        size_t before = parts.count;
        if (words[1])
            add_as_shell_text(*word, &parts);
        else
            wm_strings_take(&parts, wm_plain_text(*word));
        char *text = wm_plain_text(*word);
        if (!is_ascii(*word) && (strcmp(text, *word) != 0 || parts.count == before))
            wm_strings_intern(notes, "replaced typographic or invisible characters, which the "
                                     "tool would not understand");
        free(text);
    }
    char *text = wm_strings_join(&parts, " ");
    wm_shell_split(text, plain);
    free(text);
    wm_strings_clear(&parts);
}

/* Whether a word carries on a list that an unquoted space or a line break has cut. */
static bool continues_list(const char *list, const char *word)
{
    int last = *list ? (unsigned char)list[strlen(list) - 1] : ',';
    if (*word == '-' || wm_starts_with(word, "./") || wm_starts_with(word, "../"))
        return strcmp(word, "-") == 0;
    if (*word == '/' || *word == '~')
        return strcmp(word, "/") == 0;
    if (strchr("+-*/(_:", last) || strchr(",+*)_.", *word))
        return true;
    if (wm_is_nvidia_name(word))
        return !wm_ends_with(word, ".py");
    char *first = wm_lower_case(word);
    first[strcspn(first, ",")] = '\0';
    bool known = wm_definition_find(first) != NULL;
    free(first);
    return known || strchr(word, ',') || (last == ',' && strchr(word, '_') && !strpbrk(word, "/."));
}

static size_t read_list(const struct wm_strings *words, size_t next, const char *value,
                        struct wm_strings *lists)
{
    char *list = wm_strdup(value);
    for (; next < words->count && continues_list(list, words->items[next]); next++) {
        char *longer = wm_format("%s %s", list, words->items[next]);
        free(list);
        list = longer;
    }
    wm_strings_take(lists, list);
    return next;
}

static void remember(struct wm_tool_line *line, const char *kind, const char *value)
{
    char **field = strcmp(kind, "chip") == 0      ? &line->chip
                   : strcmp(kind, "kernel") == 0  ? &line->kernel
                   : strcmp(kind, "skip") == 0    ? &line->skip
                   : strcmp(kind, "count") == 0   ? &line->count
                   : strcmp(kind, "gpu_set") == 0 ? &line->gpu_set
                                                  : NULL;
    if (field) {
        free(*field);
        *field = wm_strdup(value);
    } else if (strcmp(kind, "section") == 0) {
        wm_strings_add(&line->sections, value);
    }
    line->samples_soc |= strcmp(kind, "soc") == 0 && strcmp(value, "false") != 0;
    line->samples_gpu |= wm_cell_has("sampling gpu_set", kind) && strcmp(value, "none") != 0;
}

/* Word processors turn -- into one dash, and -c5 is -c 5. */
static char *option_name(struct wm_tool_line *line, const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    *value = word[length] ? word + length + 1 : NULL;
    if (word[1] == '-' || length <= 2)
        return wm_strndup(word, length);
    char *name = wm_format("-%.*s", (int)length, word);
    if (look_up(line->tool, NULL, name, "kind") || strchr(name + 3, '-')) {
        wm_strings_take(&line->notes, wm_format("read %s as %s", name + 1, name));
        return name;
    }
    free(name);
    *value = word + 2;
    return wm_strndup(word, 2);
}

static bool looks_like_program(const char *word)
{
    return strchr("./~$", *word) ||
           wm_cell_matches("python* torchrun bash sh env mpirun mpiexec srun *.py *.sh *.out *.exe",
                           word);
}

/* Whether the word at `at`, which follows an option that is not known, is that option's value. */
static bool looks_like_value(const struct wm_tool_line *line, const struct wm_strings *words,
                             size_t at)
{
    if (at + 1 >= words->count)
        return false;
    const char *word = words->items[at], *next = words->items[at + 1];
    if (isdigit((unsigned char)*word) ||
        wm_cell_has("yes no on off true false all none auto", word))
        return true;
    char *name = wm_strndup(next, strcspn(next, "="));
    bool before_option = wm_starts_with(name, "--") && look_up(line->tool, NULL, name, "kind");
    free(name);
    return before_option || (!looks_like_program(word) && *next != '-' &&
                             looks_like_program(next) && !wm_cell_matches("*.py *.sh", next));
}

/* Reads the option at `at`, and gives the index of the word after it. */
static size_t read_option(struct wm_tool_line *line, const struct wm_strings *words, size_t at)
{
    const char *value;
    char *name = option_name(line, words->items[at++], &value);
    const char *kind = look_up(line->tool, NULL, name, "kind");
    kind = kind ? kind : "";
    bool is_flag = strcmp(kind, "flag") == 0;
    bool is_joined = value != NULL;
    if (!value && !is_flag && at < words->count && *words->items[at] != '-' &&
        (*kind || looks_like_value(line, words, at)))
        value = words->items[at++];
    if (value)
        remember(line, kind, value);

    if (strcmp(kind, "metrics") == 0) {
        if (!line->metrics.count)
            line->metrics_at = line->options.count;
        at = read_list(words, at, value ? value : "", &line->metrics);
    } else if (strcmp(kind, "events") == 0) {
        at = read_list(words, at, value ? value : "", &line->events);
    } else if (is_joined && (is_flag || strcmp(line->tool, "nsys") == 0)) {
        wm_strings_add(&line->options, words->items[at - 1]);
    } else {
        wm_strings_add(&line->options, name);
        if (value)
            wm_strings_add(&line->options, value);
    }
    free(name);
    return at;
}

static bool read_words(const struct wm_strings *words, struct wm_tool_line *line,
                       struct wm_problem *error)
{
    size_t at = 0;
    for (; at < words->count && !line->tool; at++) {
        const char *word = words->items[at];
        /* A prompt, or a notebook's mark for a shell command. */
        if (!line->launcher.count)
            word += strspn(word, "$#%>!");
        if (*word)
            wm_strings_add(&line->launcher, word);
        line->tool = tool_of(word);
    }
    if (!line->tool)
        return wm_fail(
            error, WM_BAD_USAGE,
            "what follows -- must be a command line of nsys, ncu or nvprof; for a list of "
            "metrics, use -m");
    if (strcmp(line->tool, "nsys") == 0 && at < words->count &&
        wm_cell_has("profile launch start", words->items[at]))
        wm_strings_add(&line->options, words->items[at++]);
    while (at < words->count && *words->items[at] == '-' && strcmp(words->items[at], "--") != 0)
        at = read_option(line, words, at);
    at += at < words->count && strcmp(words->items[at], "--") == 0;
    for (; at < words->count; at++)
        wm_strings_add(&line->program, words->items[at]);
    return true;
}

bool wm_tool_line_parse(char *const *words, struct wm_tool_line *line, struct wm_problem *error)
{
    size_t size = 0;
    for (char *const *word = words; *word; word++)
        size += strlen(*word) + 1;
    if (size > WM_MAX_LIST_BYTES)
        return wm_fail(error, WM_BAD_USAGE, "the command line is longer than the limit of %d bytes",
                       WM_MAX_LIST_BYTES);
    struct wm_strings plain = {0};
    split_plain(words, &plain, &line->notes);
    bool parsed = read_words(&plain, line, error);
    wm_strings_clear(&plain);
    for (size_t i = 1; i < line->program.count && !line->metrics.count; i++)
        if (wm_starts_with(line->program.items[i], "--metrics"))
            wm_strings_take(&line->notes,
                            wm_format("--metrics comes after the program, so %s does not see it; "
                                      "move it before %s",
                                      line->tool, line->program.items[0]));
    return parsed;
}

void wm_tool_line_clear(struct wm_tool_line *line)
{
    struct wm_strings *lists[] = {&line->launcher, &line->options,  &line->program, &line->metrics,
                                  &line->events,   &line->sections, &line->notes};
    for (size_t i = 0; i < WM_COUNT_OF(lists); i++)
        wm_strings_clear(lists[i]);
    free(line->chip);
    free(line->gpu_set);
    free(line->kernel);
    free(line->skip);
    free(line->count);
    *line = (struct wm_tool_line){0};
}
