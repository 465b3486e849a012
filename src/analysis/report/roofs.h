/* The most that a recording's device can do. */
#ifndef WM_ANALYSIS_REPORT_ROOFS_H
#define WM_ANALYSIS_REPORT_ROOFS_H

#include "store/reader.h"

/* Bytes or operations per second, or NaN where the recording does not tell. */
struct wm_roofs {
    double dram_bandwidth;
    double fp16;
    double fp32;
    double fp64;
    /* Dense FP16 or BF16. */
    double tensor;
};

/* From the info keys chip, device, compute_capability ("9.0"), sm_count, sm_clock_hz,
 * memory_clock_hz and memory_bus_bits or else memory_bandwidth, and on an SoC from
 * board_peak_bandwidth or else board.
 */
struct wm_roofs wm_roofs_of(const struct wm_recording *recording);
/* An info key such as sm_count. NaN unless it is a positive number. */
double wm_device_figure(const struct wm_recording *recording, const char *key);

#endif
