#include "nvidia/activity.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "nvidia/api/cupti_calls.h"
#include "nvidia/buffer_size.h"

#include <cupti.h>

enum {
    /* A buffer comes back only when all its work has ended, so a crash loses at most this much. */
    BUFFER_SIZE = 1 << 18,
    SPARE_BUFFERS = 8,
    /* CUPTI 13.1 adds these. An older one refuses the kind. */
    KIND_CONTEXT_SWITCH = 57,
    SWITCH_STARTS = 1,
};

struct switch_record {
    CUpti_ActivityKind kind;
    uint32_t context;
    uint64_t time;
    uint32_t operation;
};

struct buffer {
    LIST_ENTRY(buffer) link;
    _Alignas(16) uint8_t bytes[BUFFER_SIZE];
};

/* One moment by another tool's clock and by CLOCK_REALTIME. */
struct moment {
    uint64_t foreign;
    int64_t real;
};

static const CUpti_ActivityKind work_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET};

static const struct wm_cupti *traced;
static struct wm_activity_sink listener;
static struct wm_activity_features in_use;
static size_t enabled_work_kinds;
static bool has_raw_clock;
static _Atomic bool has_traced_graphs;
static uint64_t clock_shift;
static uint64_t (*foreign_clock)(void);
static struct moment first_moment;

/* Of the buffer that this thread is reading, where its times are a foreign clock's. */
static _Thread_local struct moment last_moment;
static _Thread_local double foreign_tick;

static const char *name_of_copy(uint8_t kind)
{
    static const char *const names[] = {"memcpy",      "memcpy HtoD", "memcpy DtoH", "memcpy HtoA",
                                        "memcpy AtoH", "memcpy AtoA", "memcpy AtoD", "memcpy DtoA",
                                        "memcpy DtoD", "memcpy HtoH", "memcpy PtoP"};
    return names[kind < sizeof(names) / sizeof(names[0]) ? kind : 0];
}

/* CUPTI reads CLOCK_REALTIME, but CLOCK_MONOTONIC_RAW under WSL. */
static uint64_t shift_to_real_time(const struct wm_cupti *cupti)
{
    uint64_t before = (uint64_t)wm_real_time(), time = 0;
    bool told = cupti->cuptiGetTimestamp(&time) == CUPTI_SUCCESS;
    uint64_t after = (uint64_t)wm_real_time();
    return !told || (time >= before && time <= after) ? 0 : after - time;
}

static struct moment this_moment(void)
{
    /* The quickest of a few readings was not interrupted. */
    struct moment moment = {0};
    int64_t quickest = INT64_MAX;
    for (int reading = 0; reading < 3; reading++) {
        int64_t before = wm_real_time();
        uint64_t foreign = foreign_clock();
        int64_t taken = wm_real_time() - before;
        if (taken < quickest) {
            quickest = taken;
            moment = (struct moment){foreign, before + taken / 2};
        }
    }
    return moment;
}

void wm_activity_note_clock(uint64_t (*clock)(void))
{
    bool is_new = clock != foreign_clock;
    foreign_clock = clock;
    if (clock && is_new)
        first_moment = this_moment();
}

static void read_foreign_clock(void)
{
    foreign_tick = 0;
    if (!foreign_clock || has_raw_clock)
        return;
    last_moment = this_moment();
    foreign_tick = (double)(last_moment.real - first_moment.real) /
                   (double)(last_moment.foreign - first_moment.foreign + 1);
}

/* A time of 0 is unknown. */
static uint64_t shifted(uint64_t time)
{
    if (time && foreign_tick > 0)
        return (uint64_t)(last_moment.real +
                          (int64_t)((double)(int64_t)(time - last_moment.foreign) * foreign_tick));
    return time ? time + clock_shift : 0;
}

