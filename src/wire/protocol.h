/* How warpmeter and its injected library talk. Both come from one build.
 *
 * $WARPMETER_RUN names a private folder with the orders and a socket. Each process connects and
 * passes a ring in shared memory, so that what it has written survives its crash. On the socket it
 * rings a bell, and gets a uint32_t for the connection and for each name that it announces. */
#ifndef WM_WIRE_PROTOCOL_H
#define WM_WIRE_PROTOCOL_H

#include <limits.h>
#include <stdatomic.h>

#include "model/activity.h"
#include "model/fault.h"
#include "model/site.h"
#include "wire/cadence.h"
#include "wire/layouts.h"

#define WM_RUN_VARIABLE "WARPMETER_RUN"
#define WM_ORDERS_FILE "orders"
#define WM_SOCKET_FILE "socket"

enum {
    WM_RING_SIZE = 1 << 21,
    WM_MAX_GROUPS = 256
};

enum wm_work {
    /* Counters for each launch. */
    WM_WORK_COUNT,
    /* The same launches, with only their durations, from the activity trace. */
    WM_WORK_TIME,
    /* All of the activity trace, to lay under samples. */
    WM_WORK_TRACE,
    /* Nothing is injected. */
    WM_WORK_NONE,
};

/* Each kind of GPU but the first has a file of its own, with its chip's name after WM_ORDERS_FILE.
 * In the file, each group's counter names follow, then an empty name. Each ends with NUL. */
struct wm_orders {
    /* For a program that has mapped no usable CUPTI itself. */
    char cupti[PATH_MAX];
    /* The folder of the locks by which processes take turns at the counters. */
    char leases[PATH_MAX];
    enum wm_work work;
    bool raw_clock;
    /* Before its first work on a GPU, a process asks for that one to be sampled. */
    bool tells_of_gpus;
    /* It samples PCs too, as wire/lines.h says. */
    bool samples_lines;
    /* The trace is on only in the windows that the ring's pace allows. */
    bool has_windows;
    /* Launches outside every NVTX range are not selected. */
    bool needs_range;
    uint64_t launch_skip;
    uint64_t launch_count;
    uint32_t batch_size;
    /* Counters are read on one batch in this many, and durations alone on the others. */
    uint32_t every;
    /* The groups are: those that take turns, duration alone, and every counter, for replay. */
    uint32_t turn_groups;
    bool has_duration[WM_MAX_GROUPS];
    /* On any chip, and on this one. */
    bool replay;
    bool chip_replays;
    bool replay_every_launch;
    /* The NVTX domains of communication libraries, each followed by a newline. */
    char peer_domains[128];
    /* Where a group is collected over several runs of the program. */
    uint32_t pass;
    uint32_t passes;
    struct wm_site_orders sites;
};

static inline uint32_t wm_duration_group(const struct wm_orders *orders)
{
    return orders->turn_groups;
}

static inline uint32_t wm_replay_group(const struct wm_orders *orders)
{
    return orders->turn_groups + 1;
}

struct wm_ring {
    _Atomic uint64_t written;
    _Atomic uint64_t read;
    /* warpmeter sets it. */
    _Atomic struct wm_cadence pace;
    uint8_t bytes[WM_RING_SIZE];
};

enum wm_message_type {
    WM_MESSAGE_CONTEXT,
    WM_MESSAGE_KERNEL,
    WM_MESSAGE_LAUNCH,
    WM_MESSAGE_BATCH,
    WM_MESSAGE_FAULT,
    WM_MESSAGE_RANGE,
    /* A name message, with a GPU's UUID. */
    WM_MESSAGE_GPU_IN_USE,
    WM_MESSAGE_SPAN,
    WM_MESSAGE_SITE,
    /* A name message, with an enum wm_lack and a version. */
    WM_MESSAGE_NO_SITES,
    WM_MESSAGE_TRACE,
    WM_MESSAGE_LEFT,
    WM_MESSAGE_PCS,
    WM_MESSAGE_WINDOW,
    /* These have no body. */
    WM_MESSAGE_TRACE_END,
    WM_MESSAGE_TOO_MANY_RANGES,
    /* The process works with others, so by default nothing more is replayed in it. */
    WM_MESSAGE_HAS_PEERS,
};

/* What is known of a kernel. warpmeter answers WM_MESSAGE_KERNEL with what its name tells. */
enum wm_trait {
    WM_TRAIT_SELECTED = 1,
    WM_TRAIT_COMMUNICATES = 2,
    WM_TRAIT_GRAPH = 4,
    WM_TRAIT_PRINTS = 8,
    WM_TRAIT_COPY = 16,
    /* By --kernel, and by --exclude. */
    WM_TRAIT_NAMED = 32,
    WM_TRAIT_EXCLUDED = 64,
};

/* Why a launch ran without counters. */
enum wm_skip {
    WM_SKIP_NONE,
    WM_SKIP_NOT_ITS_TURN,
    WM_SKIP_CAPTURE,
    WM_SKIP_GPU_SHARED,
    WM_SKIP_STREAM_STUCK,
    WM_SKIP_BEHIND_UNCOUNTED,
    WM_SKIP_COMMUNICATES,
    WM_SKIP_PEERS,
    WM_SKIP_HOLDS_EXCLUDED,
    WM_SKIP_EXITING,
    WM_SKIP_ONLY_TIMED,
    /* The context's last WM_MESSAGE_FAULT. */
    WM_SKIP_FAULT,
};

