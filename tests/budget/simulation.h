/* A program, its agent and a sampler under --overhead, by a simulated clock. The rest is real. */
#ifndef WM_TESTS_BUDGET_SIMULATION_H
#define WM_TESTS_BUDGET_SIMULATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* "marker" and "k0" to "k2" make a step. "start" runs once before them, and "rare" once in a
     * hole. */
    STEP_KERNELS = 3,
};

struct workload {
    double seconds;
    double budget;
    bool notes_sites;
    /* Of each kernel in a step, one after the other. */
    int launches;
    /* Nanoseconds. Kernel n runs for n + 1 times `kernel_ns`, and reads a byte in each. */
    int64_t kernel_ns;
    int64_t call_ns;
    int64_t trace_ns;
    /* The trace makes each kernel this much longer. */
    int64_t gpu_trace_ns;
    /* The share by which the trace raises a kernel's active cycles. */
    double inflation;
    /* Its kernels keep one SM of a hundred active, and not all. */
    bool is_narrow;
    /* After each step the host waits for the GPU, and then this long, if it is not 0. */
    int64_t stall_ns;
    /* How far the host can be ahead. */
    int64_t queue_ns;
    int64_t rare_ns;
    /* Calls take twice as long from this step on, unless it is 0. */
    int slower_from;
    /* The host pauses for so long halfway. */
    int64_t hang_ns;
    /* "start" runs all through start-up. */
    bool has_busy_start;
    /* It runs again through the end of each epoch, unless that is 0. */
    int64_t epoch_ns;
    int64_t interlude_ns;
    /* A step is one call. */
    bool is_graph;
    /* CUPTI goes on hearing graphs between the windows. */
    bool is_unmuted;
    int64_t sample_ns;
    bool is_unsampled;
    /* Its shut-down lasts until a window has begun. */
    bool ends_in_window;
    /* Of the recording, or 0. */
    uint64_t most_bytes;
};

struct truth {
    double launches[STEP_KERNELS];
    double steps;
    double starts;
    /* Of the time from the first step to the last. */
    double busy;
    double seconds;
    /* What the trace has added to the host's time and the GPU's, in seconds. */
    double cost;
    int64_t longest_hole_ns;
    int64_t hung_at_ns;
};

/* Writes the recording. The seed sets the time of day. */
struct truth simulate(const struct workload *workload, unsigned seed, const char *path);

#endif
