/* Carries a batch's counter data from one run of the program to the next, for counters that need
 * several passes without replay. */
#ifndef WM_AGENT_COUNT_CARRY_H
#define WM_AGENT_COUNT_CARRY_H

#include "nvidia/setup.h"
#include "wire/protocol.h"

struct wm_carried {
    uint32_t context;
    uint32_t batch;
    uint32_t pass;
    /* A hash of the batch's launches, which each run must repeat. */
    uint32_t launches;
};

bool wm_carry_save(const struct wm_carried *carried, const struct wm_bytes *image,
                   struct wm_fault *fault);
/* Sets carried->launches. The caller frees the image either way. */
bool wm_carry_load(struct wm_carried *carried, struct wm_bytes *image, struct wm_fault *fault);

#endif