/* Such a launch gets its duration from the trace. */
static inline bool wm_skip_is_timed(enum wm_skip skip)
{
    return skip == WM_SKIP_COMMUNICATES || skip == WM_SKIP_PEERS || skip == WM_SKIP_ONLY_TIMED ||
           skip == WM_SKIP_HOLDS_EXCLUDED || skip == WM_SKIP_FAULT;
}

/* Why a graph is launched whole, and not node by node. */
enum wm_whole {
    WM_WHOLE_NOT,
    /* None of its kernels is selected. */
    WM_WHOLE_CHOSEN,
    WM_WHOLE_UNREADABLE,
    WM_WHOLE_INTRICATE,
    WM_WHOLE_EDITED,
    WM_WHOLE_WAITS,
    WM_WHOLE_UNLAUNCHABLE,
    WM_WHOLE_FAILED,
    WM_WHOLE_COUNT,
};

/* A process numbers its contexts and its kernels from 0. Number WM_NO_CONTEXT is the process. */
#define WM_NO_CONTEXT UINT32_MAX

struct wm_message {
    enum wm_message_type type;
    uint32_t context;
    /* The bytes that follow: a body of the type's own, then for some a tail. */
    uint64_t size;
};

struct wm_context_message {
    struct wm_gpu gpu;
    char chip[32];
    /* The CUPTI that counts in the process, which may be the program's own. */
    char cupti[PATH_MAX];
    unsigned cupti_version;
    /* Of the trace. */
    bool raw_clock;
    bool switches;
};

/* The tail is a kernel's symbol or an NVTX range's name, with a NUL. */
struct wm_name_message {
    /* A kernel's traits, or a range's parent. Ranges count from 1, and 0 is none. The answer for
     * a range is whether it is selected; WM_WORK_TRACE answers neither. */
    uint32_t detail;
};

/* The times are CLOCK_REALTIME's. */
struct wm_span_message {
    uint32_t range;
    int thread;
    int64_t start;
    int64_t end;
};

/* The tail is the name and the file, each with a NUL. Sites count from 1, and 0 is none. */
struct wm_site_message {
    uint32_t parent;
    enum wm_site_kind kind;
    uint32_t line;
    /* Of a native function, in its file. */
    uint64_t address;
};

/* Why launches lack sites, or part of them. */
enum wm_lack {
    WM_LACKS_PYTHON,
    WM_LACKS_MEMORY_FILE,
    WM_LACKS_TORCH,
    WM_LACKS_ROOM,
    WM_LACKS_STEADY_OPERATORS,
    WM_LACK_COUNT,
};

/* For WM_WORK_TRACE, a record's device is a context's number. */
struct wm_traced {
    struct wm_activity activity;
    uint32_t kernel;
    uint32_t range;
    uint32_t site;
    /* Where the host waited since its last launch. */
    uint32_t waited;
    /* Of the launch call, by CLOCK_REALTIME, or 0. */
    int64_t called;
};

/* The tail is an array of struct wm_traced. */
struct wm_trace_message {
    uint64_t dropped;
};

struct wm_launch_message {
    uint64_t time;
    uint32_t kernel;
    enum wm_skip skip;
    enum wm_whole whole;
    /* Where it is not skipped: how it is counted, and its place in the context's next batch. */
    enum wm_method method;
    uint32_t range;
    struct wm_shape shape;
    struct wm_resources resources;
    uint32_t nvtx_range;
    uint32_t correlation;
};

/* The tail is the counter data, or nothing where a later run will complete it. */
struct wm_batch_message {
    /* Wide, since NVPerf needs the tail aligned to 8 bytes. */
    uint64_t group;
};

/* Nothing more will be measured in the process. */
struct wm_left_message {
    /* Of CLOCK_REALTIME. */
    int64_t time;
    /* Why CUPTI shut down. Its result is 0 where the program has taken CUPTI over. */
    struct wm_fault fault;
};

enum wm_trace_state {
    WM_TRACE_ON,
    WM_TRACE_BETWEEN_WINDOWS,
    /* The program's own profiler has CUPTI. */
    WM_TRACE_GAVE_WAY,
};

/* The trace's state from now on. It is on at first. With windows, each one is told of, also where
 * it follows another, and before any of its records. */
struct wm_window_message {
    /* Of CLOCK_REALTIME. */
    int64_t time;
    /* Of a window, as it is planned. */
    int64_t length_ns;
    enum wm_trace_state state;
    /* How long turning the trace on and off has taken since it last went off. */
    uint32_t switching_ns;
    /* The launch calls of the window that ends, where CUPTI cannot be muted after it. Else 0. */
    uint32_t unmuted_calls;
    /* Calls are followed from so long before each window. Only backward passes need that. */
    uint32_t lead_in_ns;
};

/* WM_MESSAGE_FAULT is a struct wm_fault. It voids the context's launches since the last batch. */

#endif
