#include "import/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/temporary.h"

#define GZIP_MARK "\x1f\x8b"

static bool cannot_read(const struct wm_input *input, const char *cause, struct wm_problem *error)
{
    return wm_fail(error, WM_BAD_FILE, "cannot read %s: %s", input->name, cause);
}

char *wm_input_temporary(struct wm_opened_input *opened, const char *name, struct wm_problem *error)
{
    if (!opened->folder) {
        const char *output = opened->input.options->output, *parent = getenv("TMPDIR");
        char *folder = output
                           ? wm_format("%s.XXXXXX", output)
                           : wm_format("%s/warpmeter.XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(folder)) {
            wm_fail(error, WM_SYSTEM_ERROR, "cannot create %s: %s",
                    output ? output : "a temporary folder (set TMPDIR)", strerror(errno));
            free(folder);
            return NULL;
        }
        opened->folder = wm_temporary_note(folder);
    }
    return wm_temporary_note(wm_format("%s/%s", opened->folder, name));
}

/* Puts a regular file in the place of the stream. */
static bool copy_to(const char *path, struct wm_input *input, struct wm_problem *error)
{
    if (!path)
        return false;
    FILE *copy = fopen(path, "w+e"), *source = input->stream;
    char buffer[BUFSIZ];
    input->size = 0;
    for (size_t size; copy && !ferror(copy) && (size = fread(buffer, 1, sizeof(buffer), source));)
        input->size += fwrite(buffer, 1, size, copy);
    if (ferror(source))
        cannot_read(input, strerror(errno), error);
    else if (!copy || ferror(copy) || fflush(copy) != 0)
        wm_fail(error, WM_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
    fclose(source);
    input->stream = copy;
    input->path = path;
    return !error->reason;
}

static bool read_head(struct wm_opened_input *opened, struct wm_problem *error)
{
    struct wm_input *input = &opened->input;
    rewind(input->stream);
    input->head_size = fread(opened->head, 1, WM_HEAD_BYTES, input->stream);
    opened->head[input->head_size] = 0;
    bool failed = ferror(input->stream);
    rewind(input->stream);
    return !failed || cannot_read(input, strerror(errno), error);
}

/* What came before the damage is still good, so the readers see only an early end. */
static ssize_t read_gzip(void *cookie, char *buffer, size_t size)
{
    struct wm_opened_input *opened = cookie;
    size_t count = gzfread(buffer, 1, size, opened->gzip);
    int result;
    gzerror(opened->gzip, &result);
    if (result == Z_ERRNO)
        return -1;
    if (result != Z_OK)
        opened->gzip_damage = result == Z_BUF_ERROR ? "is cut short" : "is damaged";
    return (ssize_t)count;
}

static int seek_gzip(void *cookie, off64_t *offset, int whence)
{
    gzFile gzip = ((struct wm_opened_input *)cookie)->gzip;
    gzclearerr(gzip);
    *offset = gzseek(gzip, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static bool unpack(struct wm_opened_input *opened, struct wm_problem *error)
{
    struct wm_input *input = &opened->input;
    fclose(input->stream);
    input->stream = NULL;
    if (!(opened->gzip = gzopen(input->path, "re")) ||
        !(input->stream = fopencookie(
              opened, "r", (cookie_io_functions_t){.read = read_gzip, .seek = seek_gzip})))
        return cannot_read(input, strerror(errno), error);
    if (!read_head(opened, error))
        return false;
    if (!input->head_size && opened->gzip_damage)
        return wm_fail(error, WM_BAD_FILE, "cannot read %s: its gzip data %s", input->name,
                       opened->gzip_damage);
    /* Text is read from start to end, and needs no room on the disk. */
    return !memchr(input->head, 0, input->head_size) ||
           copy_to(opened->unpacked = wm_input_temporary(opened, "unpacked", error), input, error);
}

bool wm_input_open(struct wm_opened_input *opened, struct wm_problem *error)
{
    struct wm_input *input = &opened->input;
    input->path = input->name;
    input->head = opened->head = wm_alloc(WM_HEAD_BYTES + 1, 1);
    bool is_standard = strcmp(input->name, "-") == 0;
    input->stream = is_standard ? fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r")
                                : fopen(input->name, "re");
    if (is_standard)
        input->name = "standard input";
    if (!input->stream || fstat(fileno(input->stream), &opened->status) != 0)
        return cannot_read(input, strerror(errno), error);
    input->size = (uint64_t)opened->status.st_size;
    if (is_standard || S_ISFIFO(opened->status.st_mode)) {
        if (!copy_to(opened->piped = wm_input_temporary(opened, "input", error), input, error))
            return false;
    } else if (!S_ISREG(opened->status.st_mode)) {
        return cannot_read(input, "it is not a regular file or a pipe", error);
    }
    return read_head(opened, error) &&
           (!wm_starts_with(input->head, GZIP_MARK) || unpack(opened, error));
}

void wm_input_close(struct wm_opened_input *opened)
{
    if (opened->input.stream)
        fclose(opened->input.stream);
    if (opened->gzip)
        gzclose(opened->gzip);
    free(opened->head);
    wm_temporary_remove(opened->piped);
    wm_temporary_remove(opened->unpacked);
    wm_temporary_remove(opened->folder);
}
