/* Every counter that this machine's SoC can give, and why it cannot give the others. */
#ifndef WM_PLATFORM_METER_H
#define WM_PLATFORM_METER_H

#include "catalog/metrics.h"
#include "platform/board.h"
#include "platform/files.h"
#include "platform/pmu.h"

enum wm_soc_counter {
    WM_SOC_DRAM_BANDWIDTH,
    WM_SOC_EMC_UTILIZATION,
    WM_SOC_EMC_CLOCK,
    WM_SOC_GPU_LOAD,
    /* The rest come from memory PMUs. */
    WM_SOC_READ_BYTES,
    WM_SOC_WRITE_BYTES,
    WM_SOC_CPU_READ_BYTES,
    WM_SOC_CPU_WRITE_BYTES,
    WM_SOC_GPU_READ_BYTES,
    WM_SOC_GPU_WRITE_BYTES,
    WM_SOC_COUNTERS,
    WM_SOC_FIRST_PMU = WM_SOC_READ_BYTES,
};

extern const struct wm_counter wm_soc_counters[WM_SOC_COUNTERS];

struct wm_meter {
    /* False for a server with memory PMUs, such as Grace, whose GPU has memory of its own. */
    bool is_board;
    struct wm_board board;
    /* The total comes from a memory PMU, and not from the activity file. */
    bool counts_total;
    struct wm_soc_file activity;
    struct wm_soc_file clock;
    struct wm_soc_file load;
    struct wm_pmu_counter pmus[WM_SOC_COUNTERS - WM_SOC_FIRST_PMU];
    struct wm_problem problems[WM_SOC_COUNTERS];
};

struct wm_soc_reading {
    /* NaN where a counter has a problem, or could not be read. Counts are since the last reading.
     */
    double values[WM_SOC_COUNTERS];
    /* Why one could not be read, or NULL. */
    char *causes[WM_SOC_COUNTERS];
};

/* On a machine that is no SoC it gives false and no error. There is then nothing to close. */
bool wm_meter_open(struct wm_meter *meter, struct wm_problem *error);
/* seconds have passed since the last reading, or since opening. */
void wm_meter_read(struct wm_meter *meter, double seconds, struct wm_soc_reading *reading);
void wm_soc_reading_clear(struct wm_soc_reading *reading);
/* Adds what a reader of the counter's values should know. */
void wm_meter_notes(const struct wm_meter *meter, enum wm_soc_counter counter,
                    struct wm_strings *notes);
void wm_meter_close(struct wm_meter *meter);

#endif
