#include "import/import.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/temporary.h"
#include "import/builder/reader.h"
#include "model/chip.h"

enum {
    APPLICATION_ID_OFFSET = 68
};

static const struct wm_reader *const *const families[] = {wm_ncu_rep_readers, wm_timeline_readers,
                                                          wm_text_readers};

struct job {
    struct wm_input input;
    struct stat status;
    /* These are removed at the end. */
    char *folder;
    char *piped;
    char *draft;
};

static bool cannot_read(const struct job *job, const char *cause, struct wm_problem *error)
{
    return wm_fail(error, WM_BAD_FILE, "cannot read %s: %s", job->input.name, cause);
}

/* Beside the output, so that a rename can put the draft in its place. */
static char *temporary_path(struct job *job, const char *name, struct wm_problem *error)
{
    if (!job->folder) {
        const char *output = job->input.options->output, *parent = getenv("TMPDIR");
        char *folder = output
                           ? wm_format("%s.XXXXXX", output)
                           : wm_format("%s/warpmeter.XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(folder)) {
            wm_fail(error, WM_SYSTEM_ERROR, "cannot create %s: %s",
                    output ? output : "a temporary folder (set TMPDIR)", strerror(errno));
            free(folder);
            return NULL;
        }
        job->folder = wm_temporary_note(folder);
    }
    return wm_temporary_note(wm_format("%s/%s", job->folder, name));
}

static bool copy_pipe(struct job *job, struct wm_problem *error)
{
    if (!(job->piped = temporary_path(job, "input", error)))
        return false;
    FILE *copy = fopen(job->piped, "w+e"), *pipe = job->input.stream;
    char buffer[BUFSIZ];
    for (size_t size; copy && !ferror(copy) && (size = fread(buffer, 1, sizeof(buffer), pipe));)
        job->input.size += fwrite(buffer, 1, size, copy);
    if (ferror(pipe))
        cannot_read(job, strerror(errno), error);
    else if (!copy || ferror(copy) || fflush(copy) != 0)
        wm_fail(error, WM_SYSTEM_ERROR, "cannot write %s: %s", job->piped, strerror(errno));
    fclose(pipe);
    job->input.stream = copy;
    job->input.path = job->piped;
    return !error->reason;
}

static bool open_input(struct job *job, char *head, struct wm_problem *error)
{
    struct wm_input *input = &job->input;
    if (!(input->stream = fopen(input->name, "re")) ||
        fstat(fileno(input->stream), &job->status) != 0)
        return cannot_read(job, strerror(errno), error);
    if (S_ISREG(job->status.st_mode))
        input->size = (uint64_t)job->status.st_size;
    else if (!S_ISFIFO(job->status.st_mode))
        return cannot_read(job, "it is not a regular file or a pipe", error);
    else if (!copy_pipe(job, error))
        return false;
    rewind(input->stream);
    input->head = head;
    input->head_size = fread(head, 1, WM_HEAD_BYTES, input->stream);
    return !ferror(input->stream) || cannot_read(job, strerror(errno), error);
}

static bool is_recording(const struct wm_input *input)
{
    return input->head_size >= APPLICATION_ID_OFFSET + 4 &&
           strcmp(input->head, "SQLite format 3") == 0 &&
           memcmp(input->head + APPLICATION_ID_OFFSET, "WMTR", 4) == 0;
}

static const struct wm_reader *find_reader(const struct job *job, struct wm_problem *error)
{
    const struct wm_input *input = &job->input;
    for (size_t i = 0; input->head_size && i < WM_COUNT_OF(families); i++)
        for (const struct wm_reader *const *reader = families[i]; *reader; reader++) {
            rewind(input->stream);
            if ((*reader)->recognises(input))
                return *reader;
        }
    struct wm_strings formats = {0};
    wm_strings_add(&formats, "its own recordings");
    for (size_t i = 0; i < WM_COUNT_OF(families); i++)
        for (const struct wm_reader *const *reader = families[i]; *reader; reader++)
            if ((*reader)->about)
                wm_strings_intern(&formats, (*reader)->about);
    char *list = wm_strings_join(&formats, "; ");
    wm_fail(error, WM_BAD_FILE, "cannot read %s: %s. warpmeter reads %s", input->name,
            input->head_size ? "it is not a warpmeter recording, nor in another known format"
                             : "it is empty",
            list);
    free(list);
    wm_strings_clear(&formats);
    return NULL;
}

