#include "agent/trace/trace.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/pc/pc.h"
#include "agent/shared/channel.h"
#include "agent/shared/gate.h"
#include "agent/shared/orders.h"
#include "agent/shared/ranges.h"
#include "agent/sites/sites.h"
#include "agent/trace/calls.h"
#include "agent/trace/graph_ends.h"
#include "agent/trace/hush.h"
#include "agent/trace/records.h"
#include "base/clock.h"
#include "base/thread.h"
#include "nvidia/activity.h"
#include "nvidia/driver.h"
#include "nvidia/sharing.h"
#include "nvidia/undocumented/muting.h"

#define FLUSH_PERIOD WM_SHORTEST_WINDOW_NS
/* For a capture whose end was not seen. */
#define LONGEST_CAPTURE (10 * WM_SECOND)
/* A callback may hold a lock of the driver's that the holder of `control` needs. */
#define PATIENCE_OF_CAPTURE (20 * (int64_t)WM_MILLISECOND)
#define PATIENCE_OF_PROFILER (2 * (int64_t)WM_SECOND)
#define PATIENCE_WITH_CALLS (20 * WM_MILLISECOND)
/* Calls that began unheard, and that the gate knows nothing of, are mostly over by then. */
#define UNHEARD_CALLS_END WM_MILLISECOND
enum {
    MOST_DEVICES = 64,
    CALLS_FOR_A_HUSH = 100,
};

/* Held around starting, stopping and flushing. Callbacks never wait long for it. */
static pthread_mutex_t control = PTHREAD_MUTEX_INITIALIZER;
static const struct wm_cupti *cupti;
static struct wm_activity_features features;
static bool running;
/* Records may be waiting, also where it has been stopped since. */
static bool started_before;
static _Atomic enum wm_trace_state state;
/* Of CUPTI. It lags behind the state while one long call is all that the program does. */
static atomic_bool traces_work;
static int64_t window_ends;
static uint64_t switching_ns;
static atomic_bool can_follow_calls;
static atomic_bool follows_calls;
static atomic_bool wants_ranges;
static atomic_bool has_told_of_gpu;
static _Atomic uint64_t capture_ends_by;
static atomic_bool must_give_way;
/* Not after another profiler. */
static atomic_bool can_hush;
/* Since the state last changed. */
static atomic_uint calls_heard;
/* In the last hole, some thread was always inside a launch. */
static bool hush_failed;
static atomic_bool over;

static void report(const struct wm_fault *fault)
{
    wm_channel_send(WM_MESSAGE_FAULT, WM_NO_CONTEXT, fault, sizeof(*fault), NULL, 0);
}

static void tell_of_gpu(void *context)
{
    static _Thread_local void *last_context;
    static atomic_bool told[MOST_DEVICES];
    struct wm_gpu gpu;
    struct wm_fault ignored;
    if (context == last_context || !wm_channel_is_open() ||
        !wm_gpu_of_current_context(&gpu, &ignored))
        return;
    last_context = context;
    if (gpu.ordinal < MOST_DEVICES && !told[gpu.ordinal]) {
        wm_channel_ask(WM_MESSAGE_GPU_IN_USE, (struct wm_name_message){0}, gpu.uuid);
        has_told_of_gpu = told[gpu.ordinal] = true;
    }
}

static bool notes_calls(void)
{
    return wants_ranges || wm_orders()->sites.level || wm_orders()->has_windows;
}

static void note_entry(const struct wm_host_call *call)
{
    wm_gate_enter();
    if (!wm_orders()->has_windows)
        return;
    wm_hush_note_entry(call->graph, traces_work);
    if (call->graph && traces_work)
        wm_graph_ends_note_launch(call->graph, call->correlation);
    atomic_fetch_add_explicit(&calls_heard, 1, memory_order_relaxed);
}

static void note_graph_change(bool begins)
{
    if (begins) {
        wm_gate_enter();
        wm_hush_note_graph_change();
    } else {
        wm_gate_leave();
    }
}

