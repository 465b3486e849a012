/* PyTorch's operator callbacks cost more than the trace. Once the frames and the kernel have long
 * foretold each launch's operators, the callbacks rest until a launch is new. Thread-safe. */
#ifndef WM_AGENT_SITES_REST_H
#define WM_AGENT_SITES_REST_H

#include <stdbool.h>
#include <stdint.h>

struct wm_rest_switch {
    void (*disable)(uint64_t handle);
    void (*enable)(uint64_t handle);
    uint64_t handle;
};

void wm_rest_open(const struct wm_rest_switch *given);
bool wm_rest_is_on(void);

/* Each launch is one or the other, unless it is foretold during a rest. */
void wm_rest_as_expected(void);
void wm_rest_surprise(void);

/* For good, as a backward pass needs to have seen each forward operator. */
void wm_rest_end(void);
bool wm_rest_is_over(void);

#endif
