#include "agent/sites/torch.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/shared/orders.h"
#include "agent/sites/forwards.h"
#include "agent/sites/python.h"
#include "agent/sites/rest.h"
#include "agent/sites/tree.h"

#define LIBRARY "/libtorch_cpu.so"
#define ENGINE_PREFIX "autograd::engine"
/* Of the operators during a rest. */
#define SAMPLED_SHARE (1.0 / 64)

enum {
    MOST_OPEN = 32,
    NAME_SIZE = 128,
    /* A record further than this from its callback is not on the thread's stack. */
    STACK_REACH = 1 << 16,
    SCOPE_OPERATOR = 0,
    SCOPE_BACKWARD = 1,
    SCOPE_COUNT = 10,
};

/* at::RecordFunctionCallback. `start` gives a unique_ptr, through a hidden first argument. */
struct callback {
    void *(*start)(void **context, const char *record);
    void (*end)(const char *record, void *context);
    double probability;
    bool scopes[SCOPE_COUNT];
    bool needs[3];
};

/* The record is only compared, as a greenlet may have put its stack aside since. */
struct open_record {
    const char *record;
    /* Of a backward node: the site of its forward line or 0, and Python's top frame at its start.
     */
    bool is_backward;
    uint32_t forward;
    uintptr_t floor;
};

/* What this thread's frames and operators hang from. */
struct root {
    bool is_backward;
    uint32_t parent;
    uintptr_t floor;
    /* The first open record above it. */
    size_t first;
};

struct thread {
    size_t depth;
    /* The node that ran last, since the engine sums its results after it has ended. */
    struct open_record last_node;
    size_t last_node_depth;
    uint64_t last_frames;
    uintptr_t last_calls[2];
    /* A habit that a sampled operator has contradicted. */
    uint64_t doubted;
    struct open_record open[MOST_OPEN];
    /* Of the open records that are operators. The engine's own have none. */
    char names[MOST_OPEN][NAME_SIZE];
};

static _Thread_local struct thread own;
static const struct wm_torch_layout *layout;
static atomic_bool is_active;
static atomic_uint pause_count;
static const char *(*name_of)(const char *record);
/* Both take a lock in every release that has a layout. */
static uint64_t (*add_callback)(struct callback callback);
static void (*remove_callback)(uint64_t handle);

static uint64_t field_of(const char *record, int offset)
{
    uint64_t value;
    memcpy(&value, record + offset, sizeof(value));
    return value;
}

/* One on the heap may end on another thread, and be left dangling here. */
static struct open_record *push(const char *record)
{
    struct thread *thread = &own;
    if ((uintptr_t)record - (uintptr_t)__builtin_frame_address(0) > STACK_REACH ||
        thread->depth == MOST_OPEN)
        return NULL;
    thread->open[thread->depth] = (struct open_record){.record = record};
    return &thread->open[thread->depth++];
}

static void pop(const char *record)
{
    struct thread *thread = &own;
    for (size_t i = thread->depth; i-- > 0;)
        if (thread->open[i].record == record) {
            thread->depth = i;
            break;
        }
    if (thread->depth < thread->last_node_depth)
        thread->last_node_depth = 0;
}

static struct root root_of(const struct thread *thread)
{
    size_t after = thread->depth;
    while (after && !thread->open[after - 1].is_backward)
        after--;
    const struct open_record *node = after ? &thread->open[after - 1] : NULL;
    /* A thread without frames is the engine's, whose record around a node is unseen in a rest. */
    bool is_engine = thread->last_node.is_backward && !thread->last_node.floor;
    if (thread->last_node_depth > after || (!node && is_engine)) {
        node = &thread->last_node;
        after = thread->last_node_depth;
    }
    if (!node)
        return (struct root){0};
    return (struct root){true, node->forward, node->forward ? node->floor : 0, after};
}

static uint32_t site_of_frames(void)
{
    struct root root = root_of(&own);
    return wm_python_site(root.parent, root.floor);
}

static void *operator_started(void **context, const char *record)
{
    struct thread *thread = &own;
    if (push(record)) {
        const char *name = name_of(record);
        size_t length =
            strncmp(name, ENGINE_PREFIX, strlen(ENGINE_PREFIX)) ? strnlen(name, NAME_SIZE - 1) : 0;
        *(char *)mempcpy(thread->names[thread->depth - 1], name, length) = 0;
    }
    *context = NULL;
    return context;
}

