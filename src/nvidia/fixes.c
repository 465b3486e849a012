/* Picks the rows of data/fixes.tsv that suit this machine, and fills in their blanks. */
#include "nvidia/explain.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/data.h"
#include "model/shell.h"
#include "nvidia/machine.h"
#include "nvidia/profilers.h"

enum {
    MOST_SUSPECTS = 4
};

char *wm_own_command(void)
{
    struct wm_strings words = {0};
    char *program = realpath("/proc/self/exe", NULL), *word = NULL;
    wm_strings_take(&words, wm_shell_quote(program ? program : "warpmeter"));
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    size_t size = 0;
    for (bool first = true; arguments && getdelim(&word, &size, 0, arguments) > 0; first = false)
        if (!first)
            wm_strings_take(&words, wm_shell_quote(word));
    if (arguments)
        fclose(arguments);
    char *command = wm_strings_join(&words, " ");
    wm_strings_clear(&words);
    free(word);
    free(program);
    return command;
}

static char *value_of(const char *blank, int pid)
{
    if (wm_starts_with(blank, "{command}"))
        return wm_own_command();
    if (wm_starts_with(blank, "{uid}"))
        return wm_format("%u", (unsigned)geteuid());
    if (wm_starts_with(blank, "{node}"))
        return wm_strdup(wm_machine()->capability_node);
    if (wm_starts_with(blank, "{module}"))
        return wm_strdup(wm_machine()->module_version);
    if (wm_starts_with(blank, "{chosen}"))
        return wm_shell_quote(getenv("CUDA_VISIBLE_DEVICES") ?: "");
    return wm_starts_with(blank, "{pid}") ? wm_format("%d", pid) : NULL;
}

static char *fill_in(const char *text, int pid)
{
    char *filled;
    size_t length;
    FILE *out = wm_open_text(&filled, &length);
    for (; *text; text++) {
        char *value = *text == '{' ? value_of(text, pid) : NULL;
        if (value) {
            fputs(value, out);
            text = strchr(text, '}');
        } else {
            fputc(*text, out);
        }
        free(value);
    }
    fclose(out);
    return filled;
}

static void offer(struct wm_problem *problem, const char *command, const char *note, int pid)
{
    char *filled = fill_in(command, pid);
    wm_offer_command(problem, filled, note);
    free(filled);
}

/* Gives whether one of them is known to be on this GPU. */
static bool name_suspects(struct wm_problem *problem)
{
    size_t count;
    struct wm_profiler *profilers = wm_find_profilers(&count);
    struct wm_strings names = {0};
    bool is_here = false;
    for (size_t i = 0; i < count && i < MOST_SUSPECTS; i++) {
        wm_strings_take(&names, wm_format("%s%s (process %d)", i ? "" : "it may be ",
                                          profilers[i].name, profilers[i].pid));
        bool is_unsure = profilers[i].may_be_elsewhere && strstr(profilers[i].command, "{pid}");
        is_here |= !is_unsure;
        if (is_unsure)
            offer(problem, "ps -o user,args -p {pid}",
                  "shows whose it is; it may be on another GPU", profilers[i].pid);
        else
            offer(problem, profilers[i].command, profilers[i].note, profilers[i].pid);
    }
    char *cause = wm_strings_join(&names, " or ");
    if (count)
        wm_add_cause(problem, "%s", cause);
    free(cause);
    wm_strings_clear(&names);
    free(profilers);
    return is_here;
}

static bool holds(const char *when, const struct wm_strings *traits)
{
    struct wm_strings words = {0};
    wm_strings_split(&words, when, " ");
    bool all = true;
    for (size_t i = 0; i < words.count; i++) {
        bool negated = *words.items[i] == '!';
        all &= (wm_strings_find(traits, words.items[i] + negated) >= 0) != negated;
    }
    wm_strings_clear(&words);
    return all;
}

/* The traits that take time to find are sought only for the topics that use them. */
static void add_costly_traits(const char *topic, struct wm_strings *traits,
                              struct wm_problem *problem)
{
    bool nouveau = false;
    if (strcmp(topic, "busy") == 0 && name_suspects(problem))
        wm_strings_add(traits, "suspects");
    if (wm_starts_with(topic, "no ") && wm_machine_count_gpus(&nouveau))
        wm_strings_add(traits, "pci");
    if (nouveau)
        wm_strings_add(traits, "nouveau");
}

void wm_offer_fixes(const char *topic, struct wm_problem *problem)
{
    if (!*topic)
        return;
    struct wm_strings traits = {0};
    wm_strings_intern_all(&traits, &wm_machine()->traits);
    add_costly_traits(topic, &traits, problem);
    const struct wm_table *table = wm_data(WM_DATA_FIXES);
    bool has_cause = false;
    for (size_t row = 0; row < table->rows; row++) {
        if (strcmp(wm_table_cell(table, row, "topic"), topic) != 0 ||
            !holds(wm_table_cell(table, row, "when"), &traits))
            continue;
        const char *command = wm_table_cell(table, row, "command");
        const char *note = wm_table_cell(table, row, "note");
        if (*command) {
            offer(problem, command, note, 0);
        } else if (!has_cause) {
            char *cause = fill_in(note, 0);
            wm_add_cause(problem, "%s", cause);
            free(cause);
            has_cause = true;
        }
    }
    wm_strings_clear(&traits);
}
