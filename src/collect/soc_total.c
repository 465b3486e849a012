#include "collect/soc_total.h"

#include "base/clock.h"
#include "platform/meter.h"

#define INTERVAL (100 * WM_MILLISECOND)

bool wm_soc_open_total(struct wm_samplers *samplers)
{
    char *name = wm_soc_counters[WM_SOC_DRAM_BANDWIDTH].name;
    struct wm_sampler_options options = {.metrics = &(struct wm_strings){&name, 1},
                                         .interval_ns = INTERVAL};
    struct wm_strings rest = {0};
    struct wm_problem error = {0};
    struct wm_sampler *sampler = wm_soc_open(&options, &rest, &error);
    wm_strings_clear(&rest);
    wm_problem_clear(&error);
    if (sampler)
        *WM_APPEND(samplers->items, samplers->count) = sampler;
    return sampler;
}
