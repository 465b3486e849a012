// Work for --overhead: windows SECONDS [brief|many]. Threads launch and copy, with kernels that
// wait for each other, and then a graph is replayed far ahead of the GPU. With `brief`, there is
// only a short graph, whose launches are each awaited. With `many`, there are several of those, and
// some are rare or change. It prints how often `count` and `node` ran, as the GPU has counted.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

enum {
    THREADS = 3,
    NODES = 50,
    NODE_CYCLES = 40000,
    GRAPHS = 12,
};

__device__ unsigned long long counts[2];

__global__ void count()
{
    atomicAdd(&counts[0], 1);
}

__global__ void node(int cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
    atomicAdd(&counts[1], 1);
}

__global__ void await(volatile int *flag, int turn)
{
    while (*flag < turn)
        ;
}

__global__ void release(volatile int *flag, int turn)
{
    *flag = turn;
}

static void require(cudaError_t result)
{
    if (result != cudaSuccess)
        std::exit(result);
}

template <typename Step> static void repeat(double seconds, Step step)
{
    auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    for (int turn = 1; std::chrono::steady_clock::now() < end; turn++)
        step(turn);
}

static void launch(double seconds, bool waits)
{
    cudaStream_t own, other;
    int *flag;
    require(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
    require(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    require(cudaMallocAsync(&flag, 2 * sizeof(*flag), own));
    require(cudaMemsetAsync(flag, 0, sizeof(*flag), own));
    require(cudaStreamSynchronize(own));
    repeat(seconds, [&](int turn) {
        if (waits)
            await<<<1, 1, 0, own>>>(flag, turn);
        release<<<1, 1, 0, other>>>(flag, turn);
        for (int i = 0; i < 20; i++)
            count<<<1, 1, 0, own>>>();
        require(cudaMemcpyAsync(flag + 1, flag, sizeof(*flag), cudaMemcpyDeviceToDevice, own));
        require(cudaStreamSynchronize(own));
    });
}

static cudaGraph_t capture(cudaStream_t stream, int cycles)
{
    cudaGraph_t graph;
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < NODES; i++)
        node<<<1, 1, 0, stream>>>(cycles);
    require(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void replay_many(double seconds)
{
    cudaStream_t stream;
    cudaGraphExec_t executables[GRAPHS];
    cudaGraphExecUpdateResultInfo unused;
    require(cudaStreamCreate(&stream));
    cudaGraph_t graph = capture(stream, 0);
    for (cudaGraphExec_t &executable : executables)
        require(cudaGraphInstantiate(&executable, graph));
    repeat(seconds, [&](int turn) {
        if (turn % 9001 == 0)
            require(cudaGraphExecUpdate(executables[1], capture(stream, 1), &unused));
        if (turn % 13001 == 0) {
            require(cudaGraphExecDestroy(executables[2]));
            require(cudaGraphInstantiate(&executables[2], graph));
        }
        require(cudaGraphLaunch(executables[turn % 5003 ? 1 + turn % (GRAPHS - 1) : 0], stream));
        count<<<1, 1, 0, stream>>>();
        require(cudaStreamSynchronize(stream));
    });
}

static void replay(double seconds, bool is_brief)
{
    cudaStream_t stream;
    cudaGraphExec_t executable;
    require(cudaStreamCreate(&stream));
    require(cudaGraphInstantiate(&executable, capture(stream, is_brief ? 0 : NODE_CYCLES)));
    repeat(seconds, [&](int) {
        require(cudaGraphLaunch(executable, stream));
        if (is_brief)
            require(cudaStreamSynchronize(stream));
    });
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? std::atof(argv[1]) : 1;
    bool is_brief = argc > 2;
    // Loading a kernel waits for those that run.
    cudaFuncAttributes unused;
    require(cudaFuncGetAttributes(&unused, count));
    require(cudaFuncGetAttributes(&unused, await));
    require(cudaFuncGetAttributes(&unused, release));
    std::vector<std::thread> threads;
    for (int i = 0; !is_brief && i < THREADS; i++)
        threads.emplace_back(launch, seconds, i == 0);
    for (std::thread &thread : threads)
        thread.join();
    if (is_brief && std::string(argv[2]) == "many")
        replay_many(seconds);
    else
        replay(seconds, is_brief);
    require(cudaDeviceSynchronize());
    unsigned long long counted[2];
    require(cudaMemcpyFromSymbol(counted, counts, sizeof(counted)));
    std::printf("%llu %llu\n", counted[0], counted[1]);
}