static void operator_ended(const char *record, void *context)
{
    (void)context;
    /* The number of the first backward node that it could make. */
    uint64_t sequence = field_of(record, layout->sequence);
    if (sequence != UINT64_MAX && is_active)
        wm_forwards_note(sequence, site_of_frames);
    pop(record);
}

static void *node_started(void **context, const char *record)
{
    struct open_record *node = is_active ? push(record) : NULL;
    *context = NULL;
    if (!node)
        return context;
    int saved_errno = errno;
    uint64_t sequence = field_of(record, layout->sequence);
    node->is_backward = true;
    node->floor = wm_python_top();
    /* One that accumulates a gradient has no number, and serves the node before it. */
    static _Thread_local uint32_t line;
    static _Thread_local unsigned pauses_seen;
    if (sequence != UINT64_MAX)
        line = wm_forwards_find(field_of(record, layout->forward_thread), sequence);
    else if (pauses_seen != pause_count)
        line = 0;
    pauses_seen = pause_count;
    node->forward = line ? wm_tree_named(line, WM_SITE_BACKWARD, name_of(record)) : 0;
    errno = saved_errno;
    return context;
}

static void node_ended(const char *record, void *context)
{
    (void)context;
    struct thread *thread = &own;
    size_t depth = thread->depth;
    pop(record);
    if (thread->depth < depth) {
        thread->last_node = thread->open[thread->depth];
        thread->last_node_depth = thread->depth;
    }
}

static uint32_t with_operators(uint32_t site, size_t first)
{
    const struct thread *thread = &own;
    for (size_t i = first; i < thread->depth; i++)
        if (*thread->names[i])
            site = wm_tree_named(site, WM_SITE_OP, thread->names[i]);
    return site;
}

/* The innermost open operator that the site is not in, or NULL. */
static const char *operator_outside(uint32_t site, size_t first)
{
    const struct thread *thread = &own;
    for (size_t i = thread->depth; i-- > first;)
        if (*thread->names[i] && !wm_tree_is_in_operator(site, thread->names[i]))
            return thread->names[i];
    return NULL;
}

/* The frames, this kernel, and the two before it if they came from the same frames. */
static uint64_t habit_of(uint64_t frames, uintptr_t call)
{
    struct thread *thread = &own;
    uintptr_t *last = thread->last_calls;
    if (frames != thread->last_frames)
        last[0] = last[1] = 1;
    uint64_t key = wm_mix(wm_mix(wm_mix(call, frames), last[0]), last[1]);
    thread->last_frames = frames;
    last[1] = last[0];
    last[0] = call;
    return key;
}

/* A surprise ends the rest, but the operators that are open by now have not all been seen. */
static uint32_t site_in_rest(uint64_t habit, size_t first)
{
    uint32_t known = wm_rest_recall(habit);
    if (known && !operator_outside(known, first))
        return known;
    uint32_t bare = site_of_frames();
    if (known) {
        own.doubted = habit;
        wm_rest_regret();
    } else if (bare || operator_outside(0, first)) {
        wm_rest_miss(habit);
    }
    return bare;
}

static uint32_t site_awake(uint64_t habit, size_t first)
{
    struct thread *thread = &own;
    uint32_t known = wm_rest_recall(habit), bare = site_of_frames();
    uint32_t site = with_operators(bare, first);
    if (known && site == bare) {
        site = known;
    } else if (habit == thread->doubted && site != bare) {
        const char *innermost = thread->names[thread->depth - 1];
        if (known != bare && operator_outside(known, first) == innermost)
            wm_tree_lacks(WM_LACKS_STEADY_OPERATORS, innermost);
        thread->doubted = 0;
    }
    if (site && wm_rest_learn(habit, site) && wm_orders()->sites.level != WM_SITES_ALL)
        wm_rest_as_expected();
    return site;
}

uint32_t wm_torch_site(uintptr_t python_thread, uintptr_t call, bool *is_backward)
{
    struct root root = root_of(&own);
    *is_backward = root.is_backward;
    bool rests = wm_rest_is_on();
    uint64_t frames = is_active && call ? wm_python_key(python_thread, root.parent, root.floor) : 0;
    if (!frames)
        return rests ? site_of_frames() : with_operators(site_of_frames(), root.first);
    uint64_t habit = habit_of(frames, call);
    wm_forwards_foretell(habit, site_of_frames);
    return (rests ? site_in_rest : site_awake)(habit, root.first);
}

