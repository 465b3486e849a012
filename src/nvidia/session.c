/* This uses cuptiProfiler*, not the newer cuptiRangeProfiler*, which wraps the same machinery but
 * cannot leave out a launch without ending the pass, at 11 ms each time. */
#include "nvidia/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "nvidia/api/cupti_calls.h"

enum {
    RANGE_NAME_SIZE = 24
};

struct wm_session {
    const struct wm_cupti *cupti;
    CUcontext context;
    struct wm_session_options options;
    CUpti_Profiler_CounterDataImageOptions layout;
    struct wm_bytes image;
    struct wm_bytes scratch;
    const struct wm_setup *config;
    size_t ranges_pushed;
    bool begun;
    bool in_pass;
};

/* For the calls that take nothing but the context. */
#define CONTEXT_CALL(session, fault, name, last_field)                                             \
    WM_CALL(                                                                                       \
        (session)->cupti, fault, cuptiProfiler##name,                                              \
        (&(CUpti_Profiler_##name##_Params){WM_PARAMS(CUpti_Profiler_##name##_Params, last_field),  \
                                           .ctx = (session)->context}))

static bool clear_image(struct wm_session *session, struct wm_fault *fault)
{
    CUpti_Profiler_CounterDataImage_Initialize_Params image = {
        WM_PARAMS(CUpti_Profiler_CounterDataImage_Initialize_Params, pCounterDataImage),
        .sizeofCounterDataImageOptions = session->layout.structSize, .pOptions = &session->layout,
        .counterDataImageSize = session->image.size, .pCounterDataImage = session->image.data};
    return WM_CALL(session->cupti, fault, cuptiProfilerCounterDataImageInitialize, &image);
}

static bool index_image(struct wm_session *session, struct wm_fault *fault)
{
    CUpti_Profiler_CounterDataImage_InitializeScratchBuffer_Params scratch = {
        WM_PARAMS(CUpti_Profiler_CounterDataImage_InitializeScratchBuffer_Params,
                  pCounterDataScratchBuffer),
        .counterDataImageSize = session->image.size, .pCounterDataImage = session->image.data,
        .counterDataScratchBufferSize = session->scratch.size,
        .pCounterDataScratchBuffer = session->scratch.data};
    return WM_CALL(session->cupti, fault, cuptiProfilerCounterDataImageInitializeScratchBuffer,
                   &scratch);
}

static bool create_image(struct wm_session *session, const struct wm_setup *setup,
                         struct wm_fault *fault)
{
    session->layout = (CUpti_Profiler_CounterDataImageOptions){
        WM_PARAMS(CUpti_Profiler_CounterDataImageOptions, maxRangeNameLength),
        .pCounterDataPrefix = setup->layout.data, .counterDataPrefixSize = setup->layout.size,
        /* One to spare, so that a range which is not ours shows in the count. */
        .maxNumRanges = (uint32_t)session->options.capacity + 1,
        .maxNumRangeTreeNodes = (uint32_t)session->options.capacity + 1,
        .maxRangeNameLength = RANGE_NAME_SIZE};
    CUpti_Profiler_CounterDataImage_CalculateSize_Params image = {
        WM_PARAMS(CUpti_Profiler_CounterDataImage_CalculateSize_Params, counterDataImageSize),
        .sizeofCounterDataImageOptions = session->layout.structSize, .pOptions = &session->layout};
    if (!WM_CALL(session->cupti, fault, cuptiProfilerCounterDataImageCalculateSize, &image) ||
        !wm_bytes_allocate(&session->image, image.counterDataImageSize, fault) ||
        !clear_image(session, fault))
        return false;

    CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize_Params scratch = {
        WM_PARAMS(CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize_Params,
                  counterDataScratchBufferSize),
        .counterDataImageSize = session->image.size, .pCounterDataImage = session->image.data};
    return WM_CALL(session->cupti, fault, cuptiProfilerCounterDataImageCalculateScratchBufferSize,
                   &scratch) &&
           wm_bytes_allocate(&session->scratch, scratch.counterDataScratchBufferSize, fault) &&
           index_image(session, fault);
}

static bool begin(struct wm_session *session, const struct wm_setup *setup, struct wm_fault *fault)
{
    const struct wm_session_options *options = &session->options;
    /* Each reserved range costs 1.1 MB of GPU memory and 1.5 MB of the host's, and a pass holds
     * twice as many as are reserved. */
    size_t reserved = options->roomy ? options->capacity : (options->capacity + 1) / 2;
    bool is_rerun = setup->passes > 1 && options->pass != WM_EVERY_PASS;
    CUpti_Profiler_BeginSession_Params params = {
        WM_PARAMS(CUpti_Profiler_BeginSession_Params, maxLaunchesPerPass),
        .ctx = session->context,
        .counterDataImageSize = session->image.size,
        .pCounterDataImage = session->image.data,
        .counterDataScratchBufferSize = session->scratch.size,
        .pCounterDataScratchBuffer = session->scratch.data,
        .range = options->method == WM_METHOD_RANGE ? CUPTI_UserRange : CUPTI_AutoRange,
        .replayMode = options->method == WM_METHOD_REPLAY ? CUPTI_KernelReplay
                      : is_rerun                          ? CUPTI_ApplicationReplay
                                                          : CUPTI_UserReplay,
        .maxRangesPerPass = reserved,
        .maxLaunchesPerPass = options->capacity};
    session->begun = WM_CALL(session->cupti, fault, cuptiProfilerBeginSession, &params);
    return session->begun;
}

