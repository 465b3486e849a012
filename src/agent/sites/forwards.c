#include "agent/sites/forwards.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "agent/shared/orders.h"
#include "agent/sites/rest.h"
#include "agent/sites/tree.h"
#include "base/clock.h"

enum {
    NODES_REMEMBERED = 1 << 20,
    /* Of one operator, or between two launches. */
    MOST_NODES_AT_ONCE = 256,
    NODES_FOR_A_TIME = 8,
};

/* A node whose site was foretold, until its operator ends. */
struct guess {
    uint64_t node;
    uint64_t key;
};

static struct wm_node_counters counters;
/* By a node's thread and number: a tag of those, and below it the site that made it. */
static _Atomic uint64_t slots[NODES_REMEMBERED];
/* Under --overhead, when some of them were made, in microseconds that wrap. */
static _Atomic uint32_t times[NODES_REMEMBERED / NODES_FOR_A_TIME];
static _Atomic uint32_t longest_wait;

static _Thread_local struct {
    uint64_t next_node;
    uint64_t last_habit;
    struct guess guesses[MOST_NODES_AT_ONCE];
} own;

void wm_forwards_open(const struct wm_node_counters *given)
{
    counters = *given;
}

static uint32_t tag_of(uint64_t thread, uint64_t node)
{
    return (uint32_t)(wm_mix(thread, 0) + node);
}

static uint32_t site_of(uint64_t thread, uint64_t node)
{
    uint32_t tag = tag_of(thread, node);
    uint64_t entry = slots[tag % NODES_REMEMBERED];
    return entry >> 32 == tag ? (uint32_t)entry : 0;
}

/* NULL for a node that is not timed. */
static _Atomic uint32_t *time_of(uint32_t tag)
{
    return tag % NODES_FOR_A_TIME == 0 && wm_orders()->has_windows
               ? &times[tag % NODES_REMEMBERED / NODES_FOR_A_TIME]
               : NULL;
}

uint32_t wm_forwards_find(uint64_t thread, uint64_t node)
{
    uint32_t site = site_of(thread, node);
    _Atomic uint32_t *made = site ? time_of(tag_of(thread, node)) : NULL;
    uint32_t wait = made ? (uint32_t)(wm_now() / WM_MICROSECOND) - *made : 0;
    if (wait > longest_wait)
        longest_wait = wait;
    return site;
}

uint64_t wm_forwards_take_longest_wait(void)
{
    return atomic_exchange(&longest_wait, 0) * WM_MICROSECOND;
}

static void keep(uint64_t thread, uint64_t node, uint32_t site)
{
    uint32_t tag = tag_of(thread, node);
    _Atomic uint32_t *made = time_of(tag);
    if (made)
        *made = (uint32_t)(wm_now() / WM_MICROSECOND);
    atomic_store_explicit(&slots[tag % NODES_REMEMBERED], (uint64_t)tag << 32 | site,
                          memory_order_relaxed);
}

/* In a rest, the operator that was sampled may only have called the one that made the node. */
static uint32_t learn(uint64_t key, uint32_t site)
{
    uint32_t foretold = wm_rest_is_on() ? wm_rest_recall(key) : 0;
    if (wm_tree_is_within(foretold, site))
        return foretold;
    wm_rest_learn(key, site);
    return site;
}

void wm_forwards_note(uint64_t first, uint32_t (*site_of_frames)(void))
{
    /* A wrong offset would hardly ever give a number just below the thread's counter. */
    uint64_t next = counters.next_node();
    if (next - first - 1 >= MOST_NODES_AT_ONCE)
        return;
    int saved_errno = errno;
    uint32_t site = 0;
    for (uint64_t thread = counters.thread(), node = first; node < next; node++) {
        struct guess *guess = &own.guesses[node % MOST_NODES_AT_ONCE];
        bool was_guessed = guess->key && guess->node == node;
        if ((!was_guessed && site_of(thread, node)) || (!site && !(site = site_of_frames())))
            continue;
        keep(thread, node, was_guessed ? learn(guess->key, site) : site);
        guess->key = 0;
    }
    errno = saved_errno;
}

void wm_forwards_foretell(uint64_t habit, uint32_t (*site_of_frames)(void))
{
    uint64_t next = counters.next_node(), made = next - own.next_node;
    uint64_t setting = wm_mix(wm_mix(habit, made), own.last_habit);
    own.next_node = next;
    own.last_habit = habit;
    if (!made)
        return;
    if (made > MOST_NODES_AT_ONCE)
        wm_rest_surprise();
    uint64_t thread = counters.thread();
    for (uint64_t node = next - MIN(made, MOST_NODES_AT_ONCE); node < next; node++) {
        uint64_t key = wm_mix(setting, next - node);
        uint32_t site = site_of(thread, node);
        if (site) {
            keep(thread, node, learn(key, site));
            continue;
        }
        if (!(site = wm_rest_recall(key)))
            wm_rest_learn(key, site = site_of_frames());
        keep(thread, node, site);
        own.guesses[node % MOST_NODES_AT_ONCE] = (struct guess){node, key};
    }
}
