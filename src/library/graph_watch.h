/* Tells whether a context has launched a CUDA graph. While any watch is open, the library has the
 * process's one subscription to CUPTI. */
#ifndef WM_LIBRARY_GRAPH_WATCH_H
#define WM_LIBRARY_GRAPH_WATCH_H

#include "nvidia/cupti.h"

struct wm_graph_watch;

/* NULL where another tool has subscribed. */
struct wm_graph_watch *wm_graph_watch_open(const struct wm_cupti *cupti, void *context,
                                           struct wm_fault *fault);
void wm_graph_watch_close(struct wm_graph_watch *watch);
/* Whether one was launched since the last call. The watch may be NULL. */
bool wm_graph_watch_take(struct wm_graph_watch *watch);

#endif
