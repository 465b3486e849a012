/* A window cuts through steps, so it has some kernels once more than others. Where its launches
 * repeat, only its whole steps are to stand for a hole. */
#ifndef WM_COLLECT_WHOLE_STEPS_H
#define WM_COLLECT_WHOLE_STEPS_H

#include "model/recording.h"

/* A window's launches, in any order. Start with zeros. */
struct wm_step_search {
    struct wm_listed_launch *launches;
    size_t count;
    bool has_new;
    /* It takes no more launches, and finds nothing. */
    bool is_over;
};

struct wm_whole_steps {
    /* The call of the first launch after them, or 0 where nothing is to be cut off. */
    int64_t cut_ns;
    /* From the start of the first launch to the start of that one. */
    int64_t span_ns;
    /* Of the window's launches. */
    double share;
};

void wm_step_search_add(struct wm_step_search *search, const struct wm_launch *launch);
/* A step's length shows only in a window that holds two. `known_length` keeps it for the others,
 * and starts as 0. */
struct wm_whole_steps wm_step_search_find(struct wm_step_search *search, size_t *known_length);
void wm_step_search_end(struct wm_step_search *search);

#endif
