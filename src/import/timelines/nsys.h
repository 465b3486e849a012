/* The parts of the reader of nsys's SQLite exports. */
#ifndef WM_IMPORT_TIMELINES_NSYS_H
#define WM_IMPORT_TIMELINES_NSYS_H

#include "base/index.h"
#include "import/timelines/foreign_db.h"

struct wm_nsys_gpu {
    int id;
    /* Its number in CUDA, or -1. */
    int cuda_id;
    /* Each may be NULL. */
    char *name;
    char *capability;
    /* Each is 0 where it is not known. */
    double peak_bandwidth;
    double clock_hz;
    int sm_count;
    int threads_per_sm;
};

struct wm_nsys {
    struct wm_foreign_db file;
    struct wm_builder *builder;
    struct wm_nsys_gpu *gpus;
    size_t gpu_count;
    /* The GPU's id plus 1, by process and CUDA device. */
    struct wm_index *gpu_ids;
    /* The info keys are set. */
    bool described;
    /* Of StringIds, or NULL. */
    sqlite3_stmt *find_string;
    uint64_t launches;
    /* Those of them that are no copies. */
    uint64_t kernels;
    uint64_t samples;
    size_t timelines;
};

/* A global id is a machine, a process and a thread, in 16, 24 and 24 bits. */
static inline int wm_nsys_pid(int64_t global_id)
{
    return (int)((uint64_t)global_id >> 24 & 0xFFFFFF);
}

static inline int wm_nsys_thread(int64_t global_id)
{
    return (int)(global_id & 0xFFFFFF);
}

/* NULL where the file lacks it. It lasts until the next call. */
const char *wm_nsys_string(struct wm_nsys *nsys, int64_t id);

void wm_nsys_read_gpus(struct wm_nsys *nsys);
void wm_nsys_free_gpus(struct wm_nsys *nsys);
/* A GPU that the file has data of, or NULL where it is not listed. The first sets the info keys. */
const struct wm_nsys_gpu *wm_nsys_use_gpu(struct wm_nsys *nsys, int id);
/* For a process and its CUDA device. */
int64_t wm_nsys_context(struct wm_nsys *nsys, int pid, int device);

/* Kernels, graphs and copies, with the NVTX ranges. */
void wm_nsys_read_launches(struct wm_nsys *nsys);
void wm_nsys_read_samples(struct wm_nsys *nsys);
/* Call it once the GPU and the launches are known. */
void wm_nsys_read_diagnostics(struct wm_nsys *nsys);

#endif
