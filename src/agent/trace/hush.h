/* Mutes CUPTI between windows, at a moment when no thread is inside a launch. Thread-safe. */
#ifndef WM_AGENT_TRACE_HUSH_H
#define WM_AGENT_TRACE_HUSH_H

#include <stdbool.h>

/* Once a call that puts work on a GPU has entered the gate, and once it has left. `graph` is the
 * one that it launches, or NULL. */
void wm_hush_note_entry(const void *graph, bool is_traced);
void wm_hush_note_return(void);
/* Likewise, of a call that makes, changes or destroys an executable graph. */
void wm_hush_note_graph_change(void);

/* The trace is off. */
void wm_hush_ask(void);
bool wm_hush_has_fallen(void);
/* Before anything of CUPTI's is turned on, or another tool gets it. Gives whether it had fallen. */
bool wm_hush_end(void);

#endif
