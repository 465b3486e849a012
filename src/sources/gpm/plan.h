/* Turns a request into GPM's metrics, by data/gpm.tsv. Needs no GPU. */
#ifndef WM_SOURCES_GPM_PLAN_H
#define WM_SOURCES_GPM_PLAN_H

#include "sources/sampler.h"

/* Gives at least one counter: what GPM lacks is explained, and its nearest metrics are added.
 * *ids has NVML's number for each counter. peak_bandwidth is 0 where it is not known. */
void wm_gpm_plan(const struct wm_sampler_options *options, const char *chip, double peak_bandwidth,
                 struct wm_request *request, unsigned **ids, double **scales);

#endif
