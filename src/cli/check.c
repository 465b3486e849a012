#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "cli/browse.h"
#include "cli/check_print.h"

struct settings {
    const char *chip;
    const char *mode;
    bool json;
    struct wm_strings lists;
};

static const struct wm_option options[] = {
    {"metrics", 'm', WM_OPTION_LIST, offsetof(struct settings, lists), "LIST",
     "names, @sets and expressions, separated by commas"},
    {"chip", 0, WM_OPTION_TEXT, offsetof(struct settings, chip), "CHIP", WM_CHIP_HELP},
    {"mode", 0, WM_OPTION_TEXT, offsetof(struct settings, mode), "MODE",
     "kernel, for stat --exact (default), or sample"},
    {"json", 0, WM_OPTION_FLAG, offsetof(struct settings, json), NULL, "print JSON"},
    {0},
};

static int run_check(int argc, char **argv);

const struct wm_command wm_check_command = {
    .name = "check",
    .summary = "Say whether metrics work on a chip, and what to use instead.",
    .usage = "warpmeter check [--chip CHIP] [--mode kernel|sample] [--json]\n"
             "         (-m LIST | -- ncu ... | -- nvprof ... | -- nsys ...)",
    .examples = "  warpmeter check --chip \"RTX 5090\" -m dram__bytes_read.sum,flop_count_sp\n"
                "  warpmeter check --chip h100 -m 'intensity=flops_fp32/dram_read_bytes'\n"
                "  warpmeter check --chip t4 -- nvprof --metrics gld_efficiency ./app\n",
    .options = options,
    .run = run_check,
};

static int answer(const struct wm_catalog *catalog, const struct settings *settings,
                  const char *tool, struct wm_ruling *verdict)
{
    if (settings->json)
        wm_print_answer(wm_verdict_json(catalog, tool, verdict));
    else
        wm_print_verdict(catalog, tool, verdict);
    int status = WM_EXIT_DONE;
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->items[i].metric.problem.reason)
            status = WM_EXIT_INCOMPLETE;
    wm_verdict_clear(verdict);
    return status;
}

/* line is NULL for lists of metrics. */
static int judge(const struct settings *settings, enum wm_mode mode,
                 const struct wm_tool_line *line)
{
    struct wm_problem error = {0};
    const char *chip = settings->chip || !line ? settings->chip : line->chip;
    struct wm_catalog *catalog = wm_browse(chip, mode, &error);
    if (!catalog)
        return wm_exit_with(&error);
    struct wm_ruling verdict = {0};
    if (line)
        wm_judge_line(catalog, line, &verdict);
    else
        wm_judge_lists(catalog, &settings->lists, &verdict);
    int status = answer(catalog, settings, line ? line->tool : NULL, &verdict);
    wm_catalog_close(catalog);
    return status;
}

static int check_line(const struct settings *settings, enum wm_mode mode, char **words)
{
    struct wm_problem error = {0};
    struct wm_tool_line line = {0};
    struct wm_strings masked = {0};
    wm_mask_words(words, &masked);
    wm_strings_take(&masked, NULL);
    int status = wm_tool_line_parse(masked.items, &line, &error) ? judge(settings, mode, &line)
                                                                 : wm_exit_with(&error);
    wm_tool_line_clear(&line);
    wm_strings_clear(&masked);
    return status;
}

/* The shell splits an unquoted list at its spaces, so the stray words are the list's. */
static int check_lists(struct settings *settings, enum wm_mode mode, char **strays)
{
    struct wm_strings words = {0};
    if (settings->lists.count)
        wm_strings_take(&words, settings->lists.items[--settings->lists.count]);
    for (; *strays; strays++)
        wm_strings_add(&words, *strays);
    wm_strings_take(&settings->lists, wm_strings_join(&words, " "));
    wm_strings_clear(&words);

    char *all = wm_strings_join(&settings->lists, ",");
    bool empty = !all[strspn(all, ", \t\r\n")];
    if (!settings->mode && strcasestr(all, WM_SAMPLING_PREFIX))
        mode = WM_MODE_SAMPLE;
    free(all);
    if (empty)
        return wm_usage_error(&wm_check_command,
                              "name the metrics with -m LIST, or give a command line after --");
    return judge(settings, mode, NULL);
}

static int run_check(int argc, char **argv)
{
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0 && !wm_is_tool(argv[own]))
        own++;
    char **line = own < argc && strcmp(argv[own], "--") == 0 ? argv + own + 1 : argv + own;
    char **own_words = wm_alloc((size_t)own + 1, sizeof(*own_words));
    memcpy(own_words, argv, (size_t)own * sizeof(*own_words));

    struct settings settings = {0};
    int status = WM_EXIT_USAGE;
    enum wm_mode mode = WM_MODE_KERNEL;
    char **strays = wm_parse_options(&wm_check_command, own, own_words, &settings, &status);
    if (strays && wm_read_mode(&wm_check_command, settings.mode, &mode)) {
        if (!*line)
            status = check_lists(&settings, mode, strays);
        else if (settings.lists.count || *strays)
            wm_usage_error(&wm_check_command, "give either metrics or a command line, not both");
        else
            status = check_line(&settings, mode, line);
    }
    wm_strings_clear(&settings.lists);
    free(own_words);
    return status;
}