/* Later releases only add fields to the end of these records. */
static void translate(const CUpti_Activity *record)
{
#define WORK(kind, from)                                                                           \
    .type = (kind), .device = (from)->deviceId, .context = (from)->contextId,                      \
    .stream = (from)->streamId, .correlation = (from)->correlationId,                              \
    .start = shifted((from)->start), .end = shifted((from)->end), .node = (from)->graphNodeId
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    const CUpti_ActivityContext *context = (const void *)record;
    const struct switch_record *change = (const void *)record;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->graphNodeId &&
        !has_traced_graphs)
        has_traced_graphs = true;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        listener.record(
            &(struct wm_activity){
                WORK(WM_ACTIVITY_KERNEL, kernel),
                .shape = {{(uint32_t)kernel->gridX, (uint32_t)kernel->gridY,
                           (uint32_t)kernel->gridZ},
                          {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY,
                           (uint32_t)kernel->blockZ},
                          (uint32_t)kernel->dynamicSharedMemory},
                .resources = {kernel->registersPerThread, (uint32_t)kernel->staticSharedMemory}},
            kernel->name ? kernel->name : "(unnamed kernel)");
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        listener.record(&(struct wm_activity){WORK(WM_ACTIVITY_COPY, copy)},
                        name_of_copy(copy->copyKind));
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        listener.record(&(struct wm_activity){WORK(WM_ACTIVITY_COPY, peer_copy)},
                        name_of_copy(peer_copy->copyKind));
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        listener.record(&(struct wm_activity){WORK(WM_ACTIVITY_COPY, fill)}, "memset");
    else if (record->kind == CUPTI_ACTIVITY_KIND_CONTEXT)
        listener.record(&(struct wm_activity){.type = WM_ACTIVITY_CONTEXT,
                                              .device = context->deviceId,
                                              .context = context->contextId},
                        NULL);
    else if ((int)record->kind == KIND_CONTEXT_SWITCH)
        listener.record(&(struct wm_activity){.type = change->operation == SWITCH_STARTS
                                                          ? WM_ACTIVITY_SWITCHED_IN
                                                          : WM_ACTIVITY_SWITCHED_OUT,
                                              .context = change->context,
                                              .start = change->time},
                        NULL);
#undef WORK
}

static pthread_mutex_t buffers_lock = PTHREAD_MUTEX_INITIALIZER;
/* Spares are used again, so that a launch seldom meets a page fault or waits for zeroing. */
static LIST_HEAD(, buffer) lent, spares;
static size_t spare_count;

static void CUPTIAPI give_buffer(uint8_t **bytes, size_t *size, size_t *most_records)
{
    pthread_mutex_lock(&buffers_lock);
    struct buffer *buffer = LIST_FIRST(&spares);
    if (buffer) {
        LIST_REMOVE(buffer, link);
        spare_count--;
    }
    if (buffer || (buffer = calloc(1, sizeof(*buffer))))
        LIST_INSERT_HEAD(&lent, buffer, link);
    pthread_mutex_unlock(&buffers_lock);
    *bytes = buffer ? buffer->bytes : NULL;
    *size = buffer ? wm_next_buffer_size(BUFFER_SIZE) : 0;
    *most_records = 0;
}

/* NULL for one that is not warpmeter's. */
static struct buffer *lent_with(const uint8_t *bytes)
{
    pthread_mutex_lock(&buffers_lock);
    struct buffer *buffer = LIST_FIRST(&lent);
    while (buffer && buffer->bytes != bytes)
        buffer = LIST_NEXT(buffer, link);
    pthread_mutex_unlock(&buffers_lock);
    return buffer;
}

static void keep_buffer(struct buffer *buffer, size_t used)
{
    memset(buffer->bytes, 0, used);
    pthread_mutex_lock(&buffers_lock);
    LIST_REMOVE(buffer, link);
    bool is_kept = spare_count < SPARE_BUFFERS;
    if (is_kept)
        LIST_INSERT_HEAD(&spares, buffer, link);
    spare_count += is_kept;
    pthread_mutex_unlock(&buffers_lock);
    if (!is_kept)
        free(buffer);
}

bool wm_activity_has_traced_graphs(void)
{
    return has_traced_graphs;
}

bool wm_activity_has_buffers(void)
{
    pthread_mutex_lock(&buffers_lock);
    bool has_any = !LIST_EMPTY(&lent);
    pthread_mutex_unlock(&buffers_lock);
    return has_any;
}

bool wm_activity_take_back(uint8_t *bytes, size_t used)
{
    struct buffer *buffer = lent_with(bytes);
    if (buffer)
        keep_buffer(buffer, used);
    return buffer;
}

