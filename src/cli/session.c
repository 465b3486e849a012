#include "cli/session.h"

#include <stdlib.h>
#include <time.h>

#include "base/secrets.h"
#include "base/text.h"
#include "collect/signals.h"
#include "platform/rank.h"

static void describe(struct wm_writer *writer, char *const *program)
{
    struct wm_strings words = {0};
    wm_mask_words(program, &words);
    char *command = wm_strings_join(&words, " ");
    char started[32];
    strftime(started, sizeof(started), "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    if (words.count)
        wm_writer_set_info(writer, "command", "%s", command);
    wm_writer_set_info(writer, "started", "%s", started);
    wm_note_own_rank(writer);
    wm_strings_clear(&words);
    free(command);
}

struct wm_writer *wm_begin_session(const char *path, const struct wm_request *request,
                                   char *const *program, struct wm_problem *error)
{
    struct wm_writer *writer =
        wm_signals_catch(error) ? wm_writer_create(path, request, error) : NULL;
    if (!writer)
        return NULL;
    const struct wm_strings *notes = wm_writer_notes(writer);
    for (size_t i = 0; i < notes->count; i++)
        wm_print_line(stderr, "warpmeter: %s", notes->items[i]);
    describe(writer, program);
    return writer;
}

static int summarize(const char *path, const struct wm_report_settings *summary)
{
    char *where = wm_format("Recorded in %s.", path), *printable = wm_printable(where);
    wm_signals_allow_end(printable);
    fputc('\n', stderr);
    struct wm_report_settings table = *summary;
    table.prometheus = NULL;
    int status = wm_print_report(stderr, path, &table);
    if (summary->prometheus)
        wm_print_report(stderr, path,
                        &(struct wm_report_settings){.prometheus = summary->prometheus});
    fprintf(stderr, "\n%s\n", printable);
    free(printable);
    free(where);
    return status;
}

int wm_end_session(struct wm_writer *writer, const struct wm_report_settings *summary,
                   struct wm_problem *error)
{
    /* No other run may take the name until the summary has been read from it. */
    struct wm_claim *claim = wm_writer_take_claim(writer);
    char *path = wm_strdup(wm_writer_path(writer));
    wm_writer_close(writer, error);
    int status = error->reason ? wm_exit_with(error) : summarize(path, summary);
    wm_claim_release(claim);
    free(path);
    return status;
}
