#include "cli/publisher.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/draft.h"
#include "base/thread.h"
#include "cli/output.h"

#define FIRST_PAUSE (WM_SECOND / 2)
#define USUAL_PAUSE (15 * WM_SECOND)
#define NAP (20 * WM_MILLISECOND)

enum {
    /* A pause is at least this many times as long as the refresh before it. */
    REST = 5,
    NICENESS = 10,
};

struct wm_publisher {
    char *recording;
    char *option;
    atomic_bool is_over;
    pthread_t thread;
};

static bool can_replace(const char *path, struct wm_problem *error)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return wm_fail(error, WM_BAD_USAGE, "--prometheus needs a plain file, which %s is not",
                       path);
    struct wm_draft draft;
    if (!wm_draft_open(&draft, path, error))
        return false;
    /* A draft that has failed replaces nothing. */
    wm_draft_close(&draft, &(struct wm_problem){.reason = WM_NOT_COLLECTED});
    return true;
}

char *wm_publisher_path(const char *pattern, const char *recording, struct wm_problem *error)
{
    char *path = wm_output_path(pattern, error);
    if (path && wm_output_may_replace(path, error) && wm_output_is_apart(path, recording, error) &&
        can_replace(path, error))
        return path;
    free(path);
    return NULL;
}

/* It is silent, since the last refresh tells of what fails. Gives 0 on failure. */
static pid_t spawn_report(const struct wm_publisher *publisher)
{
    char *argv[] = {"warpmeter", "report", publisher->option, "--", publisher->recording, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        posix_spawn_file_actions_addopen(&files, file, "/dev/null", O_RDWR, 0);
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGTERM);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    pid_t pid;
    int failure = posix_spawn(&pid, "/proc/self/exe", &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure ? 0 : pid;
}

static void refresh(const struct wm_publisher *publisher)
{
    pid_t pid = spawn_report(publisher);
    if (!pid)
        return;
    setpriority(PRIO_PROCESS, (id_t)pid, NICENESS);
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (publisher->is_over)
            kill(pid, SIGTERM);
        wm_sleep(NAP);
    }
}

static void *publish(void *argument)
{
    const struct wm_publisher *publisher = argument;
    uint64_t pause = FIRST_PAUSE, due = wm_now() + pause;
    for (; !publisher->is_over; wm_sleep(NAP)) {
        uint64_t began = wm_now();
        if (began < due)
            continue;
        refresh(publisher);
        pause = MIN(2 * pause, USUAL_PAUSE);
        uint64_t now = wm_now();
        due = now + MAX(pause, REST * (now - began));
    }
    return NULL;
}

static void destroy(struct wm_publisher *publisher)
{
    free(publisher->recording);
    free(publisher->option);
    free(publisher);
}

struct wm_publisher *wm_publisher_start(const char *recording, const char *file)
{
    if (!file)
        return NULL;
    struct wm_publisher *publisher = wm_alloc(1, sizeof(*publisher));
    publisher->recording = wm_strdup(recording);
    publisher->option = wm_format("--prometheus=%s", file);
    if (wm_thread_start(&publisher->thread, publish, publisher) == 0)
        return publisher;
    destroy(publisher);
    return NULL;
}

void wm_publisher_stop(struct wm_publisher *publisher)
{
    if (!publisher)
        return;
    publisher->is_over = true;
    pthread_join(publisher->thread, NULL);
    destroy(publisher);
}
