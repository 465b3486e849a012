#include "agent/shared/kernels.h"

#include <pthread.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "agent/shared/channel.h"
#include "agent/shared/orders.h"
#include "nvidia/driver.h"
#include "nvidia/undocumented/cubin.h"

/* Kernels go by symbol, since the driver reuses a function's address once it is unloaded. */
struct entry {
    UT_hash_handle hh;
    struct wm_kernel_facts facts;
    bool announced;
    size_t nodes;
    char key[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *kernels;
static struct entry *graphs;
static uint32_t announced_count;
static uint32_t graph_count;

static struct entry *intern(struct entry **table, const void *key, size_t size)
{
    struct entry *entry;
    HASH_FIND(hh, *table, key, size, entry);
    if (entry || !(entry = calloc(1, sizeof(*entry) + size)))
        return entry;
    memcpy(entry->key, key, size);
    HASH_ADD(hh, *table, key, size, entry);
    if (entry->hh.tbl)
        return entry;
    free(entry);
    return NULL;
}

static void announce(struct entry *entry, const struct wm_launch_call *call)
{
    char name[64];
    if (call->graph) {
        entry->facts.traits = WM_TRAIT_GRAPH;
        snprintf(name, sizeof(name), "CUDA graph %u (%zu node%s)", ++graph_count, entry->nodes,
                 entry->nodes == 1 ? "" : "s");
    }
    entry->facts.traits |=
        wm_channel_ask(WM_MESSAGE_KERNEL, (struct wm_name_message){entry->facts.traits},
                       call->graph ? name : call->symbol);
    entry->facts.id = announced_count++;
    entry->announced = true;
}

struct wm_kernel_facts wm_kernel_of(const struct wm_launch_call *call)
{
    if (!call->graph && !call->symbol)
        return (struct wm_kernel_facts){0};
    pthread_mutex_lock(&lock);
    struct entry *entry = call->graph ? intern(&graphs, &call->graph, sizeof(call->graph))
                                      : intern(&kernels, call->symbol, strlen(call->symbol));
    if (entry && !entry->announced && !call->graph && (wm_orders()->replay || graphs)) {
        /* Its module tells whether it prints, through a hook that takes the lock. And loading it
         * inside a range would count as the kernel's time. */
        pthread_mutex_unlock(&lock);
        wm_function_load(call->function);
        pthread_mutex_lock(&lock);
    }
    if (entry && !entry->announced)
        announce(entry, call);
    struct wm_kernel_facts facts = entry ? entry->facts : (struct wm_kernel_facts){0};
    pthread_mutex_unlock(&lock);
    return facts;
}

uint32_t wm_kernel_named(const char *name, uint32_t traits)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = intern(&kernels, name, strlen(name));
    if (entry && !entry->announced) {
        wm_channel_send(WM_MESSAGE_KERNEL, WM_NO_CONTEXT, &(struct wm_name_message){traits},
                        sizeof(struct wm_name_message), name, strlen(name) + 1);
        entry->facts.id = announced_count++;
        entry->announced = true;
    }
    uint32_t id = entry ? entry->facts.id : UINT32_MAX;
    pthread_mutex_unlock(&lock);
    return id;
}

static void mark_printer(const char *symbol)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = intern(&kernels, symbol, strlen(symbol));
    if (entry)
        entry->facts.traits |= WM_TRAIT_PRINTS;
    pthread_mutex_unlock(&lock);
}

void wm_kernels_module_loaded(const void *cubin, size_t size)
{
    if (wm_channel_is_open())
        wm_cubin_find_printers(cubin, size, mark_printer);
}

void wm_kernels_graph_created(void *graph, size_t nodes)
{
    if (!wm_channel_is_open())
        return;
    pthread_mutex_lock(&lock);
    struct entry *entry = intern(&graphs, &graph, sizeof(graph));
    if (entry)
        entry->nodes = nodes;
    pthread_mutex_unlock(&lock);
}

void wm_kernels_graph_ending(void *graph)
{
    if (!wm_channel_is_open())
        return;
    pthread_mutex_lock(&lock);
    struct entry *entry;
    HASH_FIND(hh, graphs, &graph, sizeof(graph), entry);
    if (entry)
        HASH_DEL(graphs, entry);
    free(entry);
    pthread_mutex_unlock(&lock);
}
