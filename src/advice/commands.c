/* Writes the corrected command line, and the equal one of warpmeter. */
#include "advice/judge.h"

#include <stdlib.h>
#include <string.h>

#include "model/shell.h"

static void add(struct wm_strings *command, const char *word)
{
    wm_strings_take(command, wm_shell_quote(word));
}

static void add_range(struct wm_strings *command, const struct wm_strings *words, size_t first,
                      size_t end)
{
    for (size_t i = first; i < end; i++) {
        const char *word = words->items[i];
        /* A pasted line keeps its pipes, redirections and variables. */
        if (*word && (!word[strspn(word, "|&<>12")] || (strchr("$~", *word) && !strchr(word, ' '))))
            wm_strings_add(command, word);
        else
            add(command, word);
    }
}

static void add_option(struct wm_strings *command, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    add(command, name);
    add(command, value);
}

static void add_list(struct wm_strings *command, const char *name, const struct wm_strings *items)
{
    char *list = wm_strings_join(items, ",");
    add_option(command, name, list);
    free(list);
}

static char *finish(struct wm_strings *command, const struct wm_tool_line *line, bool needs_program)
{
    add_range(command, &line->program, 0, line->program.count);
    if (!line->program.count && needs_program)
        add(command, "PROGRAM");
    char *text = wm_strings_join(command, " ");
    wm_strings_clear(command);
    return text;
}

/* ncu has NAME or regex:PATTERN; nvprof has NAME or CONTEXT:STREAM:NAME:INVOCATION. */
static char *kernel_pattern(const struct wm_tool_line *line)
{
    const char *kernel = line->kernel;
    if (!kernel)
        return NULL;
    if (wm_starts_with(kernel, "regex:"))
        return wm_strdup(kernel + strlen("regex:"));
    const char *first = strchr(kernel, ':');
    const char *second = first ? strchr(first + 1, ':') : NULL;
    const char *last = strrchr(kernel, ':');
    if (strcmp(line->tool, "nvprof") == 0 && second && last > second)
        return wm_strndup(second + 1, (size_t)(last - second - 1));
    return wm_strdup(kernel);
}

static char *same_tool_command(const struct wm_tool_line *line, const struct wm_ruling *verdict)
{
    struct wm_strings command = {0};
    add_range(&command, &line->launcher, 0, line->launcher.count);
    add_range(&command, &line->options, 0, line->metrics_at);
    add_list(&command, "--metrics", &verdict->for_tool);
    add_range(&command, &line->options, line->metrics_at, line->options.count);
    add_list(&command, "--events", &verdict->events);
    return finish(&command, line, false);
}

static bool is_dropped(const struct wm_ruling *verdict, const char *option)
{
    for (size_t i = 0; i < verdict->dropped_options.count; i++)
        if (wm_starts_with(option, verdict->dropped_options.items[i]))
            return true;
    return false;
}

static char *nsys_command(const struct wm_tool_line *line, const struct wm_ruling *verdict)
{
    struct wm_strings command = {0};
    add_range(&command, &line->launcher, 0, line->launcher.count);
    bool dropping = false;
    for (size_t i = 0; i < line->options.count; i++) {
        if (*line->options.items[i] == '-')
            dropping = is_dropped(verdict, line->options.items[i]);
        if (!dropping)
            add_range(&command, &line->options, i, i + 1);
    }
    add_range(&command, &verdict->added_options, 0, verdict->added_options.count);
    return finish(&command, line, false);
}

static char *other_tool_command(const struct wm_tool_line *line, const struct wm_ruling *verdict)
{
    struct wm_strings command = {0};
    add_range(&command, &line->launcher, 0, line->launcher.count - 1);
    add(&command, verdict->other_tool);
    bool ncu = strcmp(verdict->other_tool, "ncu") == 0;
    char *pattern = kernel_pattern(line);
    if (pattern && *pattern) {
        char *value = wm_format("%s%s", ncu ? "regex:" : "", pattern);
        add_option(&command, ncu ? "-k" : "--kernels", value);
        free(value);
    }
    free(pattern);
    if (wm_strings_find(&line->options, "--csv") >= 0)
        add(&command, "--csv");
    add_list(&command, "--metrics", &verdict->for_tool);
    if (ncu && verdict->count && !verdict->for_tool.count)
        add_option(&command, "--set", "full");
    return finish(&command, line, false);
}

static char *warpmeter_command(const struct wm_tool_line *line, const struct wm_strings *metrics,
                               enum wm_mode mode)
{
    struct wm_strings command = {0};
    add_range(&command, &line->launcher, 0, line->launcher.count - 1);
    add(&command, "warpmeter");
    add(&command, mode == WM_MODE_SAMPLE ? "record" : "stat");
    if (mode == WM_MODE_KERNEL)
        add(&command, "--exact");
    add_list(&command, "-m", metrics);
    if (mode == WM_MODE_KERNEL) {
        char *pattern = kernel_pattern(line);
        add_option(&command, "-k", pattern);
        free(pattern);
        add_option(&command, "--launch-skip", line->skip);
        add_option(&command, "--launch-count", line->count);
    }
    add(&command, "--");
    return finish(&command, line, true);
}

void wm_write_commands(const struct wm_tool_line *line, struct wm_ruling *verdict)
{
    bool any_left = verdict->for_tool.count || verdict->events.count || line->sections.count ||
                    verdict->for_warpmeter[WM_MODE_KERNEL].count || !verdict->count;
    if (strcmp(line->tool, "nsys") == 0)
        verdict->corrected_command = nsys_command(line, verdict);
    else if (any_left)
        verdict->corrected_command =
            (verdict->other_tool ? other_tool_command : same_tool_command)(line, verdict);

    struct wm_strings commands = {0};
    for (int mode = WM_MODE_KERNEL; mode <= WM_MODE_SAMPLE; mode++)
        if (verdict->for_warpmeter[mode].count)
            wm_strings_take(&commands, warpmeter_command(line, &verdict->for_warpmeter[mode],
                                                         (enum wm_mode)mode));
    if (commands.count)
        verdict->warpmeter_command = wm_strings_join(&commands, " && ");
    wm_strings_clear(&commands);
}
