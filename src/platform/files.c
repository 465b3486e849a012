#include "platform/files.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/sysroot.h"

#define DEBUGFS "/sys/kernel/debug"

static void take(struct wm_soc_file *file, const char *path, const struct wm_table *table,
                 size_t row)
{
    const char *note = wm_table_cell(table, row, "note");
    wm_soc_file_clear(file);
    file->path = wm_strdup(path);
    file->scale = strtod(wm_table_cell(table, row, "scale"), NULL);
    file->note = *note ? wm_strdup(note) : NULL;
}

static bool debugfs_is_empty(void)
{
    struct wm_strings entries = {0};
    wm_sysroot_glob(DEBUGFS "/*", &entries);
    bool empty = !entries.count;
    wm_strings_clear(&entries);
    return empty;
}

static void explain_absence(struct wm_problem *problem, const char *what, const char *denied,
                            const struct wm_strings *tried)
{
    char *places = wm_strings_join(tried, ", ");
    if (denied) {
        /* A closed debugfs refuses every path, whether or not the file exists. */
        wm_fail(problem, WM_NO_PERMISSION, "only root may read %s, which shows %s",
                wm_starts_with(denied, DEBUGFS) ? "debugfs (" DEBUGFS ")" : denied, what);
        wm_offer_command(problem, "sudo warpmeter ...", "the same command, as root");
    } else if (strstr(places, DEBUGFS) && debugfs_is_empty()) {
        wm_fail(problem, WM_NO_PERMISSION, "debugfs, which shows %s, is not mounted at " DEBUGFS,
                what);
        wm_offer_command(problem, "sudo mount -t debugfs none " DEBUGFS,
                         "then run warpmeter as root");
        wm_offer_command(problem, "docker run -v " DEBUGFS ":" DEBUGFS ":ro ...",
                         "for a container");
    } else {
        wm_fail(problem, WM_UNSUPPORTED_PLATFORM, "this kernel does not show %s in any of %s", what,
                places);
    }
    free(places);
}

bool wm_soc_file_find(struct wm_soc_file *file, const char *quantity, const char *what)
{
    const struct wm_table *table = wm_data(WM_DATA_SOC_FILES);
    struct wm_strings tried = {0};
    const char *denied = NULL;
    int failure = ENOENT;
    *file = (struct wm_soc_file){0};
    for (size_t row = 0; row < table->rows && failure; row++) {
        if (strcmp(wm_table_cell(table, row, "quantity"), quantity) != 0)
            continue;
        const char *pattern = wm_table_cell(table, row, "path");
        struct wm_strings matches = {0};
        wm_strings_add(&tried, pattern);
        wm_sysroot_glob(pattern, &matches);
        const char *path = matches.count ? matches.items[0] : pattern;
        failure = wm_sysroot_number(path, &(uint64_t){0});
        if (failure == EACCES || failure == EPERM)
            denied = pattern;
        else if (!failure || (matches.count && !file->path))
            take(file, path, table, row);
        wm_strings_clear(&matches);
    }
    if (!file->path)
        explain_absence(&file->problem, what, denied, &tried);
    wm_strings_clear(&tried);
    return file->path;
}

double wm_soc_file_read(const struct wm_soc_file *file, double least, double most, char **cause)
{
    if (!file->path)
        return NAN;
    uint64_t number = 0;
    int failure = wm_sysroot_number(file->path, &number);
    double value = (double)number * file->scale;
    if (!failure && value >= least && value <= most)
        return value;
    if (cause && !*cause)
        *cause = !failure             ? wm_format("%s held an impossible number", file->path)
                 : failure == EBADMSG ? wm_format("%s held no number", file->path)
                 : failure == ENOENT
                     ? wm_format("%s vanished", file->path)
                     : wm_format("%s could not be read: %s", file->path, strerror(failure));
    return NAN;
}

void wm_soc_file_clear(struct wm_soc_file *file)
{
    free(file->path);
    free(file->note);
    wm_problem_clear(&file->problem);
    *file = (struct wm_soc_file){0};
}
