/* Turns a PMU's event, as sysfs describes it, into what perf_event_open takes. */
#ifndef WM_PLATFORM_EVENT_H
#define WM_PLATFORM_EVENT_H

#include <linux/perf_event.h>

#include "base/problem.h"

/* pmu is a folder of /sys/bus/event_source/devices. terms are further ones, as in "port=1,src_rem".
 * Sets the type and the configs, and the CPU on which the event must be opened. */
bool wm_event_describe(const char *pmu, const char *event, const char *terms,
                       struct perf_event_attr *attributes, int *cpu, struct wm_problem *error);

#endif
