#include "library/graph_watch.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "nvidia/driver.h"
#include "nvidia/hooks.h"

enum {
    MOST_WATCHES = 64
};

struct wm_graph_watch {
    _Atomic(void *) context;
    atomic_bool launched;
};

/* The callback takes no lock, as unsubscribing may wait for it. */
static struct wm_graph_watch watches[MOST_WATCHES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t watch_count;

static void on_launch(const struct wm_launch_call *call)
{
    void *context = wm_stream_context(call->stream, call->context);
    /* The current one too, since a green context shares its counters with the primary one. */
    for (size_t i = 0; context && i < MOST_WATCHES; i++)
        if (watches[i].context == context || watches[i].context == call->context)
            watches[i].launched = true;
}

struct wm_graph_watch *wm_graph_watch_open(const struct wm_cupti *cupti, void *context,
                                           struct wm_fault *fault)
{
    static const struct wm_hooks hooks = {.graph_launch = on_launch};
    struct wm_graph_watch *watch = NULL;
    pthread_mutex_lock(&lock);
    if (wm_succeeded(fault, "watching one more context", watch_count < MOST_WATCHES ? 0 : ENOSPC) &&
        (watch_count || wm_hooks_install(cupti, &hooks, fault))) {
        for (watch = watches; watch->context;)
            watch++;
        watch->context = context;
        watch_count++;
    }
    pthread_mutex_unlock(&lock);
    return watch;
}

void wm_graph_watch_close(struct wm_graph_watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&lock);
    watch->context = NULL;
    if (--watch_count == 0)
        wm_hooks_remove();
    pthread_mutex_unlock(&lock);
}

bool wm_graph_watch_take(struct wm_graph_watch *watch)
{
    return watch && atomic_exchange(&watch->launched, false);
}