struct wm_session *wm_session_begin(const struct wm_cupti *cupti, void *context,
                                    const struct wm_setup *setup,
                                    const struct wm_session_options *options,
                                    struct wm_fault *fault)
{
    struct wm_session *session = malloc(sizeof(*session));
    if (!session) {
        wm_succeeded(fault, "malloc", ENOMEM);
        return NULL;
    }
    *session = (struct wm_session){.cupti = cupti, .context = context, .options = *options};
    if (create_image(session, setup, fault) && begin(session, setup, fault))
        return session;
    wm_session_end(session);
    return NULL;
}

void wm_session_end(struct wm_session *session)
{
    if (!session)
        return;
    struct wm_fault ignored;
    if (session->in_pass)
        CONTEXT_CALL(session, &ignored, EndPass, allPassesSubmitted);
    if (session->config)
        CONTEXT_CALL(session, &ignored, UnsetConfig, ctx);
    /* A session that would not end may still write to its image. */
    if (!session->begun || CONTEXT_CALL(session, &ignored, EndSession, ctx)) {
        free(session->image.data);
        free(session->scratch.data);
    }
    free(session);
}

static bool set_config(struct wm_session *session, const struct wm_setup *config,
                       struct wm_fault *fault)
{
    if (session->config == config)
        return true;
    if (session->config && !CONTEXT_CALL(session, fault, UnsetConfig, ctx))
        return false;
    CUpti_Profiler_SetConfig_Params params = {
        WM_PARAMS(CUpti_Profiler_SetConfig_Params, targetNestingLevel),
        .ctx = session->context,
        .pConfig = config->config.data,
        .configSize = config->config.size,
        .minNestingLevel = 1,
        .numNestingLevels = 1,
        .passIndex = session->options.pass == WM_EVERY_PASS ? 0 : session->options.pass,
        .targetNestingLevel = 1};
    session->config =
        WM_CALL(session->cupti, fault, cuptiProfilerSetConfig, &params) ? config : NULL;
    return session->config != NULL;
}

bool wm_batch_open(struct wm_session *session, const struct wm_setup *config,
                   const struct wm_bytes *earlier, struct wm_fault *fault)
{
    if (earlier && earlier->size != session->image.size)
        return wm_succeeded(fault, "continuing the earlier run's batch", EINVAL);
    if (earlier)
        memcpy(session->image.data, earlier->data, earlier->size);
    if ((!earlier && !clear_image(session, fault)) || !index_image(session, fault) ||
        !set_config(session, config, fault))
        return false;
    session->ranges_pushed = 0;
    if (session->options.method == WM_METHOD_REPLAY)
        return true;
    session->in_pass = CONTEXT_CALL(session, fault, BeginPass, ctx);
    return session->in_pass;
}

bool wm_batch_before_launch(struct wm_session *session, struct wm_fault *fault)
{
    if (!CONTEXT_CALL(session, fault, EnableProfiling, ctx))
        return false;
    if (session->options.method != WM_METHOD_RANGE)
        return true;
    /* Ranges of one name would be merged. */
    char name[RANGE_NAME_SIZE];
    snprintf(name, sizeof(name), "%zu", session->ranges_pushed++);
    CUpti_Profiler_PushRange_Params push = {
        WM_PARAMS(CUpti_Profiler_PushRange_Params, rangeNameLength), .ctx = session->context,
        .pRangeName = name};
    return WM_CALL(session->cupti, fault, cuptiProfilerPushRange, &push);
}

bool wm_batch_after_launch(struct wm_session *session, struct wm_fault *fault)
{
    bool popped =
        session->options.method != WM_METHOD_RANGE || CONTEXT_CALL(session, fault, PopRange, ctx);
    return CONTEXT_CALL(session, fault, DisableProfiling, ctx) && popped;
}

bool wm_batch_next_pass(struct wm_session *session, struct wm_fault *fault)
{
    /* The passes of a range are joined by its name. */
    session->ranges_pushed = 0;
    session->in_pass = CONTEXT_CALL(session, fault, EndPass, allPassesSubmitted) &&
                       CONTEXT_CALL(session, fault, BeginPass, ctx);
    return session->in_pass;
}

/* A count of the ranges cannot show a loss in a later pass, since the first has made them all. */
static bool flush(struct wm_session *session, struct wm_fault *fault)
{
    CUpti_Profiler_FlushCounterData_Params params = {
        WM_PARAMS(CUpti_Profiler_FlushCounterData_Params, numTraceBytesDropped),
        .ctx = session->context};
    return WM_CALL(session->cupti, fault, cuptiProfilerFlushCounterData, &params) &&
           wm_succeeded(fault, "keeping all of a batch's counters",
                        params.numRangesDropped || params.numTraceBytesDropped ? ENOBUFS : 0);
}

const struct wm_bytes *wm_batch_close(struct wm_session *session, size_t *ranges,
                                      struct wm_fault *fault)
{
    if (session->in_pass) {
        session->in_pass = false;
        if (!CONTEXT_CALL(session, fault, EndPass, allPassesSubmitted) || !flush(session, fault))
            return NULL;
    }
    NVPW_CounterData_GetNumRanges_Params count = {
        WM_PARAMS(NVPW_CounterData_GetNumRanges_Params, numRanges),
        .pCounterDataImage = session->image.data};
    if (!WM_CALL(session->cupti, fault, NVPW_CounterData_GetNumRanges, &count))
        return NULL;
    *ranges = count.numRanges;
    return &session->image;
}
