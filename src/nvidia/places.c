#include "nvidia/places.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/data.h"

static char *pattern_below(const char *root, const char *folders)
{
    char *pattern;
    size_t length;
    FILE *out = wm_open_text(&pattern, &length);
    for (const char *at = root; *at; at++)
        fprintf(out, "%s%c", strchr("\\*?[]{},", *at) ? "\\" : "", *at);
    fprintf(out, "/%s/libcupti.so.1[2-9]", folders);
    fclose(out);
    return pattern;
}

static int newest_first(const void *left, const void *right)
{
    return strverscmp(*(char *const *)right, *(char *const *)left);
}

static void add_matches(struct wm_strings *paths, const char *root, const char *folders)
{
    char *pattern = pattern_below(root, folders);
    glob_t matches;
    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0) {
        qsort(matches.gl_pathv, matches.gl_pathc, sizeof(char *), newest_first);
        for (size_t i = 0; i < matches.gl_pathc; i++)
            wm_strings_intern(paths, matches.gl_pathv[i]);
        globfree(&matches);
    }
    free(pattern);
}

/* A relative folder would lead to a library in the current one. */
static void add_absolute(struct wm_strings *folders, const char *list)
{
    struct wm_strings all = {0};
    wm_strings_split(&all, list ? list : "", ":");
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i][0] == '/')
            wm_strings_add(folders, all.items[i]);
    wm_strings_clear(&all);
}

static bool holds(const char *folder, const char *name, int access_mode)
{
    char *path = wm_format("%s/%s", folder, name);
    bool found = access(path, access_mode) == 0;
    free(path);
    return found;
}

/* Links are not followed, since a venv's python is one to the system's. */
static char *folder_of_program(const char *program)
{
    const char *slash = strrchr(program, '/');
    if (slash)
        return wm_strndup(program, (size_t)(slash - program));
    struct wm_strings folders = {0};
    add_absolute(&folders, getenv("PATH"));
    char *found = NULL;
    for (size_t i = 0; !found && i < folders.count; i++)
        if (holds(folders.items[i], program, X_OK))
            found = wm_strdup(folders.items[i]);
    wm_strings_clear(&folders);
    return found;
}

static void add_environment_of(struct wm_strings *roots, const char *program)
{
    char *bin = program ? folder_of_program(program) : NULL;
    if (bin && (holds(bin, "../pyvenv.cfg", F_OK) || holds(bin, "../conda-meta", F_OK)))
        wm_strings_take(roots, wm_format("%s/..", bin));
    free(bin);
}

static void add_own_folder(struct wm_strings *roots)
{
    Dl_info symbol;
    struct link_map *object;
    if (!dladdr1((void *)add_own_folder, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return;
    /* The program has no name here. A library's relative one may lead elsewhere by now. */
    const char *name = *object->l_name ? object->l_name : "/proc/self/exe";
    char *path = *name == '/' ? realpath(name, NULL) : NULL;
    if (path)
        wm_strings_take(roots, folder_of_program(path));
    free(path);
}

static void add_places(struct wm_strings *paths, const char *program, const char *named)
{
    const struct wm_table *places = wm_data(WM_DATA_CUPTI_PLACES);
    for (size_t row = 0; row < places->rows; row++) {
        const char *root = wm_table_cell(places, row, "root");
        if ((strcmp(root, "named") == 0) != (named != NULL))
            continue;
        struct wm_strings roots = {0};
        if (named)
            wm_strings_add(&roots, named);
        else if (strcmp(root, "program") == 0)
            add_environment_of(&roots, program);
        else if (strcmp(root, "own") == 0)
            add_own_folder(&roots);
        else if (strcmp(root, "build") == 0)
            add_absolute(&roots, WM_BUILD_CUPTI_FOLDER);
        else
            add_absolute(&roots, *root == '$' ? getenv(root + 1) : root);
        for (size_t i = 0; i < roots.count; i++)
            add_matches(paths, roots.items[i], wm_table_cell(places, row, "folders"));
        wm_strings_clear(&roots);
    }
}

void wm_places_usual(struct wm_strings *paths, const char *program)
{
    add_places(paths, program, NULL);
}

void wm_places_named(struct wm_strings *paths, const char *named)
{
    struct stat status;
    char *real = realpath(named, NULL);
    if (real && stat(real, &status) == 0 && S_ISDIR(status.st_mode))
        add_places(paths, NULL, real);
    else if (real)
        wm_strings_intern(paths, real);
    free(real);
}