static void note_call(const struct wm_host_call *call)
{
    bool puts_work = !call->waits && !call->returns;
    if (puts_work && wm_orders()->tells_of_gpus && follows_calls)
        tell_of_gpu(call->context);
    wm_pc_note_call(call);
    if (puts_work)
        note_entry(call);
    wm_sites_call(call);
    if (puts_work && follows_calls && notes_calls())
        wm_calls_note(call->correlation,
                      (struct wm_call_note){wants_ranges ? wm_range_of_thread().id : 0,
                                            wm_orders()->has_windows ? wm_real_time() : 0});
    if (!call->waits && call->returns) {
        wm_gate_leave();
        wm_hush_note_return();
    }
}

static void recall_call(struct wm_traced *traced)
{
    struct wm_call_note note;
    if (!notes_calls() || !wm_calls_recall(traced->activity.correlation, &note))
        return;
    traced->range = note.range;
    traced->called = note.time;
    wm_sites_recall(traced);
}

static void take_record(const struct wm_activity *activity, const char *name)
{
    /* What is still running when the trace gives way belongs to the gap. */
    if (!wm_channel_is_open() || (state == WM_TRACE_GAVE_WAY && name && !activity->end))
        return;
    struct wm_traced traced = {.activity = *activity};
    if (wm_orders()->has_windows && !wm_graph_ends_mend(&traced.activity))
        return;
    if (features.everything && name)
        recall_call(&traced);
    wm_records_add(&traced, name, &features);
}

static const struct wm_activity_sink sink = {take_record, wm_records_end_buffer};

static void stop(void)
{
    if (running)
        wm_activity_stop(cupti);
    traces_work = running = false;
}

/* Another profiler must not wait for long, even if that leaves a launch under way. */
static void stop_in_haste(void)
{
    bool is_closed = running && wm_gate_close(PATIENCE_WITH_CALLS);
    stop();
    if (is_closed)
        wm_gate_open();
}

static void enter(enum wm_trace_state next, int64_t now)
{
    struct wm_window_message message = {now,
                                        MAX(window_ends - now, FLUSH_PERIOD / 2),
                                        next,
                                        (uint32_t)MIN(switching_ns, WM_SECOND),
                                        can_hush && !hush_failed ? 0 : calls_heard,
                                        (uint32_t)wm_sites_lead_in()};
    state = next;
    calls_heard = 0;
    switching_ns = next == WM_TRACE_ON ? switching_ns : 0;
    wm_channel_post(WM_MESSAGE_WINDOW, &message, sizeof(message), NULL, 0);
}

static void follow_calls(bool on)
{
    static atomic_bool is_prepared;
    on = on && (notes_calls() || wm_orders()->tells_of_gpus);
    if (!can_follow_calls || atomic_exchange(&follows_calls, on) == on)
        return;
    if (notes_calls() && !atomic_exchange(&is_prepared, true))
        wm_calls_prepare();
    struct wm_fault fault;
    if (on && !wm_hooks_follow_work(&fault) && atomic_exchange(&can_follow_calls, false))
        report(&fault);
}

static bool take_control_within(int64_t patience)
{
    int64_t end = wm_real_time() + patience, second = (int64_t)WM_SECOND;
    return pthread_mutex_timedlock(&control, &(struct timespec){end / second, end % second}) == 0;
}

/* A graph's nodes get their sites while it is captured, which may be between windows. */
static void note_capture(bool begins)
{
    capture_ends_by = begins ? wm_now() + LONGEST_CAPTURE : 0;
    if (!begins || !wm_orders()->has_windows || !take_control_within(PATIENCE_OF_CAPTURE))
        return;
    wm_hush_end();
    follow_calls(true);
    wm_sites_pause(state == WM_TRACE_GAVE_WAY);
    pthread_mutex_unlock(&control);
}

static const struct wm_hooks hooks = {
    .host_call = note_call, .node_created = wm_sites_node_created, .capture_changed = note_capture};

static bool needs_calls_between_windows(struct wm_cadence pace, int64_t now)
{
    int64_t lead_in = wm_sites_lead_in();
    return (lead_in && wm_is_traced_at(pace, now + lead_in)) || wm_now() < capture_ends_by ||
           (wm_orders()->tells_of_gpus && !has_told_of_gpu);
}

/* The gate must be closed. */
static void switch_trace(bool on)
{
    uint64_t began = wm_thread_time();
    struct wm_fault fault;
    if (!wm_activity_follow_work(cupti, on, &fault)) {
        report(&fault);
        wm_activity_follow_work(cupti, on = false, &fault);
    }
    traces_work = on;
    if (!on)
        wm_graph_ends_note_closing();
    switching_ns += wm_thread_time() - began;
}

