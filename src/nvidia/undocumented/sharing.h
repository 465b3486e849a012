/* CUPTI serves one tool in a process, and the program's own comes first. Uses only libc. */
#ifndef WM_NVIDIA_UNDOCUMENTED_SHARING_H
#define WM_NVIDIA_UNDOCUMENTED_SHARING_H

#include "model/fault.h"

struct wm_cupti;

/* False where the program may have a trace. A subscriber shows when warpmeter is refused. */
bool wm_sharing_is_free(const struct wm_cupti *cupti, struct wm_fault *fault);
/* From now on, `give_way` runs before each call by which the program would take CUPTI over. */
void wm_sharing_watch(const struct wm_cupti *cupti, void (*give_way)(void));

#endif
