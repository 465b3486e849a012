#include "model/range_path.h"

#include "base/alloc.h"

/* Bounds the paths of ranges that are pushed and never popped. */
enum {
    LONGEST_PATH = 1024
};

static bool matches(const regex_t *pattern, const char *path, const char *name)
{
    return pattern &&
           (regexec(pattern, name, 0, NULL, 0) == 0 || regexec(pattern, path, 0, NULL, 0) == 0);
}

struct wm_range_path wm_range_inside(const struct wm_range_path *parent, const char *name,
                                     struct wm_selection selection)
{
    char *text =
        parent->text ? wm_format("%.*s/%s", LONGEST_PATH, parent->text, name) : wm_strdup(name);
    return (struct wm_range_path){text, parent->wanted || matches(selection.only, text, name),
                                  parent->unwanted || matches(selection.except, text, name)};
}