/* Where no call begins while the gate is awaited, it is as if the trace had changed at once. */
static void change_window(bool on, bool is_new, int64_t now)
{
    if (on && wm_hush_end()) {
        wm_sleep(UNHEARD_CALLS_END);
        now = wm_real_time();
    }
    if (on)
        follow_calls(true);
    unsigned heard = calls_heard;
    int64_t left = FLUSH_PERIOD - now % FLUSH_PERIOD - (int64_t)WM_MILLISECOND;
    bool is_closed = on != traces_work && wm_gate_close((uint64_t)MAX(left, 0));
    if (is_closed)
        switch_trace(on);
    if (is_closed || calls_heard != heard)
        on = traces_work;
    if (calls_heard != heard)
        now = wm_real_time();
    if (on != (state == WM_TRACE_ON) || (on && is_new))
        enter(on ? WM_TRACE_ON : WM_TRACE_BETWEEN_WINDOWS, now);
    if (is_closed)
        wm_gate_open();
}

/* Calls are followed for a little longer than the trace is on, so that each record has its call. */
static void keep_pace(void)
{
    struct wm_cadence pace = wm_channel_pace();
    int64_t now = wm_real_time(), length = wm_window_length(pace);
    static bool hushes, wants_trace = true;
    if (hushes)
        hush_failed = !wm_hush_has_fallen() && calls_heard > CALLS_FOR_A_HUSH;
    bool is_new = now >= window_ends || now < window_ends - (WM_SHORTEST_WINDOW_NS << 8);
    if (is_new) {
        window_ends = now - now % length + length;
        wants_trace = wm_is_traced_at(pace, now);
    }
    change_window(wants_trace, is_new, now);
    bool needs_calls =
        state == WM_TRACE_ON || traces_work || needs_calls_between_windows(pace, now);
    hushes = can_hush && !needs_calls;
    if (hushes)
        wm_hush_ask();
    else
        wm_hush_end();
    follow_calls(needs_calls);
    wm_sites_pause(!needs_calls);
}

static void give_way(void)
{
    must_give_way = false;
    if (over || !started_before || state == WM_TRACE_GAVE_WAY)
        return;
    can_hush = false;
    wm_hush_end();
    enter(WM_TRACE_GAVE_WAY, wm_real_time());
    stop_in_haste();
    can_follow_calls = follows_calls = false;
    wm_hooks_remove();
    wm_sites_pause(true);
    struct wm_fault fault;
    if (!wm_activity_flush(cupti, true, &fault))
        report(&fault);
    wm_activity_leave(cupti);
    wm_sharing_restore();
    /* The process may never come back. */
    wm_channel_send(WM_MESSAGE_TRACE_END, WM_NO_CONTEXT, NULL, 0, NULL, 0);
}

static void come_back(void)
{
    static bool has_failed;
    if (has_failed || !wm_sharing_is_over())
        return;
    struct wm_fault fault;
    wm_gate_forget_calls();
    if (wm_sharing_come_back(&hooks, &fault)) {
        wm_hooks_watch_shutdown(NULL);
        can_follow_calls = true;
        follow_calls(true);
        wm_sites_pause(false);
        wm_sleep(UNHEARD_CALLS_END);
        bool is_closed = wm_gate_close(PATIENCE_WITH_CALLS);
        enter(WM_TRACE_ON, wm_real_time());
        running = true;
        traces_work = wm_activity_start(cupti, &sink, &features, &fault);
        if (is_closed)
            wm_gate_open();
        if (traces_work)
            return;
        give_way();
    }
    has_failed = true;
    report(&fault);
}

static void tend(void)
{
    if (must_give_way)
        give_way();
    /* With warpmeter gone, the program need not pay for a trace. */
    if (!wm_channel_is_open()) {
        follow_calls(false);
        if (running && wm_gate_close(PATIENCE_WITH_CALLS)) {
            stop();
            wm_gate_open();
        }
        wm_sites_abandon();
    } else if (state == WM_TRACE_GAVE_WAY) {
        come_back();
    } else if (wm_orders()->has_windows) {
        keep_pace();
    }
    struct wm_fault ignored;
    if (state != WM_TRACE_GAVE_WAY && wm_activity_has_buffers())
        wm_activity_flush(cupti, false, &ignored);
}

