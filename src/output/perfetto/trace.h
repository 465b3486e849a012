/* Writes the packets of a Perfetto trace. */
#ifndef WM_OUTPUT_PERFETTO_TRACE_H
#define WM_OUTPUT_PERFETTO_TRACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct wm_trace;

/* Perfetto has no negative times, so offset_ns is added to each. */
struct wm_trace *wm_trace_open(FILE *out, int64_t offset_ns);
void wm_trace_close(struct wm_trace *trace);

/* Each gives a new track. A parent of 0 is none. Tracks are shown in the order of their making. */
uint64_t wm_trace_add_track(struct wm_trace *trace, uint64_t parent, const char *name);
uint64_t wm_trace_add_counter(struct wm_trace *trace, uint64_t parent, const char *name,
                              const char *unit);

/* Each adds an argument to the next slice. */
void wm_trace_note_number(struct wm_trace *trace, const char *name, double number);
void wm_trace_note_text(struct wm_trace *trace, const char *name, const char *text);
/* Makes the next slice one end of an arrow. */
void wm_trace_note_arrow(struct wm_trace *trace, uint64_t id, bool is_head);

/* Events of one track that have the same time must come in their order. */
void wm_trace_begin(struct wm_trace *trace, uint64_t track, int64_t time_ns, const char *category,
                    const char *name);
void wm_trace_finish(struct wm_trace *trace, uint64_t track, int64_t time_ns);
/* One of no length is an instant. */
void wm_trace_slice(struct wm_trace *trace, uint64_t track, int64_t start_ns, int64_t end_ns,
                    const char *category, const char *name);
void wm_trace_value(struct wm_trace *trace, uint64_t track, int64_t time_ns, double value);

#endif
