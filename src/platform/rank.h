/* A process's place in a job that mpirun, srun or torchrun has started. */
#ifndef WM_PLATFORM_RANK_H
#define WM_PLATFORM_RANK_H

#include "store/writer.h"

enum {
    WM_MAX_RANKS = 10000000
};

struct wm_rank {
    /* The launcher's variable that gave the rank, or "" where the process has no rank. */
    char variable[32];
    char rank[16];
    /* The job's ranks, or 0 where the launcher does not say. */
    unsigned long size;
    /* What the launcher calls the job, or "". */
    char job[96];
    char host[256];
};

struct wm_rank wm_own_rank(void);
/* From the environment that a process of this machine started with, which lasts only while it
 * runs. Where that tells nothing, it is warpmeter's own. */
struct wm_rank wm_rank_of_process(int pid);

/* Adds the context with its rank and host, and notes the size of the job. */
int64_t wm_add_ranked_context(struct wm_writer *writer, const struct wm_context *context,
                              const struct wm_rank *rank);
/* Notes warpmeter's own rank, so that a recording without launches is still a rank's. */
void wm_note_own_rank(struct wm_writer *writer);

#endif
