/* A Jetson's total memory traffic, to be sampled beside the kernels that stat counts. */
#ifndef WM_COLLECT_SOC_TOTAL_H
#define WM_COLLECT_SOC_TOTAL_H

#include "collect/samplers.h"

/* Adds its sampler to the list. False on any other machine, and where the total cannot be read. */
bool wm_soc_open_total(struct wm_samplers *samplers);

#endif
