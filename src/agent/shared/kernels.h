/* The kernels and graphs that this process has launched. Thread-safe. */
#ifndef WM_AGENT_SHARED_KERNELS_H
#define WM_AGENT_SHARED_KERNELS_H

#include "nvidia/hooks.h"
#include "wire/protocol.h"

struct wm_kernel_facts {
    uint32_t id;
    /* Without WM_TRAIT_SELECTED where memory ran out. */
    uint32_t traits;
};

/* Announces the kernel or graph to warpmeter when it is new. */
struct wm_kernel_facts wm_kernel_of(const struct wm_launch_call *call);

/* The same for a traced kernel or copy. Gives its number, or UINT32_MAX where memory ran out. */
uint32_t wm_kernel_named(const char *name, uint32_t traits);

void wm_kernels_module_loaded(const void *cubin, size_t size);
void wm_kernels_graph_created(void *graph, size_t nodes);
void wm_kernels_graph_ending(void *graph);

#endif
