#include "agent/trace/hush.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdint.h>

#include "agent/shared/gate.h"
#include "nvidia/undocumented/muting.h"

/* Held while CUPTI is muted or unmuted, which takes microseconds. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum {
    LOUD,
    ASKED,
    FALLEN
} state;

/* A graph writes its times where it was last told to, until CUPTI hears a launch of it with the
 * trace off. This tree has those for which that has happened. */
static void *quiet_graphs;

static int compare_graphs(const void *one, const void *other)
{
    return ((uintptr_t)one > (uintptr_t)other) - ((uintptr_t)one < (uintptr_t)other);
}

static void keep_graph(void *graph)
{
    (void)graph;
}

/* Gives whether it was quiet already, and stays so. */
static bool note_graph_launch(const void *graph, bool is_traced)
{
    pthread_mutex_lock(&lock);
    bool is_quiet = !is_traced && tfind(graph, &quiet_graphs, compare_graphs);
    if (is_traced)
        tdelete(graph, &quiet_graphs, compare_graphs);
    else if (!is_quiet)
        tsearch(graph, &quiet_graphs, compare_graphs);
    pthread_mutex_unlock(&lock);
    return is_quiet;
}

/* Any other call began just as the hush fell, and CUPTI must hear its return too. */
void wm_hush_note_entry(const void *graph, bool is_traced)
{
    if (!(graph && note_graph_launch(graph, is_traced)) && state == FALLEN)
        wm_hush_end();
}

void wm_hush_note_graph_change(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(quiet_graphs, keep_graph);
    quiet_graphs = NULL;
    pthread_mutex_unlock(&lock);
    wm_hush_end();
}

void wm_hush_note_return(void)
{
    if (state != ASKED || pthread_mutex_trylock(&lock) != 0)
        return;
    if (state == ASKED && wm_gate_close_if_empty()) {
        wm_muting_set(true);
        state = FALLEN;
        wm_gate_open();
    }
    pthread_mutex_unlock(&lock);
}

void wm_hush_ask(void)
{
    pthread_mutex_lock(&lock);
    if (state == LOUD)
        state = ASKED;
    pthread_mutex_unlock(&lock);
}

bool wm_hush_has_fallen(void)
{
    return state == FALLEN;
}

bool wm_hush_end(void)
{
    pthread_mutex_lock(&lock);
    bool had_fallen = state == FALLEN;
    if (had_fallen)
        wm_muting_set(false);
    state = LOUD;
    pthread_mutex_unlock(&lock);
    return had_fallen;
}
