#include "fake/parts.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

atomic_int fake_captures;
atomic_uint fake_launches_begun, fake_launches_ended;
_Thread_local uint32_t fake_correlation;
static _Thread_local CUcontext stack[8];
static _Thread_local size_t top;
/* The real driver holds a lock of its own during resource callbacks. */
static pthread_mutex_t driver_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void fake_start(void)
{
    fake_in_program = true;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (!path)
        return;
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    REQUIRE(((int (*)(void))dlsym(library, "InitializeInjection"))() == 1);
}

void *fake_context_create(int gpu)
{
    static struct CUctx_st contexts[16];
    static size_t count;
    contexts[count].gpu = gpu;
    return stack[top] = &contexts[count++];
}

void *fake_context_current(void)
{
    return stack[top];
}

void fake_context_use(void *context)
{
    stack[top] = context;
}

void fake_context_break(void)
{
    stack[top]->broken = true;
}

void fake_module_load(const void *cubin, size_t size)
{
    CUpti_ModuleResourceData module = {.pCubin = cubin, .cubinSize = size};
    fake_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                  &(CUpti_ResourceData){.context = stack[top], .resourceDescriptor = &module});
}

static _Atomic uint32_t calls;

void fake_set_correlation(uint32_t id)
{
    calls = id - 1;
}

/* As in the real one, a call that was heard to begin and not to return stays open for good. */
static _Thread_local bool is_stuck;

void fake_tell(CUpti_ApiCallbackSite site, CUpti_CallbackId id, const void *params,
               const char *symbol, CUresult result)
{
    if (site == CUPTI_API_ENTER && !is_stuck)
        fake_correlation = ++calls;
    CUpti_CallbackData data = {.callbackSite = site,
                               .correlationId = fake_correlation,
                               .functionParams = params,
                               .functionReturnValue = &result,
                               .symbolName = symbol,
                               .context = stack[top]};
    fake_report_call(id, &data);
}

static void destroy(CUpti_CallbackId call, CUpti_CallbackId resource, struct fake_stream *stream)
{
    cuStreamDestroy_v2_params params = {(CUstream)stream};
    fake_tell(CUPTI_API_ENTER, call, &params, NULL, CUDA_SUCCESS);
    pthread_mutex_lock(&driver_lock);
    fake_callback(
        CUPTI_CB_DOMAIN_RESOURCE, resource,
        &(CUpti_ResourceData){.context = stack[top], .resourceHandle.stream = params.hStream});
    pthread_mutex_unlock(&driver_lock);
    if (stream && stream->capturing) {
        stream->capturing = false;
        fake_captures--;
    }
    fake_tell(CUPTI_API_EXIT, call, &params, NULL, CUDA_SUCCESS);
}

void fake_stream_destroy(struct fake_stream *stream)
{
    destroy(CUPTI_DRIVER_TRACE_CBID_cuStreamDestroy_v2, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING,
            stream);
}

void fake_context_destroy(void)
{
    destroy(CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
            NULL);
    REQUIRE(!stack[top]->session && !fake_samples_pcs(stack[top]));
    stack[top] = NULL;
}

static char done[256];

void fake_note_done(const char *symbol)
{
    pthread_mutex_lock(&driver_lock);
    size_t length = strlen(done);
    snprintf(done + length, sizeof(done) - length, "%s ", symbol ?: "copy");
    pthread_mutex_unlock(&driver_lock);
}

const char *fake_done(void)
{
    return done;
}

static atomic_uint launch_microseconds;

void fake_slow_launches(unsigned microseconds)
{
    launch_microseconds = microseconds;
}

static void execute(struct fake_kernel *kernel, unsigned grid, struct fake_stream *stream,
                    bool is_graph)
{
    CUcontext context = stream && stream->context ? stream->context : stack[top];
    if (stream && stream->capturing) {
        fake_capture_kernel(stream, kernel, grid);
        return;
    }
    fake_launches_begun++;
    if (launch_microseconds)
        usleep(launch_microseconds);
    pthread_mutex_lock(&driver_lock);
    kernel->runs += fake_count_launch(context, kernel->work, is_graph);
    if (!is_graph)
        fake_note_done(kernel->symbol);
    bool is_heard = fake_launch_begins(is_graph);
    /* It would write its times into a buffer that CUPTI has given to other launches. */
    REQUIRE(is_heard || !is_graph || kernel->writes_no_times);
    if (is_heard && is_graph)
        kernel->writes_no_times = !fake_traces_kernels();
    fake_trace(context, is_graph ? "node" : kernel->symbol, grid, kernel->work, is_heard);
    if (is_heard)
        fake_launch_ends();
    pthread_mutex_unlock(&driver_lock);
    fake_launches_ended++;
    if (context->waiting && context->waiting != stream) {
        context->waiting->waiting = false;
        context->waiting = NULL;
    } else if (stream && stream->waiting) {
        context->waiting = stream;
    }
}

void fake_launch_unseen(struct fake_kernel *kernel)
{
    fake_correlation = ++calls;
    execute(kernel, 1, NULL, false);
}

