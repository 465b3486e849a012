/* The running programs that are known to take a GPU's counters, by data/profilers.tsv. The driver
 * does not tell who holds them, so these are suspects. */
#ifndef WM_NVIDIA_PROFILERS_H
#define WM_NVIDIA_PROFILERS_H

#include <stdbool.h>
#include <stddef.h>

struct wm_profiler {
    int pid;
    char name[32];
    /* What makes it let go. {pid} stands for its number. */
    char command[64];
    char note[96];
    /* Nothing shows that it is on this process's GPU, and the machine may have others. */
    bool may_be_elsewhere;
};

/* This process is left out, and those that see none of its GPUs. The caller frees the array. */
struct wm_profiler *wm_find_profilers(size_t *count);

#endif
