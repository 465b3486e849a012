/* A fake GPU, for tests only. It keeps the rules that the real CUPTI was seen to have, and aborts
 * where breaking one would harm a real program.
 *
 * A launch does some amount of `work`. It takes 1000 + work nanoseconds, its percentages are 50,
 * and its other counters equal work. Samples split that work by time. In the trace a launch takes
 * at most 5 ms, and the GPU's clock is 7 s ahead of the host's.
 *
 *   FAKE_FAIL=CALL:RESULT:N   the program's Nth such call fails; with N = 0, every one
 *   FAKE_FAIL_TOOL=...        the same, for warpmeter's own calls; each takes a list with commas
 *   FAKE_CALLS=FILE           each call that could fail is appended, as "FAKE_FAIL CALL"
 *   FAKE_SCALE="NAME=X ..."   those counters are multiplied by X
 *   FAKE_HANG=1               cuStreamSynchronize never returns
 *   FAKE_NO_DEVICE=1          cuInit finds no GPU
 *   FAKE_GPUS=N               there are N GPUs, each an H100
 *   FAKE_CUDA=12040           the driver's CUDA version, else 13020
 *   FAKE_PROCESSES=PID,...    what NVML lists on each GPU; FAKE_MPS_PROCESSES likewise
 *   FAKE_NAME=TEXT            the product's name, before the GPU's number
 *   FAKE_CHIP=GA100           the chip that CUPTI names; FAKE_CHIP_1 is that of the second GPU
 *   FAKE_VGPU=1               a virtual GPU, which cannot sample; with 2, profiling is not enabled
 *   FAKE_CONFIDENTIAL=1       confidential computing; with 2, in its mode for developer tools
 *   FAKE_MIG=1, FAKE_MPS=1, FAKE_OLD_WSL=1, FAKE_UNSUPPORTED_SKU=1, FAKE_COMPUTE_MODE=N
 *   FAKE_CLOCK_REASONS=N      NVML's mask of why the clocks are held down
 *   FAKE_NO_GPM=1             else GPM's metric N is N, in NVML's unit
 *   FAKE_GPM_REFUSES=N        GPM has no metric N
 *   FAKE_SWITCHES=1           the trace has context switches, 10 us around each launch
 *   FAKE_HOG=1                outside those, another process does 1 work in each nanosecond
 *   FAKE_SKIP_SAMPLES=N       the sampler skips ten samples from its Nth
 *   FAKE_SILENT_SAMPLER=1     it gives nothing until it is started again
 *   FAKE_BUFFER_SAMPLES=N     its buffer overflows when more than N wait
 *   FAKE_DECODE_NS=N          each sample takes that long to decode
 *   FAKE_DROPPED_RECORDS=N    the trace has dropped N records before each buffer
 *   FAKE_DROPPED_PCS=N        each reading of PC samples has dropped N, and twice that unseen
 *   FAKE_MONOTONIC=1          without raw timestamps, the trace has another clock, as under WSL
 *   FAKE_DEVICE_GRAPHS=1      kernels may launch the graphs
 *   FAKE_NODE_SHARED_BYTES=N  what each kernel in a graph takes
 *   FAKE_KEEPS_PARAMETERS=1   the driver ignores a callback's change to the graph to launch
 *   FAKE_RUBIN=1              the GPU refuses the legacy profiler
 *   FAKE_LATER_PASS_DROPS=1   each pass but the first drops its ranges, and says so
 *   FAKE_FRAGILE_TRACE=1      it aborts if the trace is switched while a launch is under way
 *   FAKE_OTHER_TABLES=1       the driver lacks the table by which CUPTI can be muted
 *   FAKE_WORKERS=N            the program is a launcher, which forks N workers in turn
 *   FAKE_TIGHT=1              a pass holds only as many ranges as were reserved */
#ifndef WM_TESTS_FAKE_GPU_H
#define WM_TESTS_FAKE_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of every kernel. */
enum {
    FAKE_REGISTERS = 200,
    FAKE_STATIC_SHARED_BYTES = 512
};

struct fake_stream {
    /* NULL for the current one. */
    void *context;
    bool capturing;
    struct fake_graph *captured;
    /* The next node that it captures depends on none. */
    bool branches;
    /* Its kernel runs until one on another stream has. */
    bool waiting;
};

struct fake_kernel {
    const char *symbol;
    uint64_t work;
    /* Replay runs it more than once. */
    _Atomic unsigned runs;
    /* Of a graph: CUPTI has heard it launched with the trace off, and it has not changed since. */
    bool writes_no_times;
};

/* Starts CUDA in the program, which loads the injected library. */
void fake_start(void);
/* The new context becomes current. */
void *fake_context_create(int gpu);
void fake_context_destroy(void);
void *fake_context_current(void);
void fake_context_use(void *context);
void fake_stream_destroy(struct fake_stream *stream);
void fake_module_load(const void *cubin, size_t size);
void fake_module_load_file(const char *path);
/* Samples at an instruction of the last file's, if PCs are being sampled. The name must last. */
void fake_stall(const char *function, uint64_t offset, const char *reason, uint32_t samples);

/* A grid of 0 is refused. stream may be NULL. */
void fake_launch(struct fake_kernel *kernel, unsigned grid, struct fake_stream *stream);
/* By a call that has no callback. */
void fake_launch_unseen(struct fake_kernel *kernel);
void fake_open_peer_memory(void);
void fake_copy(uint64_t work);
/* By the calls that are older than cuLaunchKernel: cuLaunch, or that for several GPUs. */
void fake_launch_the_old_way(struct fake_kernel *kernel, bool on_several_gpus);
/* Unless it is `seen`, by a call that CUPTI does not report. */
void fake_capture_begin(struct fake_stream *stream, bool seen);
/* cuStreamEndCapture fails, and the capture is over. */
void fake_capture_spoil(struct fake_stream *stream);
/* Gives an executable graph, whose work is its kernels'. */
struct fake_kernel *fake_capture_end(struct fake_stream *stream);
/* A node that is no kernel: a call on the host, or else a copy. */
void fake_capture_other(struct fake_stream *stream, bool on_host);
void fake_graph_update(struct fake_kernel *executable, struct fake_kernel *like);
/* A grid of 0 disables the node. */
void fake_graph_set_node(struct fake_kernel *executable, size_t index, unsigned grid,
                         uint64_t work);
void fake_graph_destroy(struct fake_kernel *executable);
/* The first kernels and graphs' other nodes that have run, each followed by a space. */
const char *fake_done(void);
/* Each later launch stays in the driver for so long, as with a full queue. */
void fake_slow_launches(unsigned microseconds);
/* In cuCtxSynchronize. */
void fake_wait(unsigned microseconds);
void fake_graph_launch(struct fake_kernel *graph, struct fake_stream *stream);
/* Those that the driver has told CUPTI of, traced or not. */
long fake_launches_heard(void);
/* That of the next driver call. */
void fake_set_correlation(uint32_t id);
/* As after an illegal address. */
void fake_context_break(void);
/* As after a fatal error. */
void fake_cupti_shut_down(void);

/* NVTX. */
void fake_range_push(const char *name);
void fake_range_pop(void);
uint64_t fake_range_start(const char *name);
void fake_range_end(uint64_t id);
void fake_domain_push(const char *domain, const char *name);
void fake_domain_pop(const char *domain);

#endif
