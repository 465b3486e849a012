#include "platform/rank.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/data.h"
#include "base/sysroot.h"

static const char *value_in(const struct wm_strings *environment, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; length && i < environment->count; i++)
        if (wm_starts_with(environment->items[i], name) && environment->items[i][length] == '=')
            return environment->items[i] + length + 1;
    return "";
}

/* -1 unless the variable holds a number that can be a rank or a size. */
static long number_in(const struct wm_strings *environment, const char *name)
{
    const char *digits = value_in(environment, name);
    char *end;
    long number = strtol(digits, &end, 10);
    return end > digits && !*end && number >= 0 && number <= WM_MAX_RANKS ? number : -1;
}

static void name_job(struct wm_rank *rank, const struct wm_strings *environment, const char *cell)
{
    struct wm_strings variables = {0};
    wm_strings_split(&variables, cell, " ");
    for (size_t i = 0; i < variables.count; i++) {
        const char *value = value_in(environment, variables.items[i]);
        size_t length = strlen(rank->job);
        snprintf(rank->job + length, sizeof(rank->job) - length, "%s%s",
                 length && *value ? "." : "", value);
    }
    wm_strings_clear(&variables);
}

static struct wm_rank rank_in(const struct wm_strings *environment)
{
    struct wm_rank found = {0};
    gethostname(found.host, sizeof(found.host) - 1);
    const struct wm_table *table = wm_data(WM_DATA_LAUNCHERS);
    /* A launcher may set the variables of several rows, and its size in only one. */
    bool was_alone = false;
    for (size_t row = 0; !*found.variable && row < table->rows; row++) {
        const char *variable = wm_table_cell(table, row, "rank");
        long rank = number_in(environment, variable);
        long size = number_in(environment, wm_table_cell(table, row, "size"));
        bool alone = size == 1 || (size < 1 && (was_alone || *wm_table_cell(table, row, "needs")));
        was_alone |= rank == 0 && size == 1;
        if (rank < 0 || (rank == 0 && alone))
            continue;
        snprintf(found.variable, sizeof(found.variable), "%s", variable);
        snprintf(found.rank, sizeof(found.rank), "%d", (int)rank);
        found.size = size > rank ? (unsigned long)size : 0;
        name_job(&found, environment, wm_table_cell(table, row, "job"));
    }
    return found;
}

struct wm_rank wm_own_rank(void)
{
    struct wm_strings environment = {.items = environ};
    while (environ && environ[environment.count])
        environment.count++;
    return rank_in(&environment);
}

struct wm_rank wm_rank_of_process(int pid)
{
    char *name = wm_format("/proc/%d/environ", pid);
    char *path = wm_sysroot_path(name);
    FILE *file = fopen(path, "re");
    free(path);
    free(name);
    if (!file)
        return wm_own_rank();

    struct wm_strings environment = {0};
    char *entry = NULL;
    for (size_t size = 0; getdelim(&entry, &size, 0, file) > 0;)
        wm_strings_add(&environment, entry);
    free(entry);
    fclose(file);
    struct wm_rank rank = rank_in(&environment);
    wm_strings_clear(&environment);
    return *rank.variable ? rank : wm_own_rank();
}

static void note_job(struct wm_writer *writer, const struct wm_rank *rank)
{
    if (rank->size)
        wm_writer_set_info(writer, "ranks", "%lu", rank->size);
    if (*rank->job)
        wm_writer_set_info(writer, "job", "%s", rank->job);
}

int64_t wm_add_ranked_context(struct wm_writer *writer, const struct wm_context *context,
                              const struct wm_rank *rank)
{
    struct wm_context ranked = *context;
    ranked.rank = *rank->variable ? (char *)rank->rank : NULL;
    ranked.host = (char *)rank->host;
    note_job(writer, rank);
    return wm_writer_add_context(writer, &ranked);
}

void wm_note_own_rank(struct wm_writer *writer)
{
    struct wm_rank own = wm_own_rank();
    if (!*own.variable)
        return;
    wm_writer_set_info(writer, "rank", "%s", own.rank);
    wm_writer_set_info(writer, "host", "%s", own.host);
    note_job(writer, &own);
}
