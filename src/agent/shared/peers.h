/* Whether this process works with others on its GPUs' memory. Replay restores memory, which would
 * undo what a peer wrote meanwhile. Thread-safe. */
#ifndef WM_AGENT_SHARED_PEERS_H
#define WM_AGENT_SHARED_PEERS_H

#include <stdbool.h>

void wm_peers_note(void);
/* A range in a communication library's domain shows that it is in use, and not just loaded. */
void wm_peers_note_domain(const char *domain);
/* It tells warpmeter the first time that it is true. */
bool wm_peers_exist(void);

#endif
