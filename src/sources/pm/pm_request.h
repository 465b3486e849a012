/* What PM sampling of a chip is to collect. */
#ifndef WM_SOURCES_PM_PM_REQUEST_H
#define WM_SOURCES_PM_PM_REQUEST_H

#include "sources/sampler.h"

/* The counters lack the duration, which each sample's times give. It fails where no metric can be
 * sampled. The caller clears the request either way. */
bool wm_pm_resolve(const struct wm_cupti *cupti, const char *chip,
                   const struct wm_sampler_options *options, struct wm_request *request,
                   struct wm_problem *error);

#endif