/* Where it is refused, CUPTI zeroes each buffer itself. */
static void promise_zeroed_buffers(const struct wm_cupti *cupti, uint8_t zeroed)
{
    cupti->cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER,
                                     &(size_t){sizeof(zeroed)}, &zeroed);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)size;
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    read_foreign_clock();
    while (used &&
           (result = traced->cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS)
        translate(record);
    wm_activity_take_back(buffer, used);
    size_t dropped = 0;
    struct wm_fault ignored;
    WM_CALL_PLAIN(traced, &ignored, cuptiActivityGetNumDroppedRecords, context, stream, &dropped);
    listener.pause(dropped + (result != CUPTI_ERROR_MAX_LIMIT_REACHED));
}

bool wm_activity_start(const struct wm_cupti *cupti, const struct wm_activity_sink *sink,
                       struct wm_activity_features *features, struct wm_fault *fault)
{
    traced = cupti;
    listener = *sink;
    if (!WM_CALL_PLAIN(cupti, fault, cuptiActivityRegisterCallbacks, give_buffer, take_buffer))
        return false;
    struct wm_fault ignored;
    promise_zeroed_buffers(cupti, true);
    features->raw_clock = features->raw_clock && cupti->cuptiActivityEnableRawTimestamps &&
                          WM_CALL_PLAIN(cupti, &ignored, cuptiActivityEnableRawTimestamps, 1);
    has_raw_clock |= features->raw_clock;
    if (features->everything && !features->raw_clock && !foreign_clock)
        clock_shift = shift_to_real_time(cupti);
    /* A switch has the GPU's time even where kernels have the host's. */
    features->switches = features->switches && features->raw_clock && features->everything;
    in_use = (struct wm_activity_features){.everything = features->everything};
    if (!wm_activity_follow_work(cupti, true, fault) ||
        (features->everything &&
         !WM_CALL_PLAIN(cupti, fault, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONTEXT))) {
        wm_activity_stop(cupti);
        return false;
    }
    in_use.switches = features->switches =
        features->switches && WM_CALL_PLAIN(cupti, &ignored, cuptiActivityEnable,
                                            (CUpti_ActivityKind)KIND_CONTEXT_SWITCH);
    return true;
}

bool wm_activity_follow_work(const struct wm_cupti *cupti, bool on, struct wm_fault *fault)
{
    size_t wanted = !on ? 0 : in_use.everything ? sizeof(work_kinds) / sizeof(work_kinds[0]) : 1;
    for (; enabled_work_kinds < wanted; enabled_work_kinds++)
        if (!WM_CALL_PLAIN(cupti, fault, cuptiActivityEnable, work_kinds[enabled_work_kinds]))
            return false;
    struct wm_fault ignored;
    for (; enabled_work_kinds > wanted; enabled_work_kinds--)
        WM_CALL_PLAIN(cupti, &ignored, cuptiActivityDisable, work_kinds[enabled_work_kinds - 1]);
    return true;
}

void wm_activity_stop(const struct wm_cupti *cupti)
{
    struct wm_fault ignored;
    wm_activity_follow_work(cupti, false, &ignored);
    if (in_use.everything)
        WM_CALL_PLAIN(cupti, &ignored, cuptiActivityDisable, CUPTI_ACTIVITY_KIND_CONTEXT);
    if (in_use.switches)
        WM_CALL_PLAIN(cupti, &ignored, cuptiActivityDisable,
                      (CUpti_ActivityKind)KIND_CONTEXT_SWITCH);
    in_use = (struct wm_activity_features){0};
}

bool wm_activity_flush(const struct wm_cupti *cupti, bool all, struct wm_fault *fault)
{
    return WM_CALL_PLAIN(cupti, fault, cuptiActivityFlushAll,
                         all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

void wm_activity_leave(const struct wm_cupti *cupti)
{
    struct wm_fault ignored;
    if (has_raw_clock)
        WM_CALL_PLAIN(cupti, &ignored, cuptiActivityEnableRawTimestamps, 0);
    has_raw_clock = false;
    if (traced)
        promise_zeroed_buffers(cupti, false);
}
