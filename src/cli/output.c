#include "cli/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "import/import.h"
#include "store/shelf.h"

struct naming {
    FILE *out;
    struct wm_rank own;
    /* No other rank of the job can have the name. */
    bool is_unique;
};

/* at points to "%q{". Gives the text after the closing brace, or NULL. */
static const char *put_variable(struct naming *naming, const char *at, struct wm_problem *error)
{
    const char *start = at + strlen("%q{");
    const char *end = strchr(start, '}');
    if (!end) {
        wm_fail(error, WM_BAD_USAGE, "--output lacks the } of %s", at);
        return NULL;
    }
    char *name = wm_strndup(start, (size_t)(end - start));
    const char *value = getenv(name);
    if (value && *value)
        fputs(value, naming->out);
    else
        wm_fail(error, WM_BAD_USAGE, "--output uses the variable %s, which is not set", name);
    naming->is_unique |= strcmp(name, naming->own.variable) == 0;
    free(name);
    return error->reason ? NULL : end + 1;
}

/* False where the letter stands for nothing, and the % is part of the name. */
static bool put_placeholder(struct naming *naming, char letter)
{
    switch (letter) {
    case 'r':
        fputs(*naming->own.rank ? naming->own.rank : "0", naming->out);
        naming->is_unique = true;
        return true;
    case 'h':
        fputs(naming->own.host, naming->out);
        return true;
    case 'p':
        fprintf(naming->out, "%d", (int)getpid());
        return true;
    case '%':
        fputc('%', naming->out);
        return true;
    default:
        return false;
    }
}

static char *with_rank(const char *path, const struct wm_rank *own)
{
    char *part = wm_format("rank%s.%s", own->rank, own->host);
    char *ranked = wm_path_with_part(path, part);
    free(part);
    return ranked;
}

static char *fill_in(const char *pattern, struct wm_problem *error)
{
    char *path;
    size_t length;
    struct naming naming = {.out = wm_open_text(&path, &length), .own = wm_own_rank()};
    const char *at = pattern;
    while (at && *at) {
        if (wm_starts_with(at, "%q{"))
            at = put_variable(&naming, at, error);
        else if (*at == '%' && put_placeholder(&naming, at[1]))
            at += 2;
        else
            fputc(*at++, naming.out);
    }
    fclose(naming.out);
    if (at && (naming.is_unique || !*naming.own.variable))
        return path;
    char *ranked = at ? with_rank(path, &naming.own) : NULL;
    free(path);
    return ranked;
}

char *wm_output_path(const char *pattern, struct wm_problem *error)
{
    char *path = fill_in(pattern, error);
    if (path && wm_output_may_record_to(path, error))
        return path;
    free(path);
    return NULL;
}

static bool refuse(const char *path, const char *what, struct wm_problem *error)
{
    return wm_fail(error, WM_BAD_USAGE, "writing %s would destroy %s; name another file", path,
                   what);
}

bool wm_output_may_record_to(const char *path, struct wm_problem *error)
{
    if (wm_is_recording_log(path))
        return refuse(path, "a recording's log", error);
    return wm_is_recording(path) || !wm_import_is_profile(path) ||
           refuse(path, "a profile or other data", error);
}

bool wm_output_may_replace(const char *path, struct wm_problem *error)
{
    if (strcmp(path, "-") == 0)
        return true;
    return wm_is_recording(path) ? refuse(path, "a recording", error)
                                 : wm_output_may_record_to(path, error);
}

bool wm_output_is_apart(const char *output, const char *recording, struct wm_problem *error)
{
    return !output || !recording || strcmp(output, "-") == 0 || !wm_shelf_uses(recording, output) ||
           refuse(output, "the recording that --output saves", error);
}
