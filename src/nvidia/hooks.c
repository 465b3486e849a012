#include "nvidia/hooks.h"

#include <errno.h>
#include <pthread.h>

#include "nvidia/api/call_names.h"
#include "nvidia/api/cupti_calls.h"
#include "nvidia/driver.h"

#include <cupti.h>
#include <stdatomic.h>

enum {
    /* Newer libraries have more calls than our headers. */
    MOST_DRIVER_CALLS = 2048,
    /* CUPTI 13.5 adds these. */
    CBID_RECAPTURE = 846,
    CBID_RECAPTURE_PER_THREAD = 847,
};

enum kind {
    UNHOOKED,
    LAUNCH,
    LAUNCH_EX,
    LAUNCH_ONE_BLOCK,
    LAUNCH_GRID,
    LAUNCH_GRID_ASYNC,
    LAUNCH_GRAPH,
    LAUNCH_ON_SEVERAL_GPUS,
    SHARE_MEMORY,
    SET_ACCESS,
    BEGIN_CAPTURE,
    END_CAPTURE,
    CREATE_GRAPH,
    UPDATE_GRAPH,
    SET_NODE,
    SET_OLD_KERNEL_NODE,
    SET_ANY_NODE,
    ENABLE_NODE,
    DESTROY_GRAPH,
    DESTROY_STREAM,
    DESTROY_CONTEXT,
};

struct driver_hook {
    enum kind kind;
    /* The null stream means the thread's own. */
    bool per_thread;
};