static int find_library(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    const char *name = strrchr(library->dlpi_name, '/');
    if (!name || strcmp(name, LIBRARY) != 0)
        return 0;
    snprintf(path, PATH_MAX, "%s", library->dlpi_name);
    return 1;
}

/* The library exports no version, but has its headers beside it. */
static void read_version(const char *library, int *major, int *minor)
{
    char path[2 * PATH_MAX], line[256];
    static const char *const headers[] = {"include/torch/headeronly/version.h",
                                          "include/torch/csrc/api/include/torch/version.h"};
    for (size_t i = 0; !*major && i < sizeof(headers) / sizeof(headers[0]); i++) {
        snprintf(path, sizeof(path), "%.*s/../%s", (int)(strlen(library) - strlen(LIBRARY)),
                 library, headers[i]);
        FILE *file = fopen(path, "re");
        if (!file)
            continue;
        static const char start[] = "#define TORCH_VERSION_M";
        while (fgets(line, sizeof(line), file))
            if (strncmp(line, start, strlen(start)) == 0)
                *(line[strlen(start)] == 'A' ? major : minor) =
                    (int)strtol(strrchr(line, ' '), NULL, 10);
        fclose(file);
    }
}

static const struct wm_torch_layout *layout_of(int major, int minor)
{
#ifdef __x86_64__
    const struct wm_torch_layout *rows = wm_orders()->sites.torches;
    for (size_t i = 0; major && i < WM_MOST_LAYOUTS; i++)
        if (rows[i].major == major && minor >= rows[i].first_minor && minor <= rows[i].last_minor)
            return &rows[i];
#endif
    (void)major, (void)minor;
    return NULL;
}

/* One that is only disabled still costs each backward node 160 ns. */
static void set_callbacks(enum wm_callbacks which, bool on)
{
    static const struct callback callbacks[WM_CALLBACKS_COUNT] = {
        [WM_ALL_OPERATORS] = {operator_started, operator_ended, 1, .scopes[SCOPE_OPERATOR] = true},
        [WM_SAMPLED_OPERATORS] = {operator_started, operator_ended, SAMPLED_SHARE,
                                  .scopes[SCOPE_OPERATOR] = true},
        [WM_BACKWARD_NODES] = {node_started, node_ended, 1, .scopes[SCOPE_BACKWARD] = true}};
    static uint64_t handles[WM_CALLBACKS_COUNT];
    if (on)
        handles[which] = add_callback(callbacks[which]);
    else
        remove_callback(handles[which]);
}

static bool add_callbacks(void *library)
{
    add_callback = (uint64_t(*)(struct callback))dlsym(
        library, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
    remove_callback = (void (*)(uint64_t))dlsym(library, "_ZN2at14removeCallbackEm");
    name_of = (const char *(*)(const char *))dlsym(library, "_ZNK2at14RecordFunction4nameEv");
    struct wm_node_counters counters = {
        .next_node = (uint64_t(*)(void))dlsym(library, "_ZN2at15sequence_number4peekEv"),
        .thread = (uint64_t(*)(void))dlsym(library, "_ZN2at14RecordFunction15currentThreadIdEv")};
    if (!add_callback || !remove_callback || !name_of || !counters.next_node || !counters.thread)
        return false;
    wm_forwards_open(&counters);
    wm_rest_open(set_callbacks);
    is_active = true;
    return true;
}

bool wm_torch_attach(void)
{
    static atomic_bool is_found;
    char path[PATH_MAX], version[32];
    if (!dl_iterate_phdr(find_library, path) || atomic_exchange(&is_found, true))
        return is_found;
    int major = 0, minor = 0;
    read_version(path, &major, &minor);
    layout = layout_of(major, minor);
    void *library = layout ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library && add_callbacks(library))
        return true;
    snprintf(version, sizeof(version), "%d.%d", major, minor);
    wm_tree_lacks(WM_LACKS_TORCH, major ? version : "");
    return true;
}

void wm_torch_pause(bool pauses)
{
    pause_count++;
    if (is_active)
        wm_rest_pause(pauses);
}

void wm_torch_abandon(void)
{
    is_active = false;
}
