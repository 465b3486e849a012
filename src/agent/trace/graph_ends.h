/* A graph that has been traced goes on writing its nodes' ends after the trace is turned off, into
 * the records of its last traced launch. This mends those records. Thread-safe. */
#ifndef WM_AGENT_TRACE_GRAPH_ENDS_H
#define WM_AGENT_TRACE_GRAPH_ENDS_H

#include <stdbool.h>

#include "model/activity.h"

/* At the start and the return of each launch call of a graph, until the trace is off. */
void wm_graph_ends_note_launch(const void *graph, uint32_t correlation);
void wm_graph_ends_note_return(const void *graph, uint32_t correlation);
/* The trace is about to be turned off, or on. */
void wm_graph_ends_note_closing(void);
void wm_graph_ends_note_opening(void);
/* For each record. False for one whose end cannot be known. */
bool wm_graph_ends_mend(struct wm_activity *activity);

#endif