#define HOOK(name, kind) [CUPTI_DRIVER_TRACE_CBID_##name] = {kind, false}
#define HOOK_BOTH(name, kind)                                                                      \
    [CUPTI_DRIVER_TRACE_CBID_##name] = {kind, false},                                              \
    [CUPTI_DRIVER_TRACE_CBID_##name##_ptsz] = {kind, true}

/* Calls of one kind begin with the same parameters. */
static const struct driver_hook driver_hooks[] = {
    HOOK_BOTH(cuLaunchKernel, LAUNCH),
    HOOK_BOTH(cuLaunchCooperativeKernel, LAUNCH),
    HOOK_BOTH(cuLaunchKernelEx, LAUNCH_EX),
    HOOK(cuLaunch, LAUNCH_ONE_BLOCK),
    HOOK(cuLaunchGrid, LAUNCH_GRID),
    HOOK(cuLaunchGridAsync, LAUNCH_GRID_ASYNC),
    HOOK_BOTH(cuGraphLaunch, LAUNCH_GRAPH),
    HOOK(cuLaunchCooperativeKernelMultiDevice, LAUNCH_ON_SEVERAL_GPUS),
    HOOK(cuCtxEnablePeerAccess, SHARE_MEMORY),
    HOOK(cuIpcGetMemHandle, SHARE_MEMORY),
    HOOK(cuIpcOpenMemHandle, SHARE_MEMORY),
    HOOK(cuIpcOpenMemHandle_v2, SHARE_MEMORY),
    HOOK(cuMemExportToShareableHandle, SHARE_MEMORY),
    HOOK(cuMemImportFromShareableHandle, SHARE_MEMORY),
    HOOK(cuMemPoolExportPointer, SHARE_MEMORY),
    HOOK(cuMemPoolImportPointer, SHARE_MEMORY),
    HOOK(cuMulticastBindMem, SHARE_MEMORY),
    HOOK(cuMulticastBindAddr, SHARE_MEMORY),
    HOOK(cuImportExternalMemory, SHARE_MEMORY),
    /* These two come before GPUDirect RDMA. */
    HOOK(cuMemGetHandleForAddressRange, SHARE_MEMORY),
    HOOK(cuPointerSetAttribute, SHARE_MEMORY),
    HOOK(cuMemSetAccess, SET_ACCESS),
    HOOK_BOTH(cuStreamBeginCapture, BEGIN_CAPTURE),
    HOOK_BOTH(cuStreamBeginCapture_v2, BEGIN_CAPTURE),
    HOOK_BOTH(cuStreamBeginCaptureToGraph, BEGIN_CAPTURE),
    [CBID_RECAPTURE] = {BEGIN_CAPTURE, false},
    [CBID_RECAPTURE_PER_THREAD] = {BEGIN_CAPTURE, true},
    HOOK_BOTH(cuStreamEndCapture, END_CAPTURE),
    HOOK(cuGraphInstantiate, CREATE_GRAPH),
    HOOK(cuGraphInstantiate_v2, CREATE_GRAPH),
    HOOK(cuGraphInstantiateWithFlags, CREATE_GRAPH),
    HOOK_BOTH(cuGraphInstantiateWithParams, CREATE_GRAPH),
    HOOK(cuGraphExecUpdate, UPDATE_GRAPH),
    HOOK(cuGraphExecUpdate_v2, UPDATE_GRAPH),
    HOOK(cuGraphExecKernelNodeSetParams, SET_OLD_KERNEL_NODE),
    HOOK(cuGraphExecKernelNodeSetParams_v2, SET_NODE),
    HOOK(cuGraphExecMemcpyNodeSetParams, SET_NODE),
    HOOK(cuGraphExecMemsetNodeSetParams, SET_NODE),
    HOOK(cuGraphExecChildGraphNodeSetParams, SET_NODE),
    HOOK(cuGraphExecNodeSetParams, SET_ANY_NODE),
    HOOK(cuGraphNodeSetEnabled, ENABLE_NODE),
    HOOK(cuGraphExecDestroy, DESTROY_GRAPH),
    HOOK(cuStreamDestroy, DESTROY_STREAM),
    HOOK(cuStreamDestroy_v2, DESTROY_STREAM),
    HOOK(cuCtxDestroy, DESTROY_CONTEXT),
    HOOK(cuCtxDestroy_v2, DESTROY_CONTEXT),
    HOOK(cuDevicePrimaryCtxReset, DESTROY_CONTEXT),
    HOOK(cuDevicePrimaryCtxReset_v2, DESTROY_CONTEXT),
    HOOK(cuDevicePrimaryCtxRelease, DESTROY_CONTEXT),
    HOOK(cuDevicePrimaryCtxRelease_v2, DESTROY_CONTEXT),
};

#define DRIVER_HOOK_COUNT (sizeof(driver_hooks) / sizeof(driver_hooks[0]))

static const struct wm_hooks *hooks;
static void (*shutdown_listener)(const struct wm_fault *fault);
/* Callbacks never wait for it, as unsubscribing may wait for them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct wm_cupti *subscribed_to;
static CUpti_SubscriberHandle handle;
static bool is_borrowed;
static _Atomic enum loan {
    NEVER_ENABLED,
    ENABLED,
    IGNORED
} loans[CUPTI_CB_DOMAIN_SIZE][MOST_DRIVER_CALLS];
/* Callbacks stay enabled once they are, borrowed ones too. A thread whose call loses its callback
 * before it returns gets no new correlation id again. */
static bool hears_work;
/* These three are set before their callbacks are enabled. */
static bool waits[MOST_DRIVER_CALLS];
static bool changes_graph[MOST_DRIVER_CALLS];
static CUptiResult (*get_node_id)(CUgraphNode node, uint64_t *id);

static void *named_stream(struct driver_hook hook, CUstream stream)
{
    return stream ? stream : hook.per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

/* For the calls that take a stream first. */
static void *stream_of(struct driver_hook hook, const CUpti_CallbackData *data)
{
    return named_stream(hook, *(const CUstream *)data->functionParams);
}

static struct wm_launch_call describe(struct driver_hook hook, const CUpti_CallbackData *data)
{
    struct wm_launch_call call = {.context = data->context, .correlation = data->correlationId};
    if (hook.kind == LAUNCH) {
        const cuLaunchCooperativeKernel_params *params = data->functionParams;
        call.function = params->f;
        call.stream = params->hStream;
        call.shape = (struct wm_shape){{params->gridDimX, params->gridDimY, params->gridDimZ},
                                       {params->blockDimX, params->blockDimY, params->blockDimZ},
                                       params->sharedMemBytes};
    } else if (hook.kind == LAUNCH_EX) {
        const cuLaunchKernelEx_params *params = data->functionParams;
        const CUlaunchConfig *config = params->config ? params->config : &(CUlaunchConfig){0};
        call.function = params->f;
        call.stream = config->hStream;
        call.shape = (struct wm_shape){{config->gridDimX, config->gridDimY, config->gridDimZ},
                                       {config->blockDimX, config->blockDimY, config->blockDimZ},
                                       config->sharedMemBytes};
    } else if (hook.kind == LAUNCH_GRAPH) {
        const cuGraphLaunch_params *params = data->functionParams;
        call.graph = params->hGraph;
        call.stream = params->hStream;
    } else if (hook.kind == LAUNCH_ONE_BLOCK) {
        call.function = ((const cuLaunch_params *)data->functionParams)->f;
        call.shape = (struct wm_shape){.grid = {1, 1, 1}};
    } else {
        const cuLaunchGridAsync_params *params = data->functionParams;
        call.function = params->f;
        call.stream = hook.kind == LAUNCH_GRID_ASYNC ? params->hStream : NULL;
        call.shape = (struct wm_shape){
            .grid = {(uint32_t)params->grid_width, (uint32_t)params->grid_height, 1}};
    }
    if (call.function)
        call.symbol = data->symbolName ? data->symbolName : "(unnamed kernel)";
    call.stream = named_stream(hook, call.stream);
    return call;
}

static bool replace_graph(struct driver_hook hook, const CUpti_CallbackData *data)
{
    struct wm_launch_call call = describe(hook, data);
    void *instead = hooks->graph_beginning(&call);
    if (instead != call.graph)
        ((cuGraphLaunch_params *)data->functionParams)->hGraph = instead;
    return instead != call.graph;
}

static void on_enter(struct driver_hook hook, const CUpti_CallbackData *data)
{
    if (hook.kind <= LAUNCH_GRAPH) {
        struct wm_launch_call call = describe(hook, data);
        hooks->before_launch(&call);
    } else if (hook.kind == LAUNCH_ON_SEVERAL_GPUS) {
        hooks->launch_on_several_gpus();
    } else if (hook.kind == BEGIN_CAPTURE) {
        hooks->capture_beginning(data->context, stream_of(hook, data));
    } else if (hook.kind == DESTROY_GRAPH) {
        hooks->graph_ending(((const cuGraphExecDestroy_params *)data->functionParams)->hGraphExec);
    } else if (hook.kind == DESTROY_STREAM) {
        hooks->stream_ending(stream_of(hook, data));
    } else if (hook.kind == DESTROY_CONTEXT) {
        hooks->teardown_beginning();
    }
}

/* It has no executable graph where the call left all as they were. */
static struct wm_graph_change graph_change_of(enum kind kind, const void *params)
{
    const cuGraphInstantiateWithFlags_params *create = params;
    const cuGraphExecUpdate_v2_params *update = params;
    const cuGraphExecNodeSetParams_params *set = params;
    const cuGraphNodeSetEnabled_params *enable = params;
#define CHANGE(what, ...)                                                                          \
    (struct wm_graph_change)                                                                       \
    {                                                                                              \
        .kind = (what), .executable = __VA_ARGS__                                                  \
    }
    if (kind == CREATE_GRAPH)
        return CHANGE(WM_GRAPH_CREATED, *create->phGraphExec, .graph = create->hGraph);
    if (kind == UPDATE_GRAPH)
        return CHANGE(WM_GRAPH_UPDATED, update->hGraphExec, .graph = update->hGraph);
    if (kind == SET_NODE || kind == SET_OLD_KERNEL_NODE)
        return CHANGE(kind == SET_NODE ? WM_GRAPH_NODE_SET : WM_GRAPH_OLD_KERNEL_SET,
                      set->hGraphExec, .node = set->hNode, .parameters = set->nodeParams);
    if (kind == SET_ANY_NODE)
        return CHANGE(WM_GRAPH_ANY_NODE_SET, set->hGraphExec, .node = set->hNode,
                      .parameters = set->nodeParams);
    if (kind == ENABLE_NODE)
        return CHANGE(enable->isEnabled ? WM_GRAPH_NODE_ENABLED : WM_GRAPH_NODE_DISABLED,
                      enable->hGraphExec, .node = enable->hNode);
#undef CHANGE
    return (struct wm_graph_change){0};
}

static void on_exit_from(struct driver_hook hook, const CUpti_CallbackData *data)
{
    bool succeeded = *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS;
    if (hook.kind <= LAUNCH_GRAPH) {
        hooks->after_launch(succeeded);
    } else if ((hook.kind == BEGIN_CAPTURE && !succeeded) ||
               (hook.kind == END_CAPTURE &&
                (succeeded || !wm_stream_is_capturing(stream_of(hook, data))))) {
        /* Some errors of cuStreamEndCapture end the capture, and others leave it running. */
        hooks->capture_ended(stream_of(hook, data));
    } else if (hook.kind == DESTROY_CONTEXT) {
        hooks->teardown_ended();
    } else if (succeeded && (hook.kind == SHARE_MEMORY ||
                             (hook.kind == SET_ACCESS &&
                              ((const cuMemSetAccess_params *)data->functionParams)->count > 1))) {
        hooks->memory_shared();
    } else if (succeeded) {
        struct wm_graph_change change = graph_change_of(hook.kind, data->functionParams);
        if (change.executable)
            hooks->graph_changed(&change);
    }
}

static uint64_t id_of_node(CUgraphNode node)
{
    uint64_t id = 0;
    return node && get_node_id(node, &id) == CUPTI_SUCCESS ? id : 0;
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        hooks->context_ending(data->context);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED && hooks->module_loaded) {
        const CUpti_ModuleResourceData *module = data->resourceDescriptor;
        hooks->module_loaded(module->pCubin, module->cubinSize);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED ||
               id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
        const CUpti_GraphData *graph = data->resourceDescriptor;
        hooks->node_created(id_of_node(graph->node), id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED
                                                         ? id_of_node(graph->originalNode)
                                                         : 0);
    }
}

static void *function_of(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    enum kind kind = id < DRIVER_HOOK_COUNT ? driver_hooks[id].kind : UNHOOKED;
    if (kind == LAUNCH)
        return ((const cuLaunchCooperativeKernel_params *)call->functionParams)->f;
    return kind == LAUNCH_EX ? ((const cuLaunchKernelEx_params *)call->functionParams)->f : NULL;
}

static bool begins_or_ends_something(CUpti_CallbackId id)
{
    enum kind kind = id < DRIVER_HOOK_COUNT ? driver_hooks[id].kind : UNHOOKED;
    return kind == BEGIN_CAPTURE || kind == END_CAPTURE || kind == DESTROY_STREAM ||
           kind == DESTROY_CONTEXT;
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    /* Calls made inside another are the driver's, CUPTI's or ours, not the program's. */
    static _Thread_local int depth;
    bool enters = call->callbackSite == CUPTI_API_ENTER;
    enum kind kind = id < DRIVER_HOOK_COUNT ? driver_hooks[id].kind : UNHOOKED;
    if (hooks->capture_changed && kind == (enters ? BEGIN_CAPTURE : END_CAPTURE))
        hooks->capture_changed(enters);
    if (hooks->graph_changing && id < MOST_DRIVER_CALLS && changes_graph[id]) {
        hooks->graph_changing(enters);
    } else if (hooks->host_call && !begins_or_ends_something(id)) {
        hooks->host_call(&(struct wm_host_call){
            .name = call->functionName ?: "",
            .context = call->context,
            .function = function_of(id, call),
            .graph = kind == LAUNCH_GRAPH
                         ? ((const cuGraphLaunch_params *)call->functionParams)->hGraph
                         : NULL,
            .correlation = call->correlationId,
            .waits = id < MOST_DRIVER_CALLS && waits[id],
            .returns = !enters});
    } else if (kind == UNHOOKED || (hooks->host_call && !hooks->teardown_beginning)) {
        return;
    } else if (hooks->graph_launch) {
        struct wm_launch_call launch = describe(driver_hooks[id], call);
        hooks->graph_launch(&launch);
    } else if (enters) {
        if (depth == 0 && driver_hooks[id].kind == LAUNCH_GRAPH &&
            replace_graph(driver_hooks[id], call))
            return;
        if (depth++ == 0)
            on_enter(driver_hooks[id], call);
    } else if (depth > 0) {
        if (depth == 1)
            on_exit_from(driver_hooks[id], call);
        depth--;
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR)
        shutdown_listener(&(struct wm_fault){
            "cuptiFinalize",
            (int)((const CUpti_StateData *)data)->notification.result ?: CUPTI_ERROR_UNKNOWN});
    errno = saved_errno;
}

bool wm_hooks_hear(unsigned domain, unsigned id, const void *data)
{
    enum loan loan =
        domain < CUPTI_CB_DOMAIN_SIZE && id < MOST_DRIVER_CALLS ? loans[domain][id] : NEVER_ENABLED;
    if (loan == ENABLED)
        on_callback(NULL, domain, id, data);
    return loan != NEVER_ENABLED;
}

/* These two need the lock. */
static bool enable(CUpti_CallbackDomain domain, CUpti_CallbackId id, struct wm_fault *fault)
{
    if (subscribed_to && is_borrowed)
        loans[domain][id] = ENABLED;
    return !subscribed_to ||
           WM_CALL_PLAIN(subscribed_to, fault, cuptiEnableCallback, 1, handle, domain, id);
}

static bool enable_wanted(struct wm_fault *fault)
{
    bool ok =
        (!hooks->context_ending ||
         enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, fault)) &&
        (!hooks->module_loaded ||
         enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, fault));
    for (CUpti_CallbackId id = 0; ok && id < DRIVER_HOOK_COUNT; id++) {
        enum kind kind = driver_hooks[id].kind;
        if (((hooks->before_launch && kind != UNHOOKED) ||
             (hooks->graph_launch && kind == LAUNCH_GRAPH) ||
             (hooks->teardown_beginning && begins_or_ends_something(id))) &&
            wm_cupti_knows_driver_call(subscribed_to, id))
            ok = enable(CUPTI_CB_DOMAIN_DRIVER_API, id, fault);
    }
    return ok;
}

