/* Finds the files that an earlier job left among a later one's ranks. */
#include "analysis/merge/merge_parts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "model/wording.h"

enum {
    /* One job's ranks start closer together than this, on clocks that may differ a little. */
    SECONDS_APART = 600,
    MOST_NAMED = 4
};

struct wm_origin_of_file {
    char *path;
    /* Each is "" where it is not known. */
    char *job;
    char *size;
    char *command;
    /* 0 where it is not known. */
    time_t started;
};

static const char *info_or_empty(const struct wm_recording *file, const char *key)
{
    return wm_recording_info(file, key) ?: "";
}

/* A rank's command may hold its own number, or its GPU's. */
static char *without_digits(const char *text)
{
    char *rest = wm_strdup(text), *end = rest;
    for (; *text; text++)
        if (!isdigit((unsigned char)*text))
            *end++ = *text;
    *end = 0;
    return rest;
}

void wm_merge_note_job(struct wm_merge *merge, const struct wm_recording *file)
{
    if (!wm_recording_info(file, "rank") && !wm_recording_info(file, "ranks"))
        return;
    struct tm time = {0};
    bool is_dated = strptime(info_or_empty(file, "started"), "%Y-%m-%dT%H:%M:%S", &time);
    *WM_APPEND(merge->origins, merge->origin_count) = (struct wm_origin_of_file){
        wm_strdup(file->path), wm_strdup(info_or_empty(file, "job")),
        wm_strdup(info_or_empty(file, "ranks")), without_digits(info_or_empty(file, "command")),
        is_dated ? timegm(&time) : 0};
}

static bool differ(const char *one, const char *other)
{
    return *one && *other && strcmp(one, other) != 0;
}

/* NULL where nothing shows that they are of two jobs. */
static const char *difference(const struct wm_origin_of_file *file,
                              const struct wm_origin_of_file *latest)
{
    if (differ(file->size, latest->size))
        return "the number of ranks";
    if (*file->job && *latest->job)
        return differ(file->job, latest->job) ? "the launcher's name for the job" : NULL;
    if (differ(file->command, latest->command))
        return "the command";
    return file->started && latest->started - file->started > SECONDS_APART ? "the time" : NULL;
}

void wm_merge_store_jobs(struct wm_merge *merge)
{
    const struct wm_origin_of_file *latest = merge->origins;
    for (size_t i = 0; i < merge->origin_count; i++)
        if (merge->origins[i].started > latest->started)
            latest = &merge->origins[i];
    struct wm_strings strays = {0}, signs = {0};
    for (size_t i = 0; i < merge->origin_count; i++) {
        const char *sign = difference(&merge->origins[i], latest);
        if (sign) {
            wm_strings_add(&strays, merge->origins[i].path);
            wm_strings_intern(&signs, sign);
        }
    }
    if (strays.count) {
        struct wm_problem finding = {0};
        char *names = wm_name_some(&strays, MOST_NAMED), *how = wm_strings_join(&signs, " and ");
        wm_fail(&finding, WM_BAD_USAGE,
                "the files are of more than one job, so the totals and the imbalance mix them; "
                "going by %s, %s is not of the same job as %s",
                how, latest->path, names);
        wm_offer_command(&finding, "warpmeter stat -o JOB.db ...", "names each job's files apart");
        wm_writer_add_finding(merge->writer, &finding);
        wm_problem_clear(&finding);
        free(names);
        free(how);
    }
    wm_strings_clear(&strays);
    wm_strings_clear(&signs);
    for (size_t i = 0; i < merge->origin_count; i++) {
        free(merge->origins[i].path);
        free(merge->origins[i].job);
        free(merge->origins[i].size);
        free(merge->origins[i].command);
    }
    free(merge->origins);
}
