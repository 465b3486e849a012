#include "base/sysroot.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    /* Any number of this many digits fits 64 bits. */
    MAX_DIGITS = 19
};

static const char *sysroot(void)
{
    const char *root = getenv("WARPMETER_SYSROOT");
    return root ? root : "";
}

char *wm_sysroot_path(const char *path)
{
    return wm_format("%s%s", sysroot(), path);
}

ssize_t wm_sysroot_read(const char *path, char *text, size_t size)
{
    char *full = wm_sysroot_path(path);
    int file = open(full, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t length = file < 0 ? -1 : read(file, text, size - 1);
    int cause = errno;
    if (file >= 0)
        close(file);
    free(full);
    text[length < 0 ? 0 : length] = '\0';
    errno = cause;
    return length;
}

int wm_sysroot_number(const char *path, uint64_t *number)
{
    char text[64];
    ssize_t length = wm_sysroot_read(path, text, sizeof(text));
    if (length < 0)
        return errno;
    const char *start = text + strspn(text, " \t");
    size_t digits = strspn(start, "0123456789");
    const char *end = start + digits + strspn(start + digits, " \t\r\n");
    if (!digits || digits > MAX_DIGITS || end != text + length)
        return EBADMSG;
    *number = strtoull(start, NULL, 10);
    return 0;
}

void wm_sysroot_glob(const char *pattern, struct wm_strings *paths)
{
    char *full;
    size_t length;
    FILE *out = wm_open_text(&full, &length);
    for (const char *at = sysroot(); *at; at++)
        fprintf(out, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    fputs(pattern, out);
    fclose(out);
    glob_t found = {0};
    if (glob(full, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            wm_strings_add(paths, found.gl_pathv[i] + strlen(sysroot()));
    globfree(&found);
    free(full);
}
