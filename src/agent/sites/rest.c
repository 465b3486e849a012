#include "agent/sites/rest.h"

#include <pthread.h>
#include <stdatomic.h>

#include "agent/sites/habits.h"

enum {
    /* A rest ends with one launch that lacks its operator, so this bounds their share. */
    FIRST_PATIENCE = 1000,
    MOST_PATIENCE = 1000 << 8,
};

/* In place of the site of a habit that has been seen only during rests. */
#define UNSEEN UINT32_MAX

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*set_callbacks)(enum wm_callbacks which, bool on);
static atomic_bool is_on;
static bool is_paused;
static _Atomic uint32_t expected;
static _Atomic uint32_t patience = FIRST_PATIENCE;

static void hold(void)
{
    pthread_mutex_lock(&lock);
}

static void let_go(void)
{
    pthread_mutex_unlock(&lock);
}

void wm_rest_open(void (*set)(enum wm_callbacks which, bool on))
{
    set_callbacks = set;
    set(WM_ALL_OPERATORS, true);
    set(WM_BACKWARD_NODES, true);
    /* Switching takes a lock of PyTorch's, which a loader's worker needs for its first operator. */
    pthread_atfork(hold, let_go, let_go);
}

bool wm_rest_is_on(void)
{
    return is_on;
}

static void turn(bool on)
{
    hold();
    if (on && !is_on && !is_paused) {
        is_on = true;
        set_callbacks(WM_ALL_OPERATORS, false);
        set_callbacks(WM_SAMPLED_OPERATORS, true);
    } else if (!on && is_on && !is_paused) {
        set_callbacks(WM_SAMPLED_OPERATORS, false);
        set_callbacks(WM_ALL_OPERATORS, true);
        is_on = false;
    }
    let_go();
}

void wm_rest_pause(bool pauses)
{
    hold();
    if (pauses != is_paused) {
        set_callbacks(is_on ? WM_SAMPLED_OPERATORS : WM_ALL_OPERATORS, !pauses);
        set_callbacks(WM_BACKWARD_NODES, !pauses);
    }
    is_paused = pauses;
    let_go();
}

void wm_rest_as_expected(void)
{
    if (++expected >= patience)
        turn(true);
}

void wm_rest_surprise(void)
{
    expected = 0;
    if (is_on)
        turn(false);
}

bool wm_rest_learn(uint64_t key, uint32_t site)
{
    bool was_foretold = wm_habit_keep(key, site) == site;
    if (!was_foretold)
        wm_rest_surprise();
    return was_foretold;
}

uint32_t wm_rest_recall(uint64_t key)
{
    uint32_t site = wm_habit_recall(key);
    return site == UNSEEN ? 0 : site;
}

void wm_rest_regret(void)
{
    if (patience < MOST_PATIENCE)
        patience = 2 * patience;
    wm_rest_surprise();
}

void wm_rest_miss(uint64_t key)
{
    /* One that comes once in a long step would otherwise always meet a rest. */
    if (wm_habit_keep(key, UNSEEN) == UNSEEN)
        wm_rest_regret();
    else
        wm_rest_surprise();
}
