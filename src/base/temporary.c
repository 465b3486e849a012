#include "base/temporary.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

/* A command has fewer. Any more are a library's, which handles no signal. */
static _Atomic(char *) noted[16];

static void replace(char *old, char *path)
{
    for (size_t i = 0; i < WM_COUNT_OF(noted); i++)
        if (atomic_compare_exchange_strong(&noted[i], &(char *){old}, path))
            return;
}

char *wm_temporary_note(char *path)
{
    replace(NULL, path);
    return path;
}

char *wm_temporary_folder(struct wm_problem *error)
{
    const char *parent = getenv("TMPDIR");
    char *folder = wm_format("%s/warpmeter.XXXXXX", parent && *parent ? parent : "/tmp");
    if (mkdtemp(folder))
        return wm_temporary_note(folder);
    wm_fail(error, WM_SYSTEM_ERROR, "cannot create a temporary folder (set TMPDIR): %s",
            strerror(errno));
    free(folder);
    return NULL;
}

void wm_temporary_remove(char *path)
{
    if (!path)
        return;
    remove(path);
    replace(path, NULL);
    free(path);
}

void wm_temporaries_end_by(int number)
{
    for (size_t i = 0; i < WM_COUNT_OF(noted); i++)
        if (noted[i])
            unlink(noted[i]);
    for (size_t i = 0; i < WM_COUNT_OF(noted); i++)
        if (noted[i])
            rmdir(noted[i]);
    signal(number, SIG_DFL);
    raise(number);
}

void wm_temporaries_follow_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = wm_temporaries_end_by};
    for (size_t i = 0; i < WM_COUNT_OF(endings); i++) {
        struct sigaction before;
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(endings[i], &action, NULL);
    }
    /* The write then fails, and is reported as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}
