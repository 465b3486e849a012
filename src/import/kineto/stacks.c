#include "import/kineto/stacks.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Frames below this are left out. */
    DEEPEST_STACK = 512,
    /* Between two launches, less is the ordinary cost of launching. */
    SHORTEST_WAIT_NS = 200000,
};

struct open_frame {
    const struct wm_kineto_frame *frame;
    /* 0 until something needs it. */
    int64_t site;
};

struct stack {
    struct open_frame *frames;
    size_t depth;
};

struct wm_kineto_stacks {
    const struct wm_kineto_trace *trace;
    size_t next;
    struct stack by_thread[WM_KINETO_MOST_THREADS];
    /* By parent and place. */
    struct wm_index *sites;
    /* By sequence number: the site that made a node of the backward pass. */
    uint32_t *makers;
    /* Of the last launch. */
    int64_t called_ns;
};

/* Where the host has spent the time between two launches. */
struct wait {
    int64_t from_ns;
    int64_t to_ns;
    /* Those that launch and that run the steps. Others may wait all the time. */
    ptrdiff_t threads[2];
    int64_t site;
    bool is_sync;
};

static int by_start(const void *left, const void *right)
{
    const struct wm_kineto_frame *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->end_ns < b->end_ns) - (a->end_ns > b->end_ns);
}

struct wm_kineto_stacks *wm_kineto_stacks_open(struct wm_kineto_trace *trace)
{
    if (trace->frame_count)
        qsort(trace->frames, trace->frame_count, sizeof(*trace->frames), by_start);
    struct wm_kineto_stacks *stacks = wm_alloc(1, sizeof(*stacks));
    stacks->trace = trace;
    stacks->makers = wm_alloc(1 << WM_KINETO_SEQUENCE_BITS, sizeof(*stacks->makers));
    stacks->called_ns = -1;
    return stacks;
}

static const struct wm_site *place_of(const struct wm_kineto_stacks *stacks,
                                      const struct wm_kineto_frame *frame)
{
    return &stacks->trace->places[frame->place];
}

/* number tells apart the sites of one parent. */
static int64_t intern(struct wm_kineto_stacks *stacks, const struct wm_site *site, int64_t number)
{
    char key[48];
    snprintf(key, sizeof(key), "%" PRId64 " %" PRId64, site->parent, number);
    int64_t *id = wm_index_at(&stacks->sites, key);
    if (!*id)
        *id = wm_writer_add_site(wm_builder_writer(stacks->trace->builder), site);
    return *id;
}

/* Of the outermost `depth` frames. */
static int64_t site_at(struct wm_kineto_stacks *stacks, struct stack *stack, size_t depth)
{
    size_t known = depth;
    while (known && !stack->frames[known - 1].site)
        known--;
    int64_t parent = known ? stack->frames[known - 1].site : 0;
    for (; known < depth; known++) {
        const struct wm_kineto_frame *frame = stack->frames[known].frame;
        struct wm_site site = *place_of(stacks, frame);
        uint32_t maker = site.kind == WM_SITE_BACKWARD ? stacks->makers[frame->sequence] : 0;
        site.parent = maker ? maker : parent;
        parent = stack->frames[known].site = intern(stacks, &site, frame->place);
    }
    return parent;
}

static void close_until(struct stack *stack, int64_t time_ns)
{
    while (stack->depth && stack->frames[stack->depth - 1].frame->end_ns < time_ns)
        stack->depth--;
}

/* Operators that make no node have the number of the next that does, so the last one wins. */
static void note_maker(struct wm_kineto_stacks *stacks, struct stack *stack, uint32_t sequence)
{
    size_t depth = stack->depth;
    while (depth && place_of(stacks, stack->frames[depth - 1].frame)->kind == WM_SITE_OP)
        depth--;
    if (!depth || place_of(stacks, stack->frames[depth - 1].frame)->kind != WM_SITE_BACKWARD)
        stacks->makers[sequence] = (uint32_t)site_at(stacks, stack, depth);
}

/* A call that blocks on the GPU comes first, and then the innermost frame that takes half of the
 * time. */
static bool is_wait(const struct wait *wait, const struct wm_kineto_frame *frame, bool is_sync)
{
    int64_t length_ns = frame->end_ns - frame->start_ns;
    if (wait->from_ns < 0 || frame->end_ns > wait->to_ns ||
        (frame->thread != wait->threads[0] && frame->thread != wait->threads[1]))
        return false;
    return is_sync || (!wait->is_sync && length_ns >= SHORTEST_WAIT_NS &&
                       length_ns > (wait->to_ns - wait->from_ns) / 2);
}

static void open_frame(struct wm_kineto_stacks *stacks, const struct wm_kineto_frame *frame,
                       struct wait *wait)
{
    struct stack *stack = &stacks->by_thread[frame->thread];
    enum wm_site_kind kind = place_of(stacks, frame)->kind;
    close_until(stack, frame->start_ns + 1);
    if (stack->depth == DEEPEST_STACK)
        return;
    if (!stack->frames)
        stack->frames = wm_alloc(DEEPEST_STACK, sizeof(*stack->frames));
    stack->frames[stack->depth++] = (struct open_frame){.frame = frame};
    if (kind == WM_SITE_OP && frame->sequence)
        note_maker(stacks, stack, frame->sequence);
    if (is_wait(wait, frame, kind == WM_SITE_SYNC)) {
        wait->site = site_at(stacks, stack, stack->depth);
        wait->is_sync = kind == WM_SITE_SYNC;
    }
    /* Nothing is launched inside it, even where its call is itself a copy's. */
    stack->depth -= kind == WM_SITE_SYNC;
}

int64_t wm_kineto_site_of(struct wm_kineto_stacks *stacks, const struct wm_kineto_call *call)
{
    const struct wm_kineto_trace *trace = stacks->trace;
    ptrdiff_t thread = wm_kineto_find_thread(trace, call->pid, call->thread);
    struct wait wait = {
        .from_ns = stacks->called_ns,
        .to_ns = call->time_ns,
        .threads = {thread, wm_kineto_find_thread(trace, call->pid,
                                                  wm_kineto_main_thread(trace, call->pid))}};
    for (; stacks->next < trace->frame_count; stacks->next++) {
        const struct wm_kineto_frame *frame = &trace->frames[stacks->next];
        /* A copy that blocks is a wait for the launch after it. */
        if (frame->start_ns + (place_of(stacks, frame)->kind == WM_SITE_SYNC) > call->time_ns)
            break;
        open_frame(stacks, frame, &wait);
    }
    stacks->called_ns = call->time_ns;
    int64_t site = 0;
    if (thread >= 0) {
        struct stack *stack = &stacks->by_thread[thread];
        close_until(stack, call->time_ns);
        site = site_at(stacks, stack, stack->depth);
    }
    struct wm_site after = {
        .parent = site, .kind = WM_SITE_AFTER_WAIT, .name = "", .waited = wait.site};
    return wait.site ? intern(stacks, &after, -wait.site) : site;
}

void wm_kineto_stacks_close(struct wm_kineto_stacks *stacks)
{
    for (size_t i = 0; i < WM_KINETO_MOST_THREADS; i++)
        free(stacks->by_thread[i].frames);
    wm_index_clear(&stacks->sites);
    free(stacks->makers);
    free(stacks);
}
