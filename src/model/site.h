/* Places in a program. Sites form a tree: each is a frame, and its parent is its caller. */
#ifndef WM_MODEL_SITE_H
#define WM_MODEL_SITE_H

#include <stdint.h>

enum wm_site_kind {
    /* A function, at a line. */
    WM_SITE_PYTHON,
    /* A function of C or C++, in its executable or library. */
    WM_SITE_NATIVE,
    /* The class of a torch.nn.Module. */
    WM_SITE_MODULE,
    WM_SITE_OP,
    /* A node of the backward pass. Its parent is the forward line that made it. */
    WM_SITE_BACKWARD,
    /* A call that waits for the GPU. */
    WM_SITE_SYNC,
    /* No frame: it stands for its parent, reached after a wait of the host's at `waited`. */
    WM_SITE_AFTER_WAIT,
    WM_SITE_KIND_COUNT,
};

/* Ids count from 1, and those that a site holds are lower than its own. */
struct wm_site {
    int64_t parent;
    enum wm_site_kind kind;
    /* 0 and NULL where unknown. */
    uint32_t line;
    char *file;
    char *name;
    int64_t waited;
};

static inline const char *wm_site_kind_name(enum wm_site_kind kind)
{
    static const char *const names[] = {
        [WM_SITE_PYTHON] = "python",        [WM_SITE_NATIVE] = "native",
        [WM_SITE_MODULE] = "module",        [WM_SITE_OP] = "op",
        [WM_SITE_BACKWARD] = "backward",    [WM_SITE_SYNC] = "sync",
        [WM_SITE_AFTER_WAIT] = "after_wait"};
    return names[kind];
}

#endif
