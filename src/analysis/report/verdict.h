/* What limits a kernel. docs/verdicts.md states the rules. */
#ifndef WM_ANALYSIS_REPORT_VERDICT_H
#define WM_ANALYSIS_REPORT_VERDICT_H

#include "base/problem.h"
#include "model/chip.h"

/* The percentage of its peak from which a unit limits a kernel. */
#define WM_BUSY 60.0

/* Of the units that are about as busy, the first gets the blame, so the broad ones come last. */
enum wm_gauge {
    WM_GAUGE_DRAM,
    WM_GAUGE_TENSOR,
    WM_GAUGE_FP64,
    WM_GAUGE_FP16,
    WM_GAUGE_FP32,
    WM_GAUGE_SFU,
    WM_GAUGE_ALU,
    WM_GAUGE_L2,
    WM_GAUGE_L1,
    WM_GAUGE_ISSUE,
    WM_GAUGE_MEMORY,
    WM_GAUGE_COMPUTE,
    /* These two are not units. */
    WM_GAUGE_SM_ACTIVE,
    WM_GAUGE_OCCUPANCY,
    WM_GAUGE_COUNT,
};

/* What a verdict is made from. A figure that is not known is NaN. */
struct wm_figures {
    /* In percent of the peak. */
    double gauges[WM_GAUGE_COUNT];
    /* The chip has no such unit, so no verdict waits for it. */
    bool absent[WM_GAUGE_COUNT];
    /* Of the largest launch. */
    double blocks;
    double sm_count;
    double seconds_per_launch;
    /* The gauges rest on estimated values. */
    bool estimated;
    /* Some rest on counters that are only chosen for sampling. */
    bool sampled;
    /* Some are not known, as the samples cannot tell the kernel from its neighbours. */
    bool unresolved;
};

struct wm_verdict {
    /* For scripts: "dram", "tensor", "fp32", "too_small", "latency" and so on, or "unknown". */
    const char *code;
    /* For the table: "DRAM-bound". */
    const char *label;
    /* The figures behind it, and for "unknown" also the command that would decide it. */
    char evidence[320];
    /* The length of the figures alone. */
    int figures_length;
    /* For "unknown", that command. Else NULL. */
    const char *command;
    struct wm_figures figures;
};

void wm_verdict_reach(struct wm_verdict *verdict, const struct wm_figures *figures,
                      const struct wm_chip *chip);
/* As data/gauges.tsv and the JSON have it. */
const char *wm_gauge_name(enum wm_gauge gauge);

#endif
