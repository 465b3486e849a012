/* PyTorch's operator callbacks cost more than the trace. Once the frames and the kernel have long
 * foretold each launch's operators and backward nodes, the callbacks rest. Only a sample of the
 * operators is then seen, until one of those or a launch is new. Thread-safe. */
#ifndef WM_AGENT_SITES_REST_H
#define WM_AGENT_SITES_REST_H

#include <stdbool.h>
#include <stdint.h>

enum wm_callbacks {
    WM_ALL_OPERATORS,
    WM_SAMPLED_OPERATORS,
    /* These rest only in a pause. */
    WM_BACKWARD_NODES,
    WM_CALLBACKS_COUNT,
};

/* All are off at first. `set` is called by one thread at a time, and only for a change. */
void wm_rest_open(void (*set)(enum wm_callbacks which, bool on));
bool wm_rest_is_on(void);
/* While launches are not followed. */
void wm_rest_pause(bool pauses);

/* Each launch is one or the other, unless it is foretold during a rest. */
void wm_rest_as_expected(void);
void wm_rest_surprise(void);

/* True where the key already foretells that site. Anything else is a surprise. */
bool wm_rest_learn(uint64_t key, uint32_t site);
/* 0 for a key that is new. */
uint32_t wm_rest_recall(uint64_t key);
/* Ends a rest in which a new key came, whose site is not known. */
void wm_rest_miss(uint64_t key);
/* Ends a rest that has missed something, and makes later ones rarer. */
void wm_rest_regret(void);

#endif
