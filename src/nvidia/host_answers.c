#include "nvidia/host.h"

#include <dlfcn.h>

#include "nvidia/api/cupti_calls.h"
#include "nvidia/driver.h"

/* With no driver, CUPTI 13.2 crashes and 13.5 fails, even in cuptiGetVersion. So they are known
 * by a function that 13.0 lacks. */
#define MARK_OF_NEEDING_A_DRIVER "cuptiProfilerHostGetMetricsInSinglePassSet"

bool wm_host_answers(const struct wm_cupti *cupti)
{
    struct wm_fault ignored;
    return !dlsym(cupti->library, MARK_OF_NEEDING_A_DRIVER) ||
           (wm_driver_load() && wm_driver_initialize(&ignored));
}
