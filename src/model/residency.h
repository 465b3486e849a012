/* When the program's contexts held a GPU. */
#ifndef WM_MODEL_RESIDENCY_H
#define WM_MODEL_RESIDENCY_H

#include "model/recording.h"
#include "model/sample.h"

struct wm_stay {
    int64_t start_ns;
    int64_t end_ns;
};

/* The stays are in order and apart. With none, every sample is the program's own. */
struct wm_residency {
    struct wm_stay *stays;
    size_t count;
};

void wm_residency_build(struct wm_residency *residency, const struct wm_switch *changes,
                        size_t count);
void wm_residency_clear(struct wm_residency *residency);

/* For samples in order. *cursor starts at 0. */
static inline enum wm_owner wm_owner_of(const struct wm_residency *residency, size_t *cursor,
                                        int64_t start_ns, int64_t end_ns)
{
    if (!residency->count)
        return WM_OWN;
    while (*cursor < residency->count && residency->stays[*cursor].end_ns <= start_ns)
        ++*cursor;
    const struct wm_stay *stay = &residency->stays[*cursor];
    if (*cursor == residency->count || stay->start_ns >= end_ns)
        return WM_OTHER;
    return stay->start_ns <= start_ns && end_ns <= stay->end_ns ? WM_OWN : WM_STRADDLING;
}

#endif
