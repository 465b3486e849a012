/* What is kept of a trace of PyTorch's profiler while it streams by. Its events come in no order.
 */
#ifndef WM_IMPORT_KINETO_TRACE_H
#define WM_IMPORT_KINETO_TRACE_H

#include "base/index.h"
#include "import/builder/builder.h"
#include "import/kineto/stream.h"
#include "import/text/messages.h"

enum {
    WM_KINETO_THREAD_BITS = 12,
    WM_KINETO_MOST_THREADS = 1 << WM_KINETO_THREAD_BITS,
    /* A backward pass follows its forward pass within far fewer nodes. */
    WM_KINETO_SEQUENCE_BITS = 20,
};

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

/* An operator, a Python call or a wait for the GPU. Most of a trace is these, so it is small. */
struct wm_kineto_frame {
    int64_t start_ns;
    int64_t end_ns;
    /* Indices of the trace's. */
    uint32_t place;
    unsigned thread : WM_KINETO_THREAD_BITS;
    unsigned sequence : WM_KINETO_SEQUENCE_BITS;
};

struct wm_kineto_thread {
    int pid;
    int id;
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
    struct wm_kineto_frame *frames;
    size_t frame_count;
    /* Sites with no parents yet. */
    struct wm_site *places;
    size_t place_count;
    /* By an event's name. Gives an index plus 1. */
    struct wm_index *places_by_name;
    struct wm_kineto_thread *threads;
    size_t thread_count;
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

/* The backward pass runs on threads of its own, while this one waits in its annotation. */
static inline int wm_kineto_main_thread(const struct wm_kineto_trace *trace, int pid)
{
    return trace->stepping_thread ? trace->stepping_thread : pid;
}

struct wm_kineto_progress wm_kineto_read(struct wm_kineto_trace *trace, FILE *file);
/* Its index, or -1 for one with no frames. */
ptrdiff_t wm_kineto_find_thread(const struct wm_kineto_trace *trace, int pid, int id);
void wm_kineto_clear(struct wm_kineto_trace *trace);

#endif