static bool convert(const struct job *job, struct wm_problem *error)
{
    const struct wm_input *input = &job->input;
    const struct wm_reader *reader = find_reader(job, error);
    struct wm_writer *writer =
        reader ? wm_writer_create_scratch(job->draft, &(struct wm_request){0}, error) : NULL;
    if (!writer)
        return false;
    if (!input->options->output)
        wm_writer_pack_values(writer);
    wm_writer_set_info(writer, "format", "%s", reader->format);
    if (input->options->board)
        wm_writer_set_info(writer, "board", "%s", input->options->board);
    struct wm_builder *builder = wm_builder_create(writer, input->options->chip);
    rewind(input->stream);
    bool read = reader->read(input, builder, error);
    if (read)
        wm_builder_finish(builder);
    else
        wm_builder_free(builder);
    return wm_writer_close(writer, error) && read;
}

static bool spares_input(const struct job *job, struct wm_problem *error)
{
    static const char *const suffixes[] = {"", ".old"};
    const char *output = job->input.options->output;
    for (size_t i = 0; output && !error->reason && i < WM_COUNT_OF(suffixes); i++) {
        char *path = wm_format("%s%s", output, suffixes[i]);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_dev == job->status.st_dev &&
            status.st_ino == job->status.st_ino)
            wm_fail(error, WM_BAD_USAGE, "saving as %s would replace %s, which is being read",
                    output, job->input.name);
        free(path);
    }
    return !error->reason;
}

static struct wm_recording *open_recording(struct job *job, struct wm_problem *error)
{
    const char *output = job->input.options->output, *path = job->input.path;
    if (!is_recording(&job->input)) {
        if (!(job->draft = temporary_path(job, "draft", error)) || !convert(job, error))
            return NULL;
        path = job->draft;
    }
    struct wm_recording *recording = wm_recording_open(path, error);
    if (!recording)
        return NULL;
    free(recording->path);
    recording->path = wm_strdup(job->input.name);
    if (!output)
        return recording;

    bool drafted = job->draft || ((job->draft = temporary_path(job, "draft", error)) &&
                                  wm_recording_copy(recording, job->draft, error));
    if (drafted && wm_keep_old(output, error) && rename(job->draft, output) != 0)
        wm_fail(error, WM_SYSTEM_ERROR, "cannot create %s: %s", output, strerror(errno));
    if (!error->reason)
        return recording;
    wm_recording_close(recording);
    return NULL;
}

struct wm_recording *wm_import_open(const char *path, const struct wm_import_options *options,
                                    struct wm_problem *error)
{
    static const struct wm_import_options defaults;
    struct job job = {
        .input = {.name = path, .path = path, .options = options ? options : &defaults}};
    struct wm_chip chip;
    if (job.input.options->chip && !wm_chip_find(job.input.options->chip, &chip)) {
        wm_chip_fail_unknown(job.input.options->chip, error);
        return NULL;
    }
    char *head = wm_alloc(WM_HEAD_BYTES + 1, 1);
    struct wm_recording *recording = open_input(&job, head, error) && spares_input(&job, error)
                                         ? open_recording(&job, error)
                                         : NULL;
    if (job.input.stream)
        fclose(job.input.stream);
    free(head);
    wm_temporary_remove(job.piped);
    wm_temporary_remove(job.draft);
    wm_temporary_remove(job.folder);
    return recording;
}
