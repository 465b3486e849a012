/* What can be read of this machine's SoC, and what stands in the way. Needs neither CUDA nor CUPTI.
 */
#ifndef WM_PLATFORM_PROBE_H
#define WM_PLATFORM_PROBE_H

#include "platform/board.h"

struct wm_soc_fact {
    /* A constant, fit for a JSON key: "board", "bus_bits", "peak_bandwidth", "jetpack", "source",
     * "emc_clock", "emc_utilization", "dram_bandwidth", "gpu_load" or "memory_pmu". */
    const char *key;
    /* For people: "32.0 GB/s". */
    char *text;
    /* In base units, or NaN where the fact is no number. */
    double number;
};

struct wm_soc_probe {
    struct wm_board board;
    /* What is not known is left out. */
    struct wm_soc_fact *facts;
    size_t fact_count;
    /* Such as no_permission, stuck_at_zero, or an unknown board. Each has its fix. */
    struct wm_problem *problems;
    size_t problem_count;
};

/* False, with nothing to clear, on a machine that is no SoC. Where the activity counter reads zero,
 * it loads the memory for up to a second to see whether the counter is stuck. */
bool wm_soc_probe(struct wm_soc_probe *probe);
void wm_soc_probe_clear(struct wm_soc_probe *probe);

#endif
