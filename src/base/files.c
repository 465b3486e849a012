#include "base/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    MOST_LINKS = 40,
    /* Leaves room for a suffix within NAME_MAX. */
    LONGEST_STEM = 230,
};

static bool is_at(const char *path, const struct stat *file)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

bool wm_is_same_file(const char *one, const char *other)
{
    struct stat status;
    return stat(other, &status) == 0 && is_at(one, &status);
}

bool wm_is_open_as(const char *path, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && is_at(path, &status);
}

/* With the last slash. */
static int folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

char *wm_path_reached(const char *path)
{
    char *end = wm_strdup(path), target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(end, target, sizeof(target))) > 0; i++) {
        char *next = wm_format("%.*s%.*s", *target == '/' ? 0 : folder_length(end), end,
                               (int)length, target);
        free(end);
        end = next;
    }
    char *folder = wm_format("%.*s.", folder_length(end), end);
    char *reached = realpath(folder, target)
                        ? wm_format("%s/%s", target[1] ? target : "", basename(end))
                        : wm_strdup(end);
    free(folder);
    free(end);
    return reached;
}

char *wm_path_hidden(const char *path, const char *suffix)
{
    return wm_format("%.*s.%.*s.%s", folder_length(path), path, LONGEST_STEM, basename(path),
                     suffix);
}

char *wm_path_with_part(const char *path, const char *part)
{
    const char *name = basename(path);
    const char *extension = strrchr(name, '.');
    if (!extension || extension == name)
        extension = strchr(name, 0);
    return wm_format("%.*s.%s%s", (int)(extension - path), path, part, extension);
}

size_t wm_read_start(const char *path, void *buffer, size_t size)
{
    memset(buffer, 0, size);
    struct stat status;
    int file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    ssize_t count = read(file, buffer, size);
    close(file);
    return count < 0 ? 0 : (size_t)count;
}
