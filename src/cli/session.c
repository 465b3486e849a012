#include "cli/session.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "base/text.h"
#include "platform/rank.h"

void wm_describe_session(struct wm_writer *writer, char *const *program)
{
    struct wm_strings words = {.items = (char **)program};
    while (words.items[words.count])
        words.count++;
    char *command = wm_strings_join(&words, " ");
    char started[32];
    strftime(started, sizeof(started), "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    if (words.count)
        wm_writer_set_info(writer, "command", "%s", command);
    wm_writer_set_info(writer, "started", "%s", started);
    wm_note_own_rank(writer);
    free(command);
}

int wm_end_session(struct wm_writer *writer, const char *path, bool strict,
                   struct wm_problem *error)
{
    /* Whoever reads our summary may have gone, and the program's status must still pass through. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    wm_writer_close(writer, error);
    if (error->reason)
        return wm_exit_with(error);

    fputc('\n', stderr);
    int status = wm_print_report(stderr, path, &(struct wm_report_settings){.strict = strict});
    fputc('\n', stderr);
    wm_print_line(stderr, "Recorded in %s.", path);
    return status;
}
