/* nsys's own files have no published format, so they get the command that exports them. */
#include "import/timelines/readers.h"

#include <stdlib.h>
#include <string.h>

#include "model/shell.h"

#define REPORT_TAG "NVIDIA Tegra Profiler Report"
#define STREAM_TAG "NVIDIA Nsight Systems Stream"

enum {
    STREAM_TAG_OFFSET = 8
};

/* The raw file of a run, before nsys has made a report of it. */
static bool is_stream(const struct wm_input *input)
{
    if (input->head_size > STREAM_TAG_OFFSET &&
        wm_starts_with(input->head + STREAM_TAG_OFFSET, STREAM_TAG))
        return true;
    return wm_ends_with(input->name, ".qdstrm") && memchr(input->head, '\0', input->head_size);
}

static bool is_nsys_file(const struct wm_input *input)
{
    return wm_starts_with(input->head, REPORT_TAG) || is_stream(input);
}

static char *quoted_with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    char *changed = wm_format("%.*s%s", stem, path, extension), *quoted = wm_shell_quote(changed);
    free(changed);
    return quoted;
}

static bool refuse(const struct wm_input *input, struct wm_builder *builder,
                   struct wm_problem *error)
{
    (void)builder;
    bool raw = is_stream(input);
    char *given = wm_shell_quote(input->name);
    char *report = raw ? quoted_with_extension(input->name, ".nsys-rep") : wm_strdup(given);
    char *export = quoted_with_extension(input->name, ".sqlite");
    char *steps = wm_format("nsys export --type sqlite -o %s %s && warpmeter report %s", export,
                            report, export);
    char *command = raw ? wm_format("QdstrmImporter -i %s && %s", given, steps) : wm_strdup(steps);
    wm_fail(error, WM_BAD_FILE,
            "cannot read %s: only nsys can read its %s, so export it to SQLite first", input->name,
            raw ? "raw streams" : "reports");
    wm_offer_command(error, command,
                     raw ? "with the version of nsys that wrote it; needs no GPU"
                         : "with the nsys that wrote it or a newer one; needs no GPU");
    free(given);
    free(report);
    free(export);
    free(steps);
    free(command);
    return false;
}

const struct wm_reader wm_nsys_report_reader = {"nsys-rep", NULL, is_nsys_file, refuse};
