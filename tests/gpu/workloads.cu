// Programs with known answers, for the GPU tests and the benchmark: workloads NAME [COUNT].
#include <cuda.h>
#include <mma.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define CHECK(call) check(#call, static_cast<int>(call))

static void check(const char *call, int result)
{
    if (result == 0)
        return;
    std::printf("%s gave %d\n", call, result);
    std::exit(1);
}

constexpr size_t gib = size_t{1} << 30;

__global__ void tiny(int *count)
{
    atomicAdd(count, 1);
}

__global__ void nccl_like(int *count)
{
    atomicAdd(count, 1);
}

template <int Tag> __global__ void known_copy(float4 *to, const float4 *from)
{
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    to[i] = from[i];
}

// Each round is one add, two multiplies and three fused multiply-adds: 9 FLOPs.
__global__ void known_flops(float *out, float a, int rounds)
{
    float x = out[0];
    for (int i = 0; i < rounds; i++) {
        x = __fmul_rn(__fmul_rn(__fadd_rn(x, a), a), a);
        x = __fmaf_rn(__fmaf_rn(__fmaf_rn(x, a, a), a, a), a, a);
    }
    out[1] = x;
}

// Each warp makes `rounds` loads that are free of bank conflicts.
__global__ void known_shared(float *out, int rounds)
{
    volatile __shared__ float cells[256];
    cells[threadIdx.x] = 1;
    float sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += cells[threadIdx.x];
    out[threadIdx.x] = sum;
}

// Each warp makes one atomic request, on one cache line.
__global__ void known_atomics(int *cells)
{
    atomicAdd(&cells[blockIdx.x * blockDim.x + threadIdx.x], 1);
}

__global__ void tensor_loop(float *out, int rounds)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(a, out[0]);
    fill_fragment(b, out[0]);
    fill_fragment(sum, 0);
    for (int i = 0; i < rounds; i++)
        mma_sync(sum, a, b, sum);
    out[1] = sum.x[0];
}

__global__ void greet()
{
    printf("hello from the GPU\n");
}

// It gives up after about 8 s, so that a failing test cannot hang the GPU.
__global__ void consumer(volatile int *flag, int *saw)
{
    for (long long start = clock64(); !*flag && clock64() - start < 16'000'000'000;)
        ;
    *saw = *flag;
}

__global__ void nccl_receive(volatile int *flag, int *received)
{
    for (long long start = clock64(); !*flag && clock64() - start < 4'000'000'000;)
        ;
    *received += *flag;
    *flag = 0;
}

__global__ void nccl_send(volatile int *flag)
{
    *flag = 1;
}

__global__ void producer(volatile int *flag)
{
    *flag = 1;
}

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
}

template <typename T> static T *zeroed(size_t bytes)
{
    T *memory;
    CHECK(cudaMalloc(&memory, bytes));
    CHECK(cudaMemset(memory, 0, bytes));
    CHECK(cudaDeviceSynchronize());
    return memory;
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void print_count(const int *count)
{
    int value;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&value, count, sizeof(value), cudaMemcpyDefault));
    std::printf("%d\n", value);
    std::fflush(stdout);
}

static void launch_tiny(int *count, long times, cudaStream_t stream = nullptr)
{
    for (long i = 0; i < times; i++)
        tiny<<<1, 1, 0, stream>>>(count);
}

template <int Tag> static void copy(float4 *buffer, size_t bytes, cudaStream_t stream = nullptr)
{
    known_copy<Tag><<<bytes / 16 / 256, 256, 0, stream>>>(buffer, buffer + gib / 16);
}

static long peak_kilobytes()
{
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.rfind("VmHWM:", 0) == 0)
            return std::atol(line.c_str() + 6);
    return 0;
}

