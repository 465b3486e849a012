#include "nvidia/profilers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/data.h"
#include "base/sysroot.h"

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
            struct wm_profiler *profiler = WM_APPEND(found, *count);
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
