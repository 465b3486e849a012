#include "agent/sites/sites.h"

#include <sys/param.h>

#include "agent/shared/orders.h"
#include "agent/sites/forwards.h"
#include "agent/sites/native.h"
#include "agent/sites/python.h"
#include "agent/sites/torch.h"
#include "agent/sites/tree.h"
#include "agent/sites/waits.h"
#include "base/clock.h"
#include "wire/cadence.h"

enum {
    /* A launch keeps its site if its record comes within this many later driver calls. */
    CALLS_REMEMBERED = 1 << 19,
    CALLS_IN_A_PAGE = 128,
    NODES_REMEMBERED = 1 << 20,
};

/* The correlation id is written last. */
struct noted_call {
    _Atomic uint32_t correlation;
    _Atomic uint32_t site;
    _Atomic uint32_t waited;
    _Atomic int64_t time;
};

static struct noted_call calls[CALLS_REMEMBERED];
/* By a graph node's id: a tag of it, and below that the site where it was captured. */
static _Atomic uint64_t nodes[NODES_REMEMBERED];

static atomic_bool is_open;
static atomic_bool is_paused;
static atomic_bool has_backward;
static _Atomic int64_t lead_in = WM_SHORTEST_WINDOW_NS;
static bool has_python;
static atomic_bool awaits_torch;
/* That of the call that this thread is in. */
static _Thread_local struct {
    uint32_t site;
    int64_t time;
} current;

void wm_sites_open(void)
{
    /* Its pages would fault in launch calls, each of which is given a slot far from the last. */
    for (size_t i = 0; i < CALLS_REMEMBERED; i += CALLS_IN_A_PAGE)
        atomic_store_explicit(&calls[i].site, 0, memory_order_relaxed);
    has_python = wm_python_open();
    if (has_python)
        wm_waits_watch();
    else
        wm_native_open();
    awaits_torch = has_python && wm_orders()->sites.level >= WM_SITES_OPS && !wm_torch_attach();
    /* Samples then see PyTorch being imported, also before the first launch. */
    if (awaits_torch && wm_python_site(0, 0))
        wm_waits_follow(wm_python_thread());
    is_open = true;
}

void wm_sites_abandon(void)
{
    is_open = false;
    wm_torch_abandon();
    wm_waits_stop();
}

static int64_t lead_in_for(uint64_t longest_wait)
{
    /* Steps vary, and a thread may wake late. */
    int64_t with_margin = (int64_t)(longest_wait + longest_wait / 2 + 2 * WM_MILLISECOND);
    return longest_wait ? MIN(with_margin, WM_SHORTEST_WINDOW_NS) : WM_SHORTEST_WINDOW_NS;
}

void wm_sites_pause(bool pauses)
{
    if (!is_open || atomic_exchange(&is_paused, pauses) == pauses)
        return;
    wm_torch_pause(pauses);
    wm_waits_pause(pauses);
    if (pauses)
        lead_in = lead_in_for(wm_forwards_take_longest_wait());
}

int64_t wm_sites_lead_in(void)
{
    return has_backward ? lead_in : 0;
}

static uint32_t site_of(const struct wm_host_call *call)
{
    if (!has_python)
        return wm_native_site((uintptr_t)call->function);
    bool is_backward;
    uintptr_t thread = wm_python_thread();
    uintptr_t work = call->waits ? 0 : (uintptr_t)call->function ?: (uintptr_t)call->name;
    uint32_t site = wm_torch_site(thread, work, &is_backward);
    if (is_backward && !has_backward)
        has_backward = true;
    if (site && !is_backward)
        wm_waits_follow(thread);
    /* A program may start CUDA before it imports PyTorch. */
    if (awaits_torch && wm_python_has_entered_torch() && wm_torch_attach())
        awaits_torch = false;
    return site;
}

static void note_launch(const struct wm_host_call *call)
{
    struct noted_call *noted = &calls[call->correlation % CALLS_REMEMBERED];
    __builtin_prefetch(noted, 1);
    uint32_t waited = wm_waits_launching(current.time);
    current.site = site_of(call);
    atomic_store_explicit(&noted->site, current.site, memory_order_relaxed);
    atomic_store_explicit(&noted->waited, waited, memory_order_relaxed);
    atomic_store_explicit(&noted->time, current.time, memory_order_relaxed);
    atomic_store_explicit(&noted->correlation, call->correlation, memory_order_release);
}

void wm_sites_call(const struct wm_host_call *call)
{
    if (!is_open || is_paused)
        return;
    if (!call->returns)
        current.time = wm_real_time();
    if (!call->waits && !call->returns) {
        note_launch(call);
    } else if (!call->waits) {
        current.site = 0;
        wm_waits_launched();
    } else if (!call->returns) {
        wm_waits_syncing();
        /* Before the wait, so that the GPU is not idle meanwhile. */
        current.site = wm_tree_named(site_of(call), WM_SITE_SYNC, call->name);
    } else {
        wm_waits_synced(current.site, current.time);
        current.site = 0;
    }
}

/* A graph's id is in the upper half, so its nodes lie side by side. */
static _Atomic uint64_t *slot_of(uint64_t node)
{
    return &nodes[(wm_mix(node >> 32, 0) + node) % NODES_REMEMBERED];
}

static uint64_t tag_of(uint64_t node)
{
    return wm_mix(node, 0) << 32;
}

static uint32_t site_of_node(uint64_t node)
{
    uint64_t entry = node ? *slot_of(node) : 0;
    return entry >> 32 << 32 == tag_of(node) ? (uint32_t)entry : 0;
}

void wm_sites_node_created(uint64_t node, uint64_t original)
{
    uint32_t site = original ? site_of_node(original) : current.site;
    if (site)
        *slot_of(node) = tag_of(node) | site;
}

void wm_sites_recall(struct wm_traced *traced)
{
    const struct noted_call *noted = &calls[traced->activity.correlation % CALLS_REMEMBERED];
    if (noted->correlation == traced->activity.correlation) {
        traced->site = noted->site;
        traced->waited = noted->waited;
        traced->called = noted->time;
    }
    uint32_t captured = site_of_node(traced->activity.node);
    if (captured)
        traced->site = captured;
}
