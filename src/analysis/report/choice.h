/* The counters and metrics that a report shows for a recording's launches and timelines. */
#ifndef WM_ANALYSIS_REPORT_CHOICE_H
#define WM_ANALYSIS_REPORT_CHOICE_H

#include "store/reader.h"

struct wm_choice {
    /* The counters are the launches' own, and then those that they share with the samples. */
    struct wm_request launches;
    /* For each of the recording's. The counters are its own, and then the sample's length. */
    struct wm_request *lineups;
    size_t lineup_count;
};

/* With no lists, the metrics are those that were recorded. */
void wm_choice_make(struct wm_choice *choice, const struct wm_recording *recording,
                    const struct wm_strings *lists);
void wm_choice_clear(struct wm_choice *choice);

/* Those who ran stat asked about kernels, and its samples are only the means. */
static inline bool wm_is_of_stat(const struct wm_recording *recording)
{
    return wm_recording_info(recording, "stat");
}

/* Whether launches get their counters from samples, or there are only samples. */
bool wm_is_sampled(const struct wm_recording *recording);

/* Whether its samples can be split between the launches on its GPU. */
static inline bool wm_is_shareable(const struct wm_timeline *timeline)
{
    return timeline->gpu != WM_WHOLE_SOC && !timeline->launch;
}

#endif
