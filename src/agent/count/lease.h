/* A GPU's counters serve one context at a time. The contexts of one run pass them around through
 * two file locks, which the kernel frees if a process dies. */
#ifndef WM_AGENT_COUNT_LEASE_H
#define WM_AGENT_COUNT_LEASE_H

#include <stdbool.h>
#include <stdint.h>

struct wm_lease {
    int held_file;
    int wanted_file;
    bool held;
    uint64_t since;
    uint64_t patience;
};

void wm_lease_open(struct wm_lease *lease, const char *gpu_uuid);
void wm_lease_close(struct wm_lease *lease);

/* Waits for the holder, until the context has used up its patience. On failure the request stands
 * until wm_lease_release. */
bool wm_lease_acquire(struct wm_lease *lease);
void wm_lease_release(struct wm_lease *lease);
/* Frees the locks for good, from any thread. */
void wm_lease_break(const struct wm_lease *lease);
/* Whether another context is waiting, and this one is idle or has had its share. */
bool wm_lease_should_yield(struct wm_lease *lease, bool idle);

#endif
