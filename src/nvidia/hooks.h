/* A process's one subscription to CUPTI, which reports the program's driver calls. Uses only libc.
 * Thread-safe. */
#ifndef WM_NVIDIA_HOOKS_H
#define WM_NVIDIA_HOOKS_H

#include <stddef.h>
#include <stdint.h>

#include "model/activity.h"
#include "nvidia/cupti.h"
#include "nvidia/graph/unrolled.h"

struct wm_launch_call {
    /* The current one, or NULL. The stream may be another's. */
    void *context;
    void *stream;
    /* A kernel has a function and a symbol, and a graph launch has a graph. */
    void *function;
    const char *symbol;
    void *graph;
    struct wm_shape shape;
    /* As the activity trace has it. */
    uint32_t correlation;
};

/* The start or the return of a call that puts work on a GPU, or that waits for it. */
struct wm_host_call {
    const char *name;
    /* The current one, or NULL. */
    void *context;
    /* The kernel's handle, or NULL. */
    void *function;
    /* That of a graph that is launched, or NULL. */
    void *graph;
    uint32_t correlation;
    bool waits;
    bool returns;
};

/* Each runs on the thread that made the call. Set one of the first three; with before_launch, set
 * all that follow it too. */
struct wm_hooks {
    /* After wm_hooks_follow_work. */
    void (*host_call)(const struct wm_host_call *call);
    /* Before and after the call. */
    void (*graph_launch)(const struct wm_launch_call *call);
    void (*before_launch)(const struct wm_launch_call *call);
    void (*after_launch)(bool launched);
    /* cuLaunchCooperativeKernelMultiDevice, which gets neither of those. */
    void (*launch_on_several_gpus)(void);
    /* The process has mapped a peer's memory, or offered its own to one or to a network card. */
    void (*memory_shared)(void);
    void (*capture_beginning)(void *context, void *stream);
    void (*capture_ended)(void *stream);
    /* Comes first, and the calls that it makes are hooked as the program's are. It gives the graph
     * to launch, and any but the call's own gets no further hooks. See undocumented/stand_in.h. */
    void *(*graph_beginning)(const struct wm_launch_call *call);
    void (*graph_changed)(const struct wm_graph_change *change);
    void (*graph_ending)(void *graph);
    void (*stream_ending)(void *stream);
    /* Around a call that may destroy a context. With host_call they may be set too, and then
     * so must be those of captures and streams, and the next one. */
    void (*teardown_beginning)(void);
    void (*teardown_ended)(void);

    /* The driver holds its own locks during these two, so they must not wait for a thread that may
     * be calling it. */
    void (*context_ending)(void *context);
    /* May be NULL, which spares CUPTI the work. */
    void (*module_loaded)(const void *cubin, size_t size);

    /* With host_call, and may be NULL. `original` is the node that it is a copy of, or 0. */
    void (*node_created)(uint64_t node, uint64_t original);
    /* Likewise. A stream's capture into a graph is about to begin, or has ended. */
    void (*capture_changed)(bool begins);
    /* Likewise. Around a call that makes, changes or destroys an executable graph. */
    void (*graph_changing)(bool begins);
};

/* Fails where another tool has subscribed. The hooks last until wm_hooks_remove, and a call that
 * has had its first hook may then go without its second. */
bool wm_hooks_install(const struct wm_cupti *cupti, const struct wm_hooks *wanted,
                      struct wm_fault *fault);
/* The same, through a subscription of the program's, whose callback must call wm_hooks_hear. The
 * program must have none of the callbacks enabled that the hooks need. */
bool wm_hooks_borrow(const struct wm_cupti *cupti, void *subscriber, const struct wm_hooks *wanted,
                     struct wm_fault *fault);
/* Gives whether warpmeter has ever enabled that callback in a borrowed subscription. */
bool wm_hooks_hear(unsigned domain, unsigned id, const void *data);
/* With no hooks installed, these three do nothing. Graphs are followed too. */
bool wm_hooks_follow_work(struct wm_fault *fault);
void wm_hooks_remove(void);
/* After a fatal error CUPTI shuts itself down, and no more callbacks or records come. The listener
 * may run on any thread, inside any call of CUPTI's or the driver's. NULL keeps the last one, for
 * hooks that were installed again. */
void wm_hooks_watch_shutdown(void (*listener)(const struct wm_fault *fault));

#endif