bool wm_hooks_borrow(const struct wm_cupti *cupti, void *subscriber, const struct wm_hooks *wanted,
                     struct wm_fault *fault)
{
    pthread_mutex_lock(&lock);
    hooks = wanted;
    handle = subscriber;
    subscribed_to = cupti;
    is_borrowed = true;
    bool enabled = enable_wanted(fault);
    pthread_mutex_unlock(&lock);
    if (!enabled)
        wm_hooks_remove();
    return enabled;
}

bool wm_hooks_install(const struct wm_cupti *cupti, const struct wm_hooks *wanted,
                      struct wm_fault *fault)
{
    pthread_mutex_lock(&lock);
    hooks = wanted;
    bool subscribed = WM_CALL_PLAIN(cupti, fault, cuptiSubscribe, &handle, on_callback, NULL);
    if (subscribed)
        subscribed_to = cupti;
    bool enabled = subscribed && enable_wanted(fault);
    pthread_mutex_unlock(&lock);
    if (subscribed && !enabled)
        wm_hooks_remove();
    return enabled;
}

static bool hear_work(struct wm_fault *fault)
{
    hears_work = true;
    for (CUpti_CallbackId id = 1; id < MOST_DRIVER_CALLS; id++) {
        const char *name = NULL;
        if (subscribed_to->cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) !=
            CUPTI_SUCCESS)
            continue;
        waits[id] = wm_call_waits(name);
        changes_graph[id] = hooks->graph_changing && wm_call_changes_graph(name);
        if ((waits[id] || changes_graph[id] || wm_call_puts_work(name)) &&
            !enable(CUPTI_CB_DOMAIN_DRIVER_API, id, fault))
            return false;
    }
    return true;
}

