/* Where each of PyTorch's backward nodes was made. Nodes are numbered by the thread that makes
 * them. Thread-safe. */
#ifndef WM_AGENT_SITES_FORWARDS_H
#define WM_AGENT_SITES_FORWARDS_H

#include <stdint.h>

struct wm_node_counters {
    uint64_t (*next_node)(void);
    uint64_t (*thread)(void);
};

void wm_forwards_open(const struct wm_node_counters *given);

/* An operator has ended, which made the nodes from `first` on that no inner operator made. */
void wm_forwards_note(uint64_t first, uint32_t (*site_of_frames)(void));
/* At each launch, for the nodes made since the last one: they are where they were when this habit
 * was last seen, or else at the launch's frames. */
void wm_forwards_foretell(uint64_t habit, uint32_t (*site_of_frames)(void));

/* As the node runs. 0 where it is not known. */
uint32_t wm_forwards_find(uint64_t thread, uint64_t node);
/* Under --overhead: the most nanoseconds between a node's making and its run since the last call,
 * or 0 where none was seen. */
uint64_t wm_forwards_take_longest_wait(void);

#endif
