#include "agent/trace/hush.h"

#include <pthread.h>
#include <stdatomic.h>

#include "nvidia/undocumented/muting.h"

/* Held while CUPTI is muted or unmuted, which takes microseconds. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum {
    LOUD,
    ASKED,
    FALLING,
    FALLEN
} state;
static atomic_uint threads_inside;
static _Thread_local unsigned depth;

/* A call that began just as the hush fell ends it, since CUPTI must hear its return too. */
void wm_hush_enter(void)
{
    if (depth++)
        return;
    threads_inside++;
    if (state == FALLING || state == FALLEN)
        wm_hush_end();
}

void wm_hush_leave(void)
{
    if (!depth || --depth || --threads_inside || state != ASKED ||
        pthread_mutex_trylock(&lock) != 0)
        return;
    if (state == ASKED) {
        state = FALLING;
        bool is_clear = !threads_inside;
        if (is_clear)
            wm_muting_set(true);
        state = is_clear ? FALLEN : ASKED;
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

void wm_hush_end(void)
{
    pthread_mutex_lock(&lock);
    if (state == FALLEN)
        wm_muting_set(false);
    state = LOUD;
    pthread_mutex_unlock(&lock);
}
