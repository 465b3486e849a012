/* CUDA graphs, and the driver's calls on them. An executable graph is a copy of its source. */
#include "fake/parts.h"

#include <pthread.h>

enum {
    MOST_GRAPHS = 64,
    MOST_NODES = 640
};

struct CUgraphNode_st {
    CUgraphNodeType type;
    /* It stands for the function, and its work for the arguments. */
    struct fake_kernel kernel;
    unsigned grid;
    CUevent event;
    bool disabled;
    /* Else it follows the node before it. */
    bool is_root;
};

struct fake_graph {
    struct fake_kernel whole;
    bool in_use;
    struct fake_graph *source;
    size_t count;
    struct CUgraphNode_st nodes[MOST_NODES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fake_graph graphs[MOST_GRAPHS];

static struct fake_graph *copy_of(struct fake_graph *source)
{
    pthread_mutex_lock(&lock);
    struct fake_graph *graph = graphs;
    while (graph->in_use)
        REQUIRE(++graph < graphs + MOST_GRAPHS);
    *graph = source ? *source : (struct fake_graph){0};
    graph->in_use = true;
    graph->source = source;
    pthread_mutex_unlock(&lock);
    return graph;
}

static CUresult release(void *handle)
{
    pthread_mutex_lock(&lock);
    REQUIRE(((struct fake_graph *)handle)->in_use);
    *(struct fake_graph *)handle = (struct fake_graph){0};
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

static CUgraphNode add_node(void *handle, struct CUgraphNode_st node)
{
    struct fake_graph *graph = handle;
    REQUIRE(graph->count < MOST_NODES);
    graph->nodes[graph->count] = node;
    return &graph->nodes[graph->count++];
}

static CUgraphNode capture(struct fake_stream *stream, struct CUgraphNode_st node)
{
    node.is_root = stream->branches;
    stream->branches = false;
    return add_node(stream->captured = stream->captured ?: copy_of(NULL), node);
}

void fake_capture_kernel(struct fake_stream *stream, const struct fake_kernel *kernel,
                         unsigned grid)
{
    capture(stream, (struct CUgraphNode_st){
                        .kernel = {.symbol = kernel->symbol, .work = kernel->work}, .grid = grid});
}

void fake_capture_other(struct fake_stream *stream, bool on_host)
{
    capture(stream, (struct CUgraphNode_st){.type = on_host ? CU_GRAPH_NODE_TYPE_HOST
                                                            : CU_GRAPH_NODE_TYPE_MEMCPY});
}

/* For a call that has made or changed the graph. */
static void tell(CUpti_CallbackId id, const void *params, struct fake_graph *graph)
{
    fake_tell(CUPTI_API_ENTER, id, params, NULL, CUDA_SUCCESS);
    graph->whole.writes_no_times = false;
    graph->whole.work = 0;
    for (size_t i = 0; i < graph->count; i++)
        graph->whole.work += graph->nodes[i].disabled ? 0 : graph->nodes[i].kernel.work;
    fake_tell(CUPTI_API_EXIT, id, params, NULL, CUDA_SUCCESS);
}

struct fake_kernel *fake_graph_instantiate(struct fake_graph *source)
{
    struct fake_graph *graph = copy_of(source ?: copy_of(NULL));
    tell(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
         &(cuGraphInstantiateWithFlags_params){(CUgraphExec *)&graph, (CUgraph)graph->source, 0},
         graph);
    return &graph->whole;
}

void fake_graph_update(struct fake_kernel *executable, struct fake_kernel *like)
{
    struct fake_graph *graph = (struct fake_graph *)executable;
    struct fake_graph *source = ((struct fake_graph *)like)->source;
    REQUIRE(graph->count == source->count);
    for (size_t i = 0; i < graph->count; i++) {
        bool disabled = graph->nodes[i].disabled;
        graph->nodes[i] = source->nodes[i];
        graph->nodes[i].disabled = disabled;
    }
    tell(CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2,
         &(cuGraphExecUpdate_v2_params){(CUgraphExec)graph, (CUgraph)source, NULL}, graph);
}

static CUDA_KERNEL_NODE_PARAMS params_of(CUgraphNode node)
{
    return (CUDA_KERNEL_NODE_PARAMS){.func = (CUfunction)&node->kernel,
                                     .gridDimX = node->grid,
                                     .gridDimY = 1,
                                     .gridDimZ = 1,
                                     .blockDimX = 32,
                                     .blockDimY = 1,
                                     .blockDimZ = 1,
                                     .sharedMemBytes =
                                         (unsigned)fake_setting("FAKE_NODE_SHARED_BYTES", 0)};
}

void fake_graph_set_node(struct fake_kernel *executable, size_t index, unsigned grid, uint64_t work)
{
    struct fake_graph *graph = (struct fake_graph *)executable;
    CUgraphNode node = &graph->nodes[index], handle = &graph->source->nodes[index];
    node->disabled = !grid;
    node->grid = grid;
    node->kernel.work = work;
    CUDA_KERNEL_NODE_PARAMS params = params_of(node);
    if (!grid)
        tell(CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled,
             &(cuGraphNodeSetEnabled_params){(CUgraphExec)graph, handle, 0}, graph);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        tell(CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemcpyNodeSetParams,
             &(cuGraphExecMemcpyNodeSetParams_params){.hGraphExec = (CUgraphExec)graph,
                                                      .hNode = handle,
                                                      .copyParams = &(CUDA_MEMCPY3D){0}},
             graph);
    else
        tell(CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2,
             &(cuGraphExecKernelNodeSetParams_v2_params){(CUgraphExec)graph, handle, &params},
             graph);
}

bool fake_graph_begin(const struct fake_kernel *executable)
{
    /* The library's tests give a kernel for a graph. */
    if ((uintptr_t)executable - (uintptr_t)graphs >= sizeof(graphs))
        return true;
    const struct fake_graph *graph = (const struct fake_graph *)executable;
    bool has_work = false;
    for (const struct CUgraphNode_st *node = graph->nodes; node < graph->nodes + graph->count;
         node++) {
        if (node->event)
            node->event->recorded = true;
        else if (!node->disabled)
            fake_note_done(node->kernel.symbol);
        has_work |= !node->event;
    }
    return has_work;
}

static struct fake_stream *stream_of(CUstream stream)
{
    return stream == CU_STREAM_LEGACY ? NULL : (struct fake_stream *)stream;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned int flags)
{
    (void)flags;
    MAY_FAIL();
    *phGraph = (CUgraph)copy_of(NULL);
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *phGraphClone, CUgraph originalGraph)
{
    MAY_FAIL();
    *phGraphClone = (CUgraph)copy_of((struct fake_graph *)originalGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    return release(hGraph);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    (void)flags;
    MAY_FAIL();
    *phGraphExec = (CUgraphExec)fake_graph_instantiate((struct fake_graph *)hGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    MAY_FAIL();
    fake_graph_launch((struct fake_kernel *)hGraphExec, stream_of(hStream));
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    tell(CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy, &hGraphExec, (struct fake_graph *)hGraphExec);
    return release(hGraphExec);
}

void fake_graph_destroy(struct fake_kernel *executable)
{
    release(((struct fake_graph *)executable)->source);
    cuGraphExecDestroy((CUgraphExec)executable);
}

CUresult cuGraphExecGetFlags(CUgraphExec hGraphExec, cuuint64_t *flags)
{
    (void)hGraphExec;
    *flags = getenv("FAKE_DEVICE_GRAPHS") ? CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH : 0;
    return CUDA_SUCCESS;
}

/* Last to first, since nothing promises their order. */
CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes)
{
    MAY_FAIL();
    struct fake_graph *graph = (struct fake_graph *)hGraph;
    REQUIRE(!nodes || *numNodes == graph->count);
    *numNodes = graph->count;
    for (size_t i = 0; nodes && i < graph->count; i++)
        nodes[i] = &graph->nodes[graph->count - 1 - i];
    return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges_v2(CUgraph hGraph, CUgraphNode *from, CUgraphNode *to,
                            CUgraphEdgeData *edgeData, size_t *numEdges)
{
    REQUIRE(!from || edgeData);
    MAY_FAIL();
    struct fake_graph *graph = (struct fake_graph *)hGraph;
    *numEdges = 0;
    for (size_t i = 1; i < graph->count; i++) {
        if (from && !graph->nodes[i].is_root) {
            from[*numEdges] = &graph->nodes[i - 1];
            to[*numEdges] = &graph->nodes[i];
        }
        *numEdges += !graph->nodes[i].is_root;
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type)
{
    MAY_FAIL();
    *type = hNode->type;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *phNode, CUgraphNode hOriginalNode,
                                CUgraph hClonedGraph)
{
    MAY_FAIL();
    struct fake_graph *clone = (struct fake_graph *)hClonedGraph;
    size_t index =
        ((uintptr_t)hOriginalNode - (uintptr_t)clone->source->nodes) / sizeof(*hOriginalNode);
    if (index >= clone->count)
        return CUDA_ERROR_INVALID_VALUE;
    *phNode = &clone->nodes[index];
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    MAY_FAIL();
    *nodeParams = params_of(hNode);
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode hNode, const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    MAY_FAIL();
    hNode->kernel = *(struct fake_kernel *)nodeParams->func;
    hNode->grid = nodeParams->gridDimX;
    return CUDA_SUCCESS;
}

/* Every kernel node is cooperative, so that one whose launch lacks that shows. */
CUresult cuGraphKernelNodeGetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr,
                                       CUkernelNodeAttrValue *value_out)
{
    (void)hNode;
    if (attr != CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        return CUDA_ERROR_INVALID_VALUE;
    value_out->cooperative = 1;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode dst, CUgraphNode src)
{
    (void)dst, (void)src;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode hNode, CUDA_MEMCPY3D *nodeParams)
{
    (void)hNode;
    MAY_FAIL();
    *nodeParams = (CUDA_MEMCPY3D){.WidthInBytes = 1, .Height = 1, .Depth = 1};
    return CUDA_SUCCESS;
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode hNode, const CUDA_MEMCPY3D *nodeParams)
{
    REQUIRE(hNode->type == CU_GRAPH_NODE_TYPE_MEMCPY && nodeParams);
    MAY_FAIL();
    return CUDA_SUCCESS;
}

#define REQUIRE_CHAIN(graph)                                                                       \
    REQUIRE(((struct fake_graph *)(graph))->count                                                  \
                ? numDependencies == 1 &&                                                          \
                      *dependencies == &((struct fake_graph *)(graph))                             \
                                            ->nodes[((struct fake_graph *)(graph))->count - 1]     \
                : numDependencies == 0)

CUresult cuGraphAddKernelNode_v2(CUgraphNode *phGraphNode, CUgraph hGraph,
                                 const CUgraphNode *dependencies, size_t numDependencies,
                                 const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    REQUIRE_CHAIN(hGraph);
    *phGraphNode = add_node(hGraph, (struct CUgraphNode_st){0});
    return cuGraphKernelNodeSetParams_v2(*phGraphNode, nodeParams);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMCPY3D *copyParams, CUcontext ctx)
{
    REQUIRE_CHAIN(hGraph);
    REQUIRE(copyParams && ctx);
    *phGraphNode = add_node(hGraph, (struct CUgraphNode_st){.type = CU_GRAPH_NODE_TYPE_MEMCPY});
    return CUDA_SUCCESS;
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                   const CUgraphNode *dependencies, size_t numDependencies,
                                   CUevent event)
{
    REQUIRE_CHAIN(hGraph);
    MAY_FAIL();
    *phGraphNode = add_node(
        hGraph, (struct CUgraphNode_st){.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = event});
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc)
{
    MAY_FAIL();
    *name = ((struct fake_kernel *)hfunc)->symbol;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    (void)attribute, (void)ptr;
    MAY_FAIL();
    *(unsigned *)data = CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra)
{
    (void)kernelParams, (void)extra;
    REQUIRE(config->numAttrs == 1 && config->attrs->value.cooperative);
    MAY_FAIL();
    fake_launch((struct fake_kernel *)f, config->gridDimX, stream_of(config->hStream));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
    (void)dst, (void)src, (void)ByteCount, (void)hStream;
    MAY_FAIL();
    fake_note_done(NULL);
    return CUDA_SUCCESS;
}