// The first launch is not timed, as it holds a profiler's set-up.
static void timed(long times)
{
    int *count = zeroed<int>(4);
    launch_tiny(count, 1);
    CHECK(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    launch_tiny(count, times - 1);
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::printf("{\"seconds\": %g, \"peak_bytes\": %ld}\n", seconds.count() / (times - 1),
                peak_kilobytes() * 1024);
}

static void plain(long times)
{
    int *count = zeroed<int>(4);
    launch_tiny(count, times);
    print_count(count);
}

static void known(long times)
{
    float4 *buffer = zeroed<float4>(2 * gib);
    for (long i = 0; i < times; i++) {
        copy<0>(buffer, gib);
        known_flops<<<1024, 256>>>(&buffer->x, 0.5f, 1000);
        known_shared<<<64, 256>>>(&buffer->x, 100);
        known_atomics<<<64, 256>>>(reinterpret_cast<int *>(buffer));
        tensor_loop<<<528, 256>>>(&buffer->x, 4000);
    }
    CHECK(cudaDeviceSynchronize());
}

static void threads(long times)
{
    float4 *buffer = zeroed<float4>(2 * gib);
    std::vector<std::thread> workers;
    for (int worker = 0; worker < 8; worker++)
        workers.emplace_back([=] {
            cudaStream_t stream = worker < 6 ? new_stream() : cudaStreamPerThread;
            for (long i = 0; i < times; i++)
                worker % 2 ? copy<1>(buffer, gib / 4, stream) : copy<2>(buffer, gib / 8, stream);
            CHECK(cudaStreamSynchronize(stream));
            if (stream != cudaStreamPerThread)
                CHECK(cudaStreamDestroy(stream));
        });
    for (auto &worker : workers)
        worker.join();
}

static void graphs(long times)
{
    float4 *buffer = zeroed<float4>(2 * gib);
    int *count = zeroed<int>(4);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    launch_tiny(count, 1, stream);
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    copy<0>(buffer, gib, stream);
    usleep(300'000);
    launch_tiny(count, 2, stream);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    for (long i = 0; i < times; i++) {
        CHECK(cudaGraphLaunch(executable, stream));
        launch_tiny(count, 1, stream);
    }
    print_count(count);
}

static void graph_of_flops(long times)
{
    float *cells = zeroed<float>(8);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    known_flops<<<1, 32, 0, stream>>>(cells, 0.5f, 1000);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    for (long i = 0; i < times; i++)
        CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaDeviceSynchronize());
}

static void launch_calls(long)
{
    int *count = zeroed<int>(4);
    void *arguments[] = {&count};
    cudaLaunchConfig_t config = {dim3(2), dim3(1)};
    CHECK(cudaLaunchKernelEx(&config, tiny, count));
    CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(tiny), dim3(3), dim3(1), arguments));
    tiny<<<1, 4096>>>(count);
    cudaGetLastError();
    tiny<<<4, 1>>>(count);
    print_count(count);
}

static void side_effects(long times)
{
    int *mapped;
    CHECK(cudaHostAlloc(&mapped, sizeof(*mapped), cudaHostAllocMapped));
    *mapped = 0;
    for (long i = 0; i < times; i++) {
        launch_tiny(mapped, 1);
        greet<<<1, 1>>>();
        nccl_like<<<1, 1>>>(mapped);
    }
    print_count(mapped);
}

static void dependent(long)
{
    int *cells = zeroed<int>(12);
    // Loading a kernel waits for the running ones.
    producer<<<1, 1>>>(cells + 2);
    CHECK(cudaDeviceSynchronize());
    cudaStream_t first = new_stream(), second = new_stream();
    consumer<<<1, 1, 0, first>>>(cells, cells + 1);
    producer<<<1, 1, 0, second>>>(cells);
    print_count(cells + 1);
}

static void exchange(long times)
{
    int *cells = zeroed<int>(16);
    // Loading a kernel waits for the running ones.
    nccl_send<<<1, 1>>>(cells + 2);
    CHECK(cudaDeviceSynchronize());
    cudaStream_t first = new_stream(), second = new_stream();
    for (long i = 0; i < times; i++) {
        launch_tiny(cells + 3, 1, first);
        nccl_receive<<<1, 1, 0, first>>>(cells, cells + 1);
        nccl_send<<<1, 1, 0, second>>>(cells);
    }
    print_count(cells + 1);
}

