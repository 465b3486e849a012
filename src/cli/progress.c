#include "cli/progress.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define INTERVAL (500 * WM_MILLISECOND)

static pthread_t thread;
static sem_t ended;
static bool running;

static bool ends_within_interval(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t due = (uint64_t)now.tv_nsec + INTERVAL;
    return sem_timedwait(&ended, &(struct timespec){now.tv_sec + (time_t)(due / WM_SECOND),
                                                    (long)(due % WM_SECOND)}) == 0;
}

static void *show(void *doing)
{
    uint64_t began = wm_now();
    int shown = 0;
    while (!ends_within_interval()) {
        shown = fprintf(stderr, "\rwarpmeter: %s, %.1f s", (const char *)doing,
                        (double)(wm_now() - began) / WM_SECOND);
        fflush(stderr);
    }
    if (shown)
        fprintf(stderr, "\r%*s\r", shown, "");
    fflush(stderr);
    return NULL;
}

void wm_progress_begin(const char *doing)
{
    running = isatty(STDERR_FILENO) && sem_init(&ended, 0, 0) == 0 &&
              pthread_create(&thread, NULL, show, (void *)doing) == 0;
}

void wm_progress_end(void)
{
    if (!running)
        return;
    sem_post(&ended);
    pthread_join(thread, NULL);
    sem_destroy(&ended);
    running = false;
}
