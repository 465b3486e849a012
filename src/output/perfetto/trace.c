#include "output/perfetto/trace.h"

#include <stdlib.h>

#include "base/text.h"
#include "trace.pb-c.h"

enum pool {
    CATEGORIES,
    EVENT_NAMES,
    ANNOTATION_NAMES,
    ANNOTATION_TEXTS,
    POOL_COUNT,
};

enum {
    ONLY_SEQUENCE = 1
};

struct wm_trace {
    /* First, so that it leads back to the trace. */
    ProtobufCBuffer buffer;
    FILE *out;
    int64_t offset_ns;
    uint64_t track_count;
    /* The iid of each string that has been written. */
    json_t *pools[POOL_COUNT];
    Wm__Perfetto__Annotation **annotations;
    size_t annotation_count;
    /* Of the next slice, or 0. */
    uint64_t arrow;
    bool is_arrow_head;
};

static void append_bytes(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes)
{
    fwrite_unlocked(bytes, 1, length, ((struct wm_trace *)buffer)->out);
}

static void write_packet(struct wm_trace *trace, Wm__Perfetto__Packet *packet)
{
    Wm__Perfetto__Trace whole = WM__PERFETTO__TRACE__INIT;
    whole.packet = packet;
    packet->sequence = ONLY_SEQUENCE;
    wm__perfetto__trace__pack_to_buffer(&whole, &trace->buffer);
}

struct wm_trace *wm_trace_open(FILE *out, int64_t offset_ns)
{
    struct wm_trace *trace = wm_alloc(1, sizeof(*trace));
    *trace = (struct wm_trace){.buffer.append = append_bytes, .out = out, .offset_ns = offset_ns};
    for (size_t i = 0; i < POOL_COUNT; i++)
        trace->pools[i] = json_object();
    Wm__Perfetto__Packet packet = WM__PERFETTO__PACKET__INIT;
    packet.has_flag = true;
    packet.flag = WM__PERFETTO__PACKET__FLAG__STATE_CLEARED;
    write_packet(trace, &packet);
    return trace;
}

void wm_trace_close(struct wm_trace *trace)
{
    for (size_t i = 0; i < POOL_COUNT; i++)
        json_decref(trace->pools[i]);
    free(trace);
}

static uint64_t intern(struct wm_trace *trace, enum pool pool, const char *text)
{
    const json_t *known = json_object_get(trace->pools[pool], text);
    if (known)
        return (uint64_t)json_integer_value(known);
    Wm__Perfetto__Interned__Entry entry = WM__PERFETTO__INTERNED__ENTRY__INIT;
    entry.iid = json_object_size(trace->pools[pool]) + 1;
    entry.text = wm_printable(text);
    json_object_set_new_nocheck(trace->pools[pool], text, json_integer((json_int_t)entry.iid));

    Wm__Perfetto__Interned interned = WM__PERFETTO__INTERNED__INIT;
    Wm__Perfetto__Interned__Entry **fields[] = {[CATEGORIES] = &interned.category,
                                                [EVENT_NAMES] = &interned.event_name,
                                                [ANNOTATION_NAMES] = &interned.annotation_name,
                                                [ANNOTATION_TEXTS] = &interned.annotation_text};
    *fields[pool] = &entry;
    Wm__Perfetto__Packet packet = WM__PERFETTO__PACKET__INIT;
    packet.interned = &interned;
    write_packet(trace, &packet);
    free(entry.text);
    return entry.iid;
}

static uint64_t describe_track(struct wm_trace *trace, uint64_t parent, const char *name,
                               Wm__Perfetto__Track__Counter *counter)
{
    Wm__Perfetto__Track track = WM__PERFETTO__TRACK__INIT;
    track.uuid = ++trace->track_count;
    track.name = wm_printable(name);
    track.counter = counter;
    track.has_parent_uuid = track.has_sibling_order_rank = parent != 0;
    track.parent_uuid = parent;
    track.sibling_order_rank = (int32_t)track.uuid;
    track.has_child_ordering = !parent;
    track.child_ordering = WM__PERFETTO__TRACK__ORDERING__EXPLICIT;
    Wm__Perfetto__Packet packet = WM__PERFETTO__PACKET__INIT;
    packet.track = &track;
    write_packet(trace, &packet);
    free(track.name);
    return track.uuid;
}

uint64_t wm_trace_add_track(struct wm_trace *trace, uint64_t parent, const char *name)
{
    return describe_track(trace, parent, name, NULL);
}

