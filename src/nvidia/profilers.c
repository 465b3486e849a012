#include "nvidia/profilers.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/data.h"
#include "base/sysroot.h"
#include "nvidia/machine.h"

static bool matches_any(const char *cell, const char *text)
{
    struct wm_strings patterns = {0};
    wm_strings_split(&patterns, cell, " ");
    bool matches = !patterns.count;
    for (size_t i = 0; i < patterns.count; i++)
        matches |= fnmatch(patterns.items[i], text, 0) == 0;
    wm_strings_clear(&patterns);
    return matches;
}

static bool first_argument_is(int pid, const char *words)
{
    char path[32], arguments[4096] = "";
    snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
    /* The two NULs at its end give an empty argument where there is none. */
    wm_sysroot_read(path, arguments, sizeof(arguments) - 1);
    return matches_any(words, arguments + strlen(arguments) + 1);
}

#define VISIBLE "CUDA_VISIBLE_DEVICES"

/* Adds nothing where the process may use them all, or its environment cannot be read. */
static void read_visible_gpus(int pid, struct wm_strings *gpus)
{
    char *name = wm_format("/proc/%d/environ", pid), *path = wm_sysroot_path(name), *entry = NULL;
    FILE *file = fopen(path, "re");
    for (size_t size = 0; file && getdelim(&entry, &size, 0, file) > 0;)
        if (wm_starts_with(entry, VISIBLE "="))
            wm_strings_split(gpus, entry + strlen(VISIBLE "="), ", ");
    if (file)
        fclose(file);
    free(entry);
    free(path);
    free(name);
}

enum place {
    SAME_GPU,
    UNSURE,
    OTHER_GPU,
};

static enum place place_of(int pid)
{
    struct wm_strings ours = {0}, theirs = {0};
    wm_strings_split(&ours, getenv(VISIBLE) ?: "", ", ");
    read_visible_gpus(pid, &theirs);
    size_t shared = 0;
    for (size_t i = 0; i < ours.count; i++)
        shared += wm_strings_find(&theirs, ours.items[i]) >= 0;
    /* One may name a GPU by its number, and the other by its UUID. */
    bool comparable =
        ours.count && theirs.count &&
        !isdigit((unsigned char)*ours.items[0]) == !isdigit((unsigned char)*theirs.items[0]);
    bool nouveau;
    size_t gpus = wm_machine_count_gpus(&nouveau);
    enum place place = UNSURE;
    if (comparable && !shared)
        place = OTHER_GPU;
    else if (gpus == 1 || (!gpus && !theirs.count) || (shared && ours.count + theirs.count == 2))
        place = SAME_GPU;
    wm_strings_clear(&ours);
    wm_strings_clear(&theirs);
    return place;
}

struct wm_profiler *wm_find_profilers(size_t *count)
{
    const struct wm_table *table = wm_data(WM_DATA_PROFILERS);
    struct wm_strings paths = {0};
    wm_sysroot_glob("/proc/[1-9]*/comm", &paths);
    struct wm_profiler *found = NULL;
    *count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        int pid = (int)strtol(paths.items[i] + strlen("/proc/"), NULL, 10);
        char name[32];
        wm_sysroot_read(paths.items[i], name, sizeof(name));
        name[strcspn(name, "\n")] = 0;
        for (size_t row = 0; row < table->rows && pid != getpid(); row++) {
            if (!matches_any(wm_table_cell(table, row, "patterns"), name) ||
                !first_argument_is(pid, wm_table_cell(table, row, "words")))
                continue;
            enum place place = place_of(pid);
            if (place == OTHER_GPU)
                continue;
            struct wm_profiler *profiler = WM_APPEND(found, *count);
            profiler->may_be_elsewhere = place == UNSURE;
            profiler->pid = pid;
#define COPY(field)                                                                                \
    snprintf(profiler->field, sizeof(profiler->field), "%s", wm_table_cell(table, row, #field))
            COPY(name);
            COPY(command);
            COPY(note);
#undef COPY
        }
    }
    wm_strings_clear(&paths);
    return found;
}
