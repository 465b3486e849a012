/* Notes where in the program each launch call is made, and gives that back with its record.
 * Thread-safe. */
#ifndef WM_AGENT_SITES_SITES_H
#define WM_AGENT_SITES_SITES_H

#include "nvidia/hooks.h"
#include "wire/protocol.h"

/* Called once, if the orders ask for sites. */
void wm_sites_open(void);
/* While no calls are followed, nothing else need cost the program anything. */
void wm_sites_pause(bool pauses);
/* How long before a window the pause must end, for backward passes to get their lines from their
 * forward passes. At most a shortest window, and 0 until a backward pass has been seen. */
int64_t wm_sites_lead_in(void);
/* When the trace has ended, as it has in the child of a fork. */
void wm_sites_abandon(void);

/* The hooks of struct wm_hooks. */
void wm_sites_call(const struct wm_host_call *call);
void wm_sites_node_created(uint64_t node, uint64_t original);

/* Fills in the site, the wait and the time of the call. */
void wm_sites_recall(struct wm_traced *traced);

#endif
