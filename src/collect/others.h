/* Finds the processes on a GPU that are not the program's. */
#ifndef WM_COLLECT_OTHERS_H
#define WM_COLLECT_OTHERS_H

#include "base/strings.h"

/* Starts zeroed. */
struct wm_others {
    /* Of the first few that were seen. */
    struct wm_strings names;
    /* Under MPS they run within the program's own turns. */
    bool share_turns;
};

/* own_processes is how many processes the program has on it, or -1 where that is not known. It
 * matters in a container, where NVML's process numbers mean nothing. */
void wm_others_look(struct wm_others *others, const char *uuid, int own_processes);

#endif