static int64_t time_until_tending(void)
{
    int64_t now = wm_real_time(), left = FLUSH_PERIOD - now % FLUSH_PERIOD;
    int64_t lead_in = state == WM_TRACE_BETWEEN_WINDOWS ? wm_sites_lead_in() : 0;
    return lead_in && left > lead_in && wm_is_traced_at(wm_channel_pace(), now + left)
               ? left - lead_in
               : left;
}

static void *tend_now_and_then(void *unused)
{
    (void)unused;
    while (!over) {
        wm_sleep((uint64_t)time_until_tending());
        pthread_mutex_lock(&control);
        if (!over)
            tend();
        pthread_mutex_unlock(&control);
        wm_channel_send_posted();
    }
    return NULL;
}

static void finish(void)
{
    if (atomic_exchange(&over, true))
        return;
    wm_sites_abandon();
    pthread_mutex_lock(&control);
    struct wm_fault fault;
    if (state != WM_TRACE_GAVE_WAY && !wm_activity_flush(cupti, true, &fault))
        report(&fault);
    else
        wm_channel_send(WM_MESSAGE_TRACE_END, WM_NO_CONTEXT, NULL, 0, NULL, 0);
    pthread_mutex_unlock(&control);
}

static bool start(const struct wm_cupti *loaded, struct wm_fault *fault)
{
    cupti = loaded;
    traces_work = running = wm_activity_start(cupti, &sink, &features, fault);
    if (running && !started_before) {
        started_before = true;
        atexit(finish);
        pthread_t thread;
        if (wm_thread_start(&thread, tend_now_and_then, NULL) == 0)
            pthread_detach(thread);
    }
    return running;
}

bool wm_trace_everything(const struct wm_cupti *loaded, struct wm_fault *fault)
{
    pthread_mutex_lock(&control);
    features = (struct wm_activity_features){true, wm_orders()->raw_clock, true};
    /* PCs are sampled only until the trace first gives way. */
    static struct wm_hooks first_hooks;
    first_hooks = hooks;
    if (wm_orders()->samples_lines)
        wm_pc_open(loaded, &first_hooks);
    if (wm_orders()->has_windows) {
        enter(WM_TRACE_ON, wm_real_time());
        wm_muting_listen(loaded);
        first_hooks.graph_changing = note_graph_change;
    }
    bool started = wm_hooks_install(loaded, &first_hooks, fault) && start(loaded, fault);
    if (!started)
        wm_hooks_remove();
    pthread_mutex_unlock(&control);
    if (started && wm_orders()->sites.level)
        wm_sites_open();
    pthread_mutex_lock(&control);
    can_follow_calls = started;
    follow_calls(true);
    can_hush = wm_muting_learn() && started;
    pthread_mutex_unlock(&control);
    return started;
}

void wm_trace_ranges(void)
{
    if (over)
        return;
    wants_ranges = true;
    if (!wm_orders()->has_windows)
        follow_calls(true);
}

void wm_trace_give_way(bool is_in_callback)
{
    if (over)
        return;
    if (!is_in_callback) {
        pthread_mutex_lock(&control);
    } else if (!take_control_within(PATIENCE_OF_PROFILER)) {
        must_give_way = true;
        return;
    }
    give_way();
    pthread_mutex_unlock(&control);
}

void wm_trace_time_launches(const struct wm_cupti *loaded)
{
    static bool failed;
    pthread_mutex_lock(&control);
    struct wm_fault fault;
    if (!running && !failed && !over && (failed = !start(loaded, &fault)))
        report(&fault);
    pthread_mutex_unlock(&control);
}

void wm_trace_stop_timing(void)
{
    pthread_mutex_lock(&control);
    stop();
    pthread_mutex_unlock(&control);
}

void wm_trace_leave(const struct wm_cupti *loaded)
{
    pthread_mutex_lock(&control);
    bool must_flush = !atomic_exchange(&over, true) && started_before;
    stop();
    wm_sites_abandon();
    struct wm_fault fault;
    if (must_flush && !wm_activity_flush(loaded, true, &fault))
        report(&fault);
    wm_activity_leave(loaded);
    pthread_mutex_unlock(&control);
}

void wm_trace_abandon(void)
{
    over = true;
    wm_gate_open();
    wm_sites_abandon();
}