uint64_t wm_trace_add_counter(struct wm_trace *trace, uint64_t parent, const char *name,
                              const char *unit)
{
    Wm__Perfetto__Track__Counter counter = WM__PERFETTO__TRACK__COUNTER__INIT;
    counter.unit_name = *unit ? wm_printable(unit) : NULL;
    uint64_t track = describe_track(trace, parent, name, &counter);
    free(counter.unit_name);
    return track;
}

static Wm__Perfetto__Annotation *add_annotation(struct wm_trace *trace, const char *name)
{
    Wm__Perfetto__Annotation *annotation = wm_alloc(1, sizeof(*annotation));
    wm__perfetto__annotation__init(annotation);
    annotation->name_iid = intern(trace, ANNOTATION_NAMES, name);
    return *WM_APPEND(trace->annotations, trace->annotation_count) = annotation;
}

void wm_trace_note_number(struct wm_trace *trace, const char *name, double number)
{
    Wm__Perfetto__Annotation *annotation = add_annotation(trace, name);
    annotation->has_number = true;
    annotation->number = number;
}

void wm_trace_note_text(struct wm_trace *trace, const char *name, const char *text)
{
    Wm__Perfetto__Annotation *annotation = add_annotation(trace, name);
    annotation->has_text_iid = true;
    annotation->text_iid = intern(trace, ANNOTATION_TEXTS, text);
}

void wm_trace_note_arrow(struct wm_trace *trace, uint64_t id, bool is_head)
{
    trace->arrow = id;
    trace->is_arrow_head = is_head;
}

static void write_event(struct wm_trace *trace, uint64_t track, int64_t time_ns,
                        Wm__Perfetto__Event *event)
{
    Wm__Perfetto__Packet packet = WM__PERFETTO__PACKET__INIT;
    packet.has_timestamp = true;
    packet.timestamp = (uint64_t)time_ns + (uint64_t)trace->offset_ns;
    packet.has_flag = event->has_name_iid;
    packet.flag = WM__PERFETTO__PACKET__FLAG__NEEDS_STATE;
    packet.event = event;
    event->track_uuid = track;
    write_packet(trace, &packet);
}

static void write_named(struct wm_trace *trace, uint64_t track, int64_t time_ns,
                        Wm__Perfetto__Event__Type type, const char *category, const char *name)
{
    Wm__Perfetto__Event event = WM__PERFETTO__EVENT__INIT;
    event.type = type;
    event.has_category_iid = event.has_name_iid = true;
    event.category_iid = intern(trace, CATEGORIES, category);
    event.name_iid = intern(trace, EVENT_NAMES, name);
    event.annotations = trace->annotations;
    event.n_annotations = trace->annotation_count;
    event.has_flow_id = trace->arrow && !trace->is_arrow_head;
    event.has_terminating_flow_id = trace->arrow && trace->is_arrow_head;
    event.flow_id = event.terminating_flow_id = trace->arrow;
    trace->arrow = 0;
    write_event(trace, track, time_ns, &event);
    while (trace->annotation_count)
        free(trace->annotations[--trace->annotation_count]);
    free(trace->annotations);
    trace->annotations = NULL;
}

void wm_trace_begin(struct wm_trace *trace, uint64_t track, int64_t time_ns, const char *category,
                    const char *name)
{
    write_named(trace, track, time_ns, WM__PERFETTO__EVENT__TYPE__BEGIN, category, name);
}

void wm_trace_finish(struct wm_trace *trace, uint64_t track, int64_t time_ns)
{
    Wm__Perfetto__Event event = WM__PERFETTO__EVENT__INIT;
    event.type = WM__PERFETTO__EVENT__TYPE__END;
    write_event(trace, track, time_ns, &event);
}

void wm_trace_slice(struct wm_trace *trace, uint64_t track, int64_t start_ns, int64_t end_ns,
                    const char *category, const char *name)
{
    if (end_ns <= start_ns) {
        write_named(trace, track, start_ns, WM__PERFETTO__EVENT__TYPE__INSTANT, category, name);
        return;
    }
    wm_trace_begin(trace, track, start_ns, category, name);
    wm_trace_finish(trace, track, end_ns);
}

void wm_trace_value(struct wm_trace *trace, uint64_t track, int64_t time_ns, double value)
{
    Wm__Perfetto__Event event = WM__PERFETTO__EVENT__INIT;
    event.type = WM__PERFETTO__EVENT__TYPE__COUNTER;
    event.has_counter_value = true;
    event.counter_value = value;
    write_event(trace, track, time_ns, &event);
}
