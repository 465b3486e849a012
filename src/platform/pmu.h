/* Bytes by source, from the kernel's memory PMUs. data/soc_events.tsv names their events. */
#ifndef WM_PLATFORM_PMU_H
#define WM_PLATFORM_PMU_H

#include "base/problem.h"
#include "base/strings.h"

struct wm_pmu_counter {
    /* The PMUs that are summed. It is empty where the kernel has none with this event. */
    struct wm_strings pmus;
    /* NULL where there is nothing to add. */
    char *note;
    /* Why it does not count. */
    struct wm_problem problem;

    double bytes_per_count;
    struct wm_pmu_event *events;
    size_t event_count;
};

/* Starts counting for the whole machine. The caller closes it either way. */
bool wm_pmu_open(struct wm_pmu_counter *counter, const char *name);
/* The bytes since the last call, or NaN. Then *cause is set, if it is NULL. */
double wm_pmu_read(struct wm_pmu_counter *counter, char **cause);
void wm_pmu_close(struct wm_pmu_counter *counter);

#endif
