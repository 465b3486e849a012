/* Finds the site of each launch call, from the frames that were open on its thread. */
#ifndef WM_IMPORT_KINETO_STACKS_H
#define WM_IMPORT_KINETO_STACKS_H

#include "import/kineto/trace.h"

struct wm_kineto_stacks;

/* It sorts the trace's frames. */
struct wm_kineto_stacks *wm_kineto_stacks_open(struct wm_kineto_trace *trace);
/* 0 outside every frame. The times of the calls must not go back. */
int64_t wm_kineto_site_of(struct wm_kineto_stacks *stacks, const struct wm_kineto_call *call);
void wm_kineto_stacks_close(struct wm_kineto_stacks *stacks);

#endif
