// Short kernels that read a known amount from DRAM, for judging the solver. Each case is an NVTX
// range, and prints the bytes that each of its kernels read as a line of JSON.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include <nvtx3/nvToolsExt.h>

namespace
{
constexpr size_t MIB = 1 << 20, POOL = 4096 * MIB;
char *pool;
size_t cursor;
std::map<std::string, size_t> bytes_read;
} // namespace

__device__ int sink;

__device__ void read_all(const int4 *from, size_t count)
{
    int sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        int4 four = from[i];
        sum += four.x + four.y + four.z + four.w;
    }
    if (sum == 1)
        sink = sum;
}

#define READER(name)                                                                               \
    __global__ void name(const int4 *from, size_t count)                                           \
    {                                                                                              \
        read_all(from, count);                                                                     \
    }
READER(reads_little)
READER(reads_some)
READER(reads_much)
READER(reads_beside)
READER(reads_unequal)

__global__ void reads_nothing(const int4 *, size_t cycles)
{
    for (long long start = clock64(); clock64() - start < (long long)cycles;)
        ;
}

// Each launch gets memory that has long left L2.
#define LAUNCH(kernel, bytes, stream) launch(kernel, #kernel, bytes, stream)
static void launch(void (*kernel)(const int4 *, size_t), const char *name, size_t bytes,
                   cudaStream_t stream)
{
    cursor = cursor + bytes > POOL ? 0 : cursor;
    kernel<<<1056, 256, 0, stream>>>((const int4 *)(pool + cursor), bytes ? bytes / 16 : 8000);
    cursor += bytes;
    bytes_read[name] += bytes;
}

static void run(const char *name, int rounds, cudaStream_t first, cudaStream_t second)
{
    bytes_read.clear();
    nvtxRangePush(name);
    for (int round = 0; round < rounds; round++) {
        LAUNCH(reads_much, 40 * MIB, first);
        LAUNCH(reads_nothing, 0, first);
        LAUNCH(reads_little, 4 * MIB, first);
        if (strcmp(name, "unequal") == 0)
            LAUNCH(reads_unequal, (4 + rand() % 57) * MIB, first);
        else
            LAUNCH(reads_some, 16 * MIB, first);
        if (strcmp(name, "two_streams") == 0)
            LAUNCH(reads_beside, 24 * MIB, second);
    }
    cudaDeviceSynchronize();
    nvtxRangePop();
    printf("{\"case\": \"%s\"", name);
    for (const auto &[kernel, bytes] : bytes_read)
        printf(", \"%s\": %zu", kernel.c_str(), bytes);
    puts("}");
}

// ROUNDS CASE..., where a case is in_turn, two_streams or unequal.
int main(int argc, char **argv)
{
    cudaStream_t first, second;
    if (argc < 3 || cudaMalloc(&pool, POOL) || cudaMemset(pool, 2, POOL) ||
        cudaStreamCreate(&first) || cudaStreamCreate(&second) || cudaDeviceSynchronize())
        return 1;
    for (int i = 2; i < argc; i++)
        run(argv[i], atoi(argv[1]), first, second);
    return cudaDeviceSynchronize() != cudaSuccess;
}
