#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/temporary.h"

static bool cannot_write(const struct wm_draft *draft, struct wm_problem *error)
{
    return wm_fail(error, WM_SYSTEM_ERROR, "cannot write %s: %s", draft->name, strerror(errno));
}

static void clear(struct wm_draft *draft)
{
    wm_temporary_remove(draft->temporary);
    free(draft->target);
    *draft = (struct wm_draft){0};
}

/* Not mkstemp, whose file would ignore the umask. */
static FILE *open_beside(struct wm_draft *draft)
{
    char *unique = wm_format("%x%08x", (unsigned)getpid(), (unsigned)wm_now());
    draft->target = wm_path_reached(draft->name);
    draft->temporary = wm_temporary_note(wm_path_hidden(draft->target, unique));
    free(unique);
    return fopen(draft->temporary, "wxe");
}

bool wm_draft_open(struct wm_draft *draft, const char *name, struct wm_problem *error)
{
    *draft = (struct wm_draft){.name = name};
    struct stat old;
    bool exists = stat(name, &old) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(draft, error);
    if (wm_is_open_as(name, STDOUT_FILENO))
        draft->stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    else if (exists && !S_ISREG(old.st_mode))
        draft->stream = fopen(name, "we");
    else if (!exists || access(name, W_OK) == 0)
        draft->stream = open_beside(draft);
    if (!draft->stream) {
        cannot_write(draft, error);
        clear(draft);
        return false;
    }
    if (exists && draft->temporary)
        fchmod(fileno(draft->stream), old.st_mode & ACCESSPERMS);
    return true;
}

bool wm_draft_close(struct wm_draft *draft, struct wm_problem *error)
{
    bool written = !ferror(draft->stream);
    written &= fclose(draft->stream) == 0;
    if (!error->reason &&
        (!written || (draft->temporary && rename(draft->temporary, draft->target) != 0)))
        cannot_write(draft, error);
    clear(draft);
    return !error->reason;
}
