/* Names NVTX ranges by their paths, such as "step/forward", and chooses among them. */
#ifndef WM_MODEL_RANGE_PATH_H
#define WM_MODEL_RANGE_PATH_H

#include <regex.h>
#include <stdbool.h>

/* Either may be NULL. */
struct wm_selection {
    const regex_t *only;
    const regex_t *except;
};

struct wm_range_path {
    /* NULL outside every range. The owner frees it. */
    char *text;
    bool wanted;
    bool unwanted;
};

static inline struct wm_range_path wm_range_root(struct wm_selection selection)
{
    return (struct wm_range_path){.wanted = !selection.only};
}

/* A pattern is tried on the name and on the path. What holds for a range holds inside it. */
struct wm_range_path wm_range_inside(const struct wm_range_path *parent, const char *name,
                                     struct wm_selection selection);

static inline bool wm_range_is_selected(const struct wm_range_path *path)
{
    return path->wanted && !path->unwanted;
}

#endif