static bool follow_graphs(struct wm_fault *fault)
{
    bool ok = true;
    if (hooks->node_created && (get_node_id = subscribed_to->cuptiGetGraphNodeId))
        ok = enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, fault) &&
             enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, fault);
    for (CUpti_CallbackId id = 0; ok && hooks->capture_changed && id < DRIVER_HOOK_COUNT; id++)
        if ((driver_hooks[id].kind == BEGIN_CAPTURE || driver_hooks[id].kind == END_CAPTURE) &&
            wm_cupti_knows_driver_call(subscribed_to, id))
            ok = enable(CUPTI_CB_DOMAIN_DRIVER_API, id, fault);
    return ok;
}

bool wm_hooks_follow_work(struct wm_fault *fault)
{
    pthread_mutex_lock(&lock);
    bool ok = !subscribed_to || hears_work || (follow_graphs(fault) && hear_work(fault));
    pthread_mutex_unlock(&lock);
    return ok;
}

void wm_hooks_remove(void)
{
    pthread_mutex_lock(&lock);
    for (CUpti_CallbackDomain domain = 0; is_borrowed && domain < CUPTI_CB_DOMAIN_SIZE; domain++)
        for (CUpti_CallbackId id = 0; id < MOST_DRIVER_CALLS; id++)
            if (loans[domain][id] == ENABLED)
                loans[domain][id] = IGNORED;
    if (subscribed_to && !is_borrowed)
        subscribed_to->cuptiUnsubscribe(handle);
    subscribed_to = NULL;
    is_borrowed = hears_work = false;
    pthread_mutex_unlock(&lock);
}

void wm_hooks_watch_shutdown(void (*listener)(const struct wm_fault *fault))
{
    shutdown_listener = listener ?: shutdown_listener;
    /* An older CUPTI has no such callback. */
    struct wm_fault ignored;
    pthread_mutex_lock(&lock);
    enable(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &ignored);
    pthread_mutex_unlock(&lock);
}