void fake_launch(struct fake_kernel *kernel, unsigned grid, struct fake_stream *stream)
{
    cuLaunchKernel_params params = {(CUfunction)kernel, grid, 1,   1, 32, 1, 1, 0,
                                    (CUstream)stream,   NULL, NULL};
    fake_tell(CUPTI_API_ENTER, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &params, kernel->symbol,
              CUDA_SUCCESS);
    if (grid)
        execute(kernel, grid, stream, false);
    fake_tell(CUPTI_API_EXIT, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &params, kernel->symbol,
              grid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

void fake_launch_the_old_way(struct fake_kernel *kernel, bool on_several_gpus)
{
    CUpti_CallbackId call = on_several_gpus
                                ? CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernelMultiDevice
                                : CUPTI_DRIVER_TRACE_CBID_cuLaunch;
    cuLaunch_params params = {(CUfunction)kernel};
    fake_tell(CUPTI_API_ENTER, call, &params, kernel->symbol, CUDA_SUCCESS);
    execute(kernel, 1, NULL, false);
    fake_tell(CUPTI_API_EXIT, call, &params, kernel->symbol, CUDA_SUCCESS);
}

void fake_graph_launch(struct fake_kernel *graph, struct fake_stream *stream)
{
    cuGraphLaunch_params params = {(CUgraphExec)graph, (CUstream)stream};
    fake_tell(CUPTI_API_ENTER, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &params, NULL, CUDA_SUCCESS);
    if (!getenv("FAKE_KEEPS_PARAMETERS"))
        graph = (struct fake_kernel *)params.hGraph;
    if (!graph)
        puts("cuGraphLaunch failed");
    else if (fake_graph_begin(graph))
        execute(graph, 1, stream, true);
    fake_tell(CUPTI_API_EXIT, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &params, NULL, CUDA_SUCCESS);
}

void fake_wait(unsigned microseconds)
{
    CUpti_CallbackId id = CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize;
    bool was_heard = fake_calls_back(CUPTI_CB_DOMAIN_DRIVER_API, id);
    fake_tell(CUPTI_API_ENTER, id, NULL, NULL, CUDA_SUCCESS);
    usleep(microseconds);
    is_stuck |= was_heard && !fake_calls_back(CUPTI_CB_DOMAIN_DRIVER_API, id);
    fake_tell(CUPTI_API_EXIT, id, NULL, NULL, CUDA_SUCCESS);
}

void fake_open_peer_memory(void)
{
    fake_tell(CUPTI_API_ENTER, CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle_v2, NULL, NULL,
              CUDA_SUCCESS);
    fake_tell(CUPTI_API_EXIT, CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle_v2, NULL, NULL,
              CUDA_SUCCESS);
}

void fake_copy(uint64_t work)
{
    fake_tell(CUPTI_API_ENTER, CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, NULL, NULL, CUDA_SUCCESS);
    fake_trace(stack[top], NULL, 0, work, true);
    fake_tell(CUPTI_API_EXIT, CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, NULL, NULL, CUDA_SUCCESS);
}

void fake_capture_begin(struct fake_stream *stream, bool seen)
{
    CUpti_CallbackId call =
        seen ? CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2 : CUPTI_DRIVER_TRACE_CBID_INVALID;
    fake_tell(CUPTI_API_ENTER, call, &stream, NULL, CUDA_SUCCESS);
    *stream = (struct fake_stream){.capturing = true};
    fake_captures++;
    fake_tell(CUPTI_API_EXIT, call, &stream, NULL, CUDA_SUCCESS);
}

static void end_capture(struct fake_stream *stream, CUresult result)
{
    fake_tell(CUPTI_API_ENTER, CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, &stream, NULL,
              CUDA_SUCCESS);
    stream->capturing = false;
    fake_captures--;
    fake_tell(CUPTI_API_EXIT, CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, &stream, NULL, result);
}

void fake_capture_spoil(struct fake_stream *stream)
{
    end_capture(stream, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
}

struct fake_kernel *fake_capture_end(struct fake_stream *stream)
{
    end_capture(stream, CUDA_SUCCESS);
    return fake_graph_instantiate(stream->captured);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    MAY_FAIL();
    *device = stack[top]->gpu;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext ctx)
{
    MAY_FAIL();
    stack[++top] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *pctx)
{
    *pctx = stack[top--];
    MAY_FAIL();
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream hStream)
{
    REQUIRE(fake_captures == 0);
    MAY_FAIL();
    if (stack[top]->broken)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    return (CUstream)stack[top]->waiting == hStream ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    MAY_FAIL();
    *pctx = ((struct fake_stream *)hStream)->context ?: stack[top];
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    MAY_FAIL();
    bool capturing = hStream != CU_STREAM_LEGACY && ((struct fake_stream *)hStream)->capturing;
    *captureStatus = capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel)
{
    MAY_FAIL();
    *pFunc = (CUfunction)kernel;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    (void)hfunc;
    *pi = attrib == CU_FUNC_ATTRIBUTE_NUM_REGS ? FAKE_REGISTERS : FAKE_STATIC_SHARED_BYTES;
    return CUDA_SUCCESS;
}
