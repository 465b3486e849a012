/* The fake's activity trace. Records wait for a flush. */
#include "fake/parts.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

#include "base/clock.h"

enum {
    KIND_CONTEXT_SWITCH = 57
};

union record {
    CUpti_ActivityKind kind;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    struct {
        uint32_t kind;
        uint32_t context;
        uint64_t time;
        uint32_t operation;
    } change;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static atomic_bool enabled[KIND_CONTEXT_SWITCH + 1];
static bool raw_clock;
static bool wants_zeroes;
static union record *records;
static size_t record_count;
static CUpti_TimestampCallbackFunc host_clock;
/* As the real one does, it asks for a buffer with the first record. */
static uint8_t *held;
static size_t held_size;
static atomic_bool has_traced_graph;

static void add(union record record)
{
    if (!enabled[record.kind])
        return;
    pthread_mutex_lock(&lock);
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && record.kernel.graphNodeId)
        has_traced_graph = true;
    if (!held)
        request_buffer(&held, &held_size, &(size_t){0});
    REQUIRE((records = reallocarray(records, record_count + 1, sizeof(record))));
    records[record_count++] = record;
    pthread_mutex_unlock(&lock);
}

/* CUPTI's names last as long as the process. */
static const char *lasting(const char *symbol)
{
    static void *symbols;
    int (*compare)(const void *, const void *) = (int (*)(const void *, const void *))strcmp;
    pthread_mutex_lock(&lock);
    char **found = tfind(symbol, &symbols, compare);
    const char *copy = *(found ? found : (char **)tsearch(strdup(symbol), &symbols, compare));
    pthread_mutex_unlock(&lock);
    return copy;
}

static uint64_t real_time_lead(void)
{
    return getenv("FAKE_MONOTONIC") ? 1700000000 * WM_SECOND : 0;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    MAY_FAIL();
    *timestamp = (uint64_t)wm_real_time() - real_time_lead();
    return CUPTI_SUCCESS;
}

/* A program's own clock is taken to tick three times in a nanosecond. */
static uint64_t stamp_of(int64_t gpu_time)
{
    static int64_t first_time;
    static uint64_t first_tick;
    if (raw_clock)
        return (uint64_t)gpu_time;
    if (!host_clock)
        return (uint64_t)gpu_time - FAKE_CLOCK_LEAD - real_time_lead();
    if (!first_time) {
        first_time = wm_real_time() + FAKE_CLOCK_LEAD;
        first_tick = host_clock();
    }
    return first_tick + (uint64_t)(3 * (gpu_time - first_time));
}

void fake_trace(CUcontext context, const char *symbol, unsigned grid, uint64_t work, bool is_heard)
{
    int64_t start, end;
    fake_run_on_gpu(context->gpu, work, &start, &end);
    uint32_t device = (uint32_t)context->gpu, id = device + 1;
    /* As the real ones do, switches come newest first, and have the GPU's time regardless. */
    add((union record){.change = {KIND_CONTEXT_SWITCH, id, (uint64_t)end + FAKE_SWITCH_TIME, 2}});
    add((union record){.change = {KIND_CONTEXT_SWITCH, id, (uint64_t)start - FAKE_SWITCH_TIME, 1}});
#define WORK                                                                                       \
    .start = stamp_of(start), .end = stamp_of(end), .deviceId = device, .contextId = id,           \
    .correlationId = fake_correlation
    if (!symbol)
        add((union record){.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                    .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                    WORK}});
    else if (is_heard && fake_traces_kernels())
        add((union record){.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                      .name = lasting(symbol),
                                      .gridX = (int32_t)grid,
                                      .gridY = 1,
                                      .gridZ = 1,
                                      .blockX = 32,
                                      .blockY = 1,
                                      .blockZ = 1,
                                      .graphNodeId = strcmp(symbol, "node") == 0,
                                      .registersPerThread = FAKE_REGISTERS,
                                      .staticSharedMemory = FAKE_STATIC_SHARED_BYTES,
                                      WORK}});
#undef WORK
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    MAY_FAIL();
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    host_clock = funcTimestamp;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void)
{
    /* Its next launch would fault. */
    REQUIRE(!held && !has_traced_graph);
    for (size_t kind = 0; kind <= KIND_CONTEXT_SWITCH; kind++)
        enabled[kind] = false;
    host_clock = NULL;
    raw_clock = wants_zeroes = false;
    request_buffer = NULL;
    fake_unsubscribe();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableRawTimestamps(uint8_t enable);
CUptiResult cuptiActivityEnableRawTimestamps(uint8_t enable)
{
    MAY_FAIL();
    raw_clock = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attr, size_t *valueSize, void *value)
{
    REQUIRE(attr == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER && *valueSize == 1);
    wants_zeroes = *(uint8_t *)value;
    return CUPTI_SUCCESS;
}

bool fake_traces_kernels(void)
{
    return enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

/* Else nobody could tell whether the launch was traced. */
static void change_alone(CUpti_ActivityKind kind)
{
    if (kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || !fake_setting("FAKE_FRAGILE_TRACE", 0))
        return;
    unsigned launches = fake_launches_begun;
    REQUIRE(launches == fake_launches_ended);
    wm_sleep(500 * WM_MICROSECOND);
    REQUIRE(launches == fake_launches_begun);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    MAY_FAIL();
    change_alone(kind);
    if ((int)kind == KIND_CONTEXT_SWITCH && !fake_setting("FAKE_SWITCHES", 0))
        return CUPTI_ERROR_INVALID_KIND;
    fake_attach_to_launches();
    enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    change_alone(kind);
    enabled[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context, (void)streamId;
    *dropped = (size_t)fake_setting("FAKE_DROPPED_RECORDS", 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    (void)flag;
    MAY_FAIL();
    pthread_mutex_lock(&lock);
    union record *taken = records;
    size_t count = record_count;
    uint8_t *buffer = held;
    size_t size = held_size;
    held = NULL;
    records = NULL;
    record_count = 0;
    pthread_mutex_unlock(&lock);
    for (size_t done = 0; done < count;) {
        if (done)
            request_buffer(&buffer, &size, &(size_t){0});
        REQUIRE(!wants_zeroes || (!*buffer && memcmp(buffer, buffer + 1, size - 1) == 0));
        size_t fitting =
            size / sizeof(*taken) < count - done ? size / sizeof(*taken) : count - done;
        memcpy(buffer, taken + done, fitting * sizeof(*taken));
        complete_buffer(NULL, 0, buffer, size, fitting * sizeof(*taken));
        done += fitting;
    }
    free(taken);
    return CUPTI_SUCCESS;
}