static void shared_memory(long times)
{
    int *count = zeroed<int>(4);
    cudaIpcMemHandle_t handle;
    CHECK(cudaIpcGetMemHandle(&handle, count));
    launch_tiny(count, times);
    print_count(count);
}

static void children(long times)
{
    for (int i = 0; i < 3; i++)
        if (fork() == 0) {
            plain(times);
            std::exit(0);
        }
    while (wait(nullptr) > 0)
        ;
}

static void contexts(long times)
{
    plain(times);
    CUcontext second;
#if CUDA_VERSION >= 13000
    CHECK(cuCtxCreate(&second, nullptr, 0, 0));
#else
    CHECK(cuCtxCreate(&second, 0, 0));
#endif
    plain(times);
    CHECK(cuCtxDestroy(second));
    CHECK(cudaSetDevice(0));
    plain(times);
    CHECK(cudaDeviceReset());
    plain(times);
}

static void crash(long times)
{
    plain(times);
    std::raise(SIGKILL);
}

static void illegal_address(long times)
{
    plain(times);
    launch_tiny(nullptr, 1);
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    std::exit(5);
}

static void bursts(long times)
{
    float4 *buffer = zeroed<float4>(2 * gib);
    for (long i = 0; i < times; i++) {
        usleep(10'000);
        copy<0>(buffer, gib);
        CHECK(cudaDeviceSynchronize());
    }
}

// About 25 ms each, on one SM.
static void spins(long times)
{
    for (long i = 0; i < times; i++) {
        spin<<<1, 32>>>(50'000'000);
        CHECK(cudaDeviceSynchronize());
        usleep(10'000);
    }
}

static void hog(long seconds)
{
    float4 *buffer = zeroed<float4>(2 * gib);
    std::puts("ready");
    std::fflush(stdout);
    for (time_t end = time(nullptr) + seconds; time(nullptr) <= end;) {
        for (int i = 0; i < 20; i++)
            copy<1>(buffer, gib);
        CHECK(cudaDeviceSynchronize());
    }
}

static void ranges(long times)
{
    nvtxRangePushA("warmup");
    float4 *buffer = zeroed<float4>(2 * gib);
    copy<1>(buffer, gib);
    nvtxRangePop();
    for (long i = 0; i < times; i++) {
        nvtxRangePushW(L"step");
        nvtxRangePushA("forward");
        copy<0>(buffer, gib);
        nvtxRangePop();
        nvtxRangePushA("backward");
        std::thread([=] { copy<2>(buffer, gib / 2); }).join();
        nvtxRangePop();
        CHECK(cudaMemcpy(buffer, buffer + gib / 16, gib / 4, cudaMemcpyDefault));
        CHECK(cudaDeviceSynchronize());
        nvtxRangePop();
    }
}

// Memory-bound and compute-bound work, with one line of timing.
static void timed_mix(long times)
{
    float4 *buffer = zeroed<float4>(2 * gib);
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < times; i++) {
        copy<0>(buffer, gib);
        tensor_loop<<<528, 256>>>(&buffer->x, 4000);
    }
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::printf("{\"seconds\": %g}\n", seconds.count() / times);
}

int main(int argc, char **argv)
{
#define WORKLOAD(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    const std::map<std::string, void (*)(long)> workloads = {
        WORKLOAD(timed),        WORKLOAD(plain),        WORKLOAD(known),
        WORKLOAD(threads),      WORKLOAD(graphs),       WORKLOAD(launch_calls),
        WORKLOAD(side_effects), WORKLOAD(dependent),    WORKLOAD(children),
        WORKLOAD(contexts),     WORKLOAD(crash),        WORKLOAD(illegal_address),
        WORKLOAD(bursts),       WORKLOAD(spins),        WORKLOAD(hog),
        WORKLOAD(ranges),       WORKLOAD(timed_mix),    WORKLOAD(graph_of_flops),
        WORKLOAD(exchange),     WORKLOAD(shared_memory)};
    auto workload = workloads.find(argc > 1 ? argv[1] : "");
    if (workload == workloads.end())
        return 2;
    workload->second(argc > 2 ? std::atol(argv[2]) : 1);
}
