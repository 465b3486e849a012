#include "nvidia/graph_watch.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "nvidia/api/cupti_calls.h"
#include "nvidia/driver.h"
#include "nvidia/subscription.h"

#include <cupti.h>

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

static void on_launch(unsigned domain, unsigned id, const void *data)
{
    (void)id;
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API)
        return;
    const CUpti_CallbackData *call = data;
    CUstream stream = ((const cuGraphLaunch_params *)call->functionParams)->hStream;
    void *context = stream ? wm_stream_context(stream, call->context) : call->context;
    /* The current one too, since a green context shares its counters with the primary one. */
    for (size_t i = 0; context && i < MOST_WATCHES; i++)
        if (watches[i].context == context || watches[i].context == call->context)
            watches[i].launched = true;
}

static bool subscribe(const struct wm_cupti *cupti, struct wm_fault *fault)
{
    if (!wm_subscribe(cupti, on_launch, fault))
        return false;
    if (wm_subscription_add(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                            fault) &&
        wm_subscription_add(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz,
                            fault))
        return true;
    wm_unsubscribe();
    return false;
}

struct wm_graph_watch *wm_graph_watch_open(const struct wm_cupti *cupti, void *context,
                                           struct wm_fault *fault)
{
    struct wm_graph_watch *watch = NULL;
    pthread_mutex_lock(&lock);
    if (wm_succeeded(fault, "watching one more context", watch_count < MOST_WATCHES ? 0 : ENOSPC) &&
        (watch_count || subscribe(cupti, fault))) {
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
        wm_unsubscribe();
    pthread_mutex_unlock(&lock);
}

bool wm_graph_watch_take(struct wm_graph_watch *watch)
{
    return watch && atomic_exchange(&watch->launched, false);
}
