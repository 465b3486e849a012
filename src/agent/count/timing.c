#include "agent/count/timing.h"

#include <pthread.h>

#include "agent/trace/trace.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned calls;
static bool is_on;

void wm_timing_begin(const struct wm_cupti *cupti)
{
    pthread_mutex_lock(&lock);
    calls++;
    if (!is_on)
        wm_trace_time_launches(cupti);
    is_on = true;
    pthread_mutex_unlock(&lock);
}

void wm_timing_end(void)
{
    pthread_mutex_lock(&lock);
    calls--;
    pthread_mutex_unlock(&lock);
}

void wm_timing_pause(void)
{
    pthread_mutex_lock(&lock);
    if (is_on && !calls) {
        wm_trace_stop_timing();
        is_on = false;
    }
    pthread_mutex_unlock(&lock);
}
