#include "catalog/sets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/data.h"
#include "catalog/metrics.h"
#include "catalog/plain.h"
#include "model/name.h"

static char *read_text(const char *path, struct wm_problem *error)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        wm_fail(error, WM_BAD_FILE, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    char *bytes = wm_alloc(WM_MAX_LIST_BYTES + 2, 1);
    size_t size = fread(bytes, 1, WM_MAX_LIST_BYTES + 1, file);
    char *text = NULL;
    if (ferror(file))
        wm_fail(error, WM_BAD_FILE, "cannot read %s: %s", path, strerror(errno));
    else if (strlen(bytes) != size)
        wm_fail(error, WM_BAD_FILE, "%s is not UTF-8 text; if it is UTF-16, save it again as UTF-8",
                path);
    else if (size > WM_MAX_LIST_BYTES)
        wm_fail(error, WM_BAD_FILE, "%s is longer than the limit of %d bytes", path,
                WM_MAX_LIST_BYTES);
    else
        text = wm_plain_text(bytes);
    fclose(file);
    free(bytes);
    return text;
}

/* The lines that say something, without their comments and outer spaces. */
static bool read_lines(const char *path, struct wm_strings *lines, struct wm_problem *error)
{
    char *text = read_text(path, error);
    if (!text)
        return false;
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " ");
        size_t length = strcspn(line, "#");
        while (length && line[length - 1] == ' ')
            length--;
        if (length)
            wm_strings_take(lines, wm_strndup(line, length));
    }
    free(text);
    return true;
}

/* Lines are separate metrics, unless an operator or an open bracket carries one on. */
static char *join_lines(char *const *lines, size_t count)
{
    char *list;
    size_t length;
    FILE *out = wm_open_text(&list, &length);
    int depth = 0;
    char last = '=';
    for (size_t i = 0; i < count; i++) {
        const char *line = lines[i];
        size_t size = strlen(line);
        while (size && strchr(",; ", line[size - 1]))
            size--;
        if (!size)
            continue;
        bool continues = depth > 0 || strchr("+-*/=", last) || strchr("+-*/", *line);
        fprintf(out, "%s%.*s", continues ? " " : ",", (int)size, line);
        for (size_t at = 0; at < size; at++)
            depth += (line[at] == '(') - (line[at] == ')');
        last = line[size - 1];
    }
    fclose(out);
    return list;
}

char *wm_read_metric_file(const char *path, struct wm_problem *error)
{
    struct wm_strings lines = {0};
    char *list = read_lines(path, &lines, error) ? join_lines(lines.items, lines.count) : NULL;
    wm_strings_clear(&lines);
    return list;
}

/* For a line that reads "@NAME = ...", the length of NAME; else 0. */
static size_t heading_length(const char *line)
{
    size_t length = 0;
    while (*line == '@' && wm_is_name_character(line[length + 1]))
        length++;
    const char *after = line + length + 1;
    return length && after[strspn(after, " ")] == '=' ? length : 0;
}

static bool add_user_sets(struct wm_sets *sets, const char *path, struct wm_strings *lines,
                          struct wm_problem *error)
{
    for (size_t first = 0, end; first < lines->count; first = end) {
        char *line = lines->items[first];
        if (!heading_length(line))
            return wm_fail(error, WM_BAD_FILE,
                           "%s: a set starts with '@NAME = METRIC, ...', not with '%.60s'", path,
                           line);
        char *name = wm_strndup(line + 1, heading_length(line));
        if (wm_sets_find(sets, name)) {
            wm_fail(error, WM_BAD_FILE, "%s defines @%s twice", path, name);
            free(name);
            return false;
        }
        for (end = first + 1; end < lines->count && !heading_length(lines->items[end]);)
            end++;
        memset(line, ' ', strcspn(line, "=") + 1);
        *WM_APPEND(sets->items, sets->count) =
            (struct wm_set){.name = name,
                            .list = join_lines(lines->items + first, end - first),
                            .about = "your set"};
    }
    return true;
}

static char *user_file(void)
{
    const char *named = getenv("WARPMETER_SETS");
    if (named && *named)
        return wm_strdup(named);
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    char *path = config && *config ? wm_format("%s/warpmeter/sets", config)
                                   : wm_format("%s/.config/warpmeter/sets", home ? home : "");
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

bool wm_sets_load(struct wm_sets *sets, struct wm_problem *error)
{
    char *path = user_file();
    struct wm_strings lines = {0};
    bool loaded =
        !path || (read_lines(path, &lines, error) && add_user_sets(sets, path, &lines, error));
    wm_strings_clear(&lines);
    free(path);

    const struct wm_table *table = wm_data(WM_DATA_SETS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *name = wm_table_cell(table, row, "name");
        if (!wm_sets_find(sets, name))
            *WM_APPEND(sets->items, sets->count) =
                (struct wm_set){.name = wm_strdup(name),
                                .list = wm_strdup(wm_table_cell(table, row, "metrics")),
                                .about = wm_table_cell(table, row, "about"),
                                .built_in = true,
                                .fitted = *wm_table_cell(table, row, "fit")};
    }
    return loaded;
}

const struct wm_set *wm_sets_find(const struct wm_sets *sets, const char *name)
{
    for (size_t i = 0; i < sets->count; i++)
        if (strcasecmp(sets->items[i].name, name) == 0)
            return &sets->items[i];
    return NULL;
}

void wm_sets_clear(struct wm_sets *sets)
{
    for (size_t i = 0; i < sets->count; i++) {
        free(sets->items[i].name);
        free(sets->items[i].list);
    }
    free(sets->items);
    *sets = (struct wm_sets){0};
}
