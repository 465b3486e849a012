/* An output that is written beside its target and then renamed, so that the target is always
 * whole. A link is followed, and a device or pipe is written directly. */
#ifndef WM_BASE_DRAFT_H
#define WM_BASE_DRAFT_H

#include "base/problem.h"

struct wm_draft {
    FILE *stream;
    const char *name;
    /* Both NULL where the stream is the target itself. */
    char *target;
    char *temporary;
};

/* The name must last until the close, which is needed only after success. */
bool wm_draft_open(struct wm_draft *draft, const char *name, struct wm_problem *error);
/* Puts it in place, unless a write failed or *error is set already. */
bool wm_draft_close(struct wm_draft *draft, struct wm_problem *error);

#endif
