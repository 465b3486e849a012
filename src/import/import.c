#include "import/import.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/temporary.h"
#include "import/input.h"
#include "import/refusal.h"
#include "model/chip.h"
#include "store/shelf.h"

static const struct wm_reader *const *const families[] = {wm_ncu_rep_readers, wm_kineto_readers,
                                                          wm_timeline_readers, wm_text_readers};

static const struct wm_import_options defaults;

struct job {
    struct wm_opened_input file;
    char *draft;
};

static const struct wm_reader *reader_of(const struct wm_input *input)
{
    for (size_t i = 0; input->head_size && i < WM_COUNT_OF(families); i++)
        for (const struct wm_reader *const *reader = families[i]; *reader; reader++) {
            rewind(input->stream);
            if ((*reader)->recognises(input))
                return *reader;
        }
    return NULL;
}

static const struct wm_reader *find_reader(const struct wm_input *input, struct wm_problem *error)
{
    const struct wm_reader *found = reader_of(input);
    if (found || wm_explain_refusal(input, error))
        return found;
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
    const struct wm_input *input = &job->file.input;
    const struct wm_reader *reader = find_reader(input, error);
    if (!reader && job->file.gzip_damage)
        wm_add_cause(error, "its gzip data %s", job->file.gzip_damage);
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
    if (read && job->file.gzip_damage)
        wm_builder_finding(builder, WM_BAD_FILE,
                           "the file's gzip data %s: only what could be unpacked was read",
                           job->file.gzip_damage);
    if (read)
        wm_builder_finish(builder);
    else
        wm_builder_free(builder);
    return wm_writer_close(writer, error) && read;
}

static bool spares_input(const struct job *job, struct wm_problem *error)
{
    static const char *const suffixes[] = {"", ".old"};
    const char *output = job->file.input.options->output;
    for (size_t i = 0; output && !error->reason && i < WM_COUNT_OF(suffixes); i++) {
        char *path = wm_format("%s%s", output, suffixes[i]);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_dev == job->file.status.st_dev &&
            status.st_ino == job->file.status.st_ino)
            wm_fail(error, WM_BAD_USAGE, "saving as %s would replace %s, which is being read",
                    output, job->file.input.name);
        free(path);
    }
    return !error->reason;
}

static struct wm_recording *open_recording(struct job *job, struct wm_problem *error)
{
    const char *output = job->file.input.options->output, *path = job->file.input.path;
    if (!wm_is_recording(path)) {
        if (!(job->draft = wm_input_temporary(&job->file, "draft", error)) || !convert(job, error))
            return NULL;
        path = job->draft;
    }
    /* Closing it later would drop SQLite's locks on the file. */
    fclose(job->file.input.stream);
    job->file.input.stream = NULL;
    struct wm_recording *recording = wm_recording_open(path, error);
    if (!recording)
        return NULL;
    free(recording->path);
    recording->path = wm_strdup(job->file.input.name);
    if (!output)
        return recording;

    bool drafted = job->draft || ((job->draft = wm_input_temporary(&job->file, "draft", error)) &&
                                  wm_recording_copy(recording, job->draft, error));
    if (drafted && wm_shelf_put(job->draft, output, error))
        return recording;
    wm_recording_close(recording);
    return NULL;
}

struct wm_recording *wm_import_open(const char *path, const struct wm_import_options *options,
                                    struct wm_problem *error)
{
    struct job job = {.file.input = {.name = path, .options = options ? options : &defaults}};
    struct wm_chip chip;
    if (job.file.input.options->chip && !wm_chip_find(job.file.input.options->chip, &chip)) {
        wm_chip_fail_unknown(job.file.input.options->chip, error);
        return NULL;
    }
    struct wm_recording *recording = wm_input_open(&job.file, error) && spares_input(&job, error)
                                         ? open_recording(&job, error)
                                         : NULL;
    wm_temporary_remove(job.draft);
    wm_input_close(&job.file);
    return recording;
}

bool wm_import_is_profile(const char *path)
{
    /* A pipe must not be read from, and a page of ours may quote a tool's errors. */
    char start[sizeof("<!DOCTYPE html")] = "";
    if (!wm_read_start(path, start, sizeof(start) - 1) || strcmp(start, "<!DOCTYPE html") == 0)
        return false;
    char *name = wm_path_reached(path);
    struct wm_opened_input file = {.input = {.name = name, .options = &defaults}};
    struct wm_problem what = {0};
    bool is_profile =
        wm_input_open(&file, &what) &&
        (reader_of(&file.input) || (*start != '<' && wm_explain_refusal(&file.input, &what)));
    wm_problem_clear(&what);
    wm_input_close(&file);
    free(name);
    return is_profile;
}
