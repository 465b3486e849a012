/* What is kept of a trace of PyTorch's profiler while it streams by. Its events come in no order.
 */
#ifndef WM_IMPORT_KINETO_TRACE_H
#define WM_IMPORT_KINETO_TRACE_H

#include "base/index.h"
#include "import/builder/builder.h"
#include "import/kineto/stream.h"
#include "import/text/messages.h"

/* A kernel, copy or fill. */
struct wm_kineto_work {
    int64_t start_ns;
    int64_t end_ns;
    int64_t correlation;
    /* Its call's index plus 1, once the calls are sorted, or 0. */
    uint32_t call;
    uint32_t kernel;
    uint32_t stream;
    int device;
    struct wm_shape shape;
};

/* A call of CUDA's runtime or driver. */
struct wm_kineto_call {
    int64_t time_ns;
    int64_t correlation;
    int pid;
    int thread;
};

struct wm_kineto_annotation {
    int64_t start_ns;
    int64_t end_ns;
    /* One of the trace's texts. */
    const char *name;
    int pid;
    int thread;
};

/* A kernel that Kineto's range profiler counted. Its times are made up. */
struct wm_kineto_counted {
    const char *name;
    int device;
    struct wm_strings counters;
    double *values;
};

struct wm_kineto_device {
    int id;
    char *name;
    int major, minor;
    int warp_size;
    int sm_count;
    int threads_per_sm;
};

/* It starts zeroed, but for its builder. */
struct wm_kineto_trace {
    struct wm_builder *builder;
    struct wm_kineto_work *work;
    size_t work_count;
    struct wm_kineto_call *calls;
    size_t call_count;
    struct wm_kineto_annotation *annotations;
    size_t annotation_count;
    struct wm_kineto_counted *counted;
    size_t counted_count;
    struct wm_kineto_device *devices;
    size_t device_count;

    uint64_t kernels;
    uint64_t launch_calls;
    uint64_t operators;
    /* GPU work with no possible times. */
    uint64_t untimed;
    /* The thread that runs the steps, or 0. */
    int stepping_thread;
    /* What is added to the events' times to give the time since 1970. */
    int64_t base_ns;
    char *host;
    struct wm_messages messages;

    struct wm_strings texts;
    /* Gives an index plus 1. */
    struct wm_index *by_text;
};

struct wm_kineto_progress wm_kineto_read(struct wm_kineto_trace *trace, FILE *file);
void wm_kineto_clear(struct wm_kineto_trace *trace);

#endif
