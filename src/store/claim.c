#include "store/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/temporary.h"

#define RENEWAL (5 * WM_SECOND)
#define SETTLING (50 * WM_MILLISECOND)
enum {
    LIFE_SECONDS = 60,
    TRIES = 3,
    MARK_BYTES = 160,
};

struct wm_claim {
    char *path;
    int file;
    uint64_t renewed_at;
};

/* A claim's text: "PID HOST PID-NAMESPACE". Those with the same last two see each other's pids. */
struct mark {
    char text[MARK_BYTES];
};

static struct mark own_mark(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    struct stat pids = {0};
    stat("/proc/self/ns/pid", &pids);
    struct mark mark = {0};
    snprintf(mark.text, sizeof(mark.text), "%10d %s %ju\n", (int)getpid(), host,
             (uintmax_t)pids.st_ino);
    return mark;
}

static struct mark read_mark(int file)
{
    struct mark mark = {0};
    (void)!pread(file, mark.text, sizeof(mark.text) - 1, 0);
    return mark;
}

/* A full disk is for the recording's writer to report. */
static void write_mark(int file)
{
    struct mark own = own_mark();
    if (pwrite(file, own.text, strlen(own.text), 0) > 0)
        (void)!ftruncate(file, (off_t)strlen(own.text));
}

/* A lock that was granted speaks only for this host, as under Lustre's localflock. */
static bool is_abandoned(int file, bool has_lock)
{
    struct mark own = own_mark(), found = read_mark(file);
    char *own_place, *place;
    (void)strtol(own.text, &own_place, 10);
    long pid = strtol(found.text, &place, 10);
    if (pid > 0 && strcmp(place, own_place) == 0)
        return has_lock || (kill((pid_t)pid, 0) != 0 && errno == ESRCH);
    struct stat status;
    return fstat(file, &status) == 0 && time(NULL) - status.st_mtime > LIFE_SECONDS;
}

static bool take_over(int file)
{
    bool has_lock = flock(file, LOCK_EX | LOCK_NB) == 0;
    if ((!has_lock && errno == EWOULDBLOCK) || !is_abandoned(file, has_lock))
        return false;
    write_mark(file);
    /* Of several that take it over at once, the last to write wins. */
    wm_sleep(SETTLING);
    return strcmp(read_mark(file).text, own_mark().text) == 0;
}

/* Gives the claim's file, or -1. */
static int open_claimed(const char *path, const char *recording, struct wm_problem *error)
{
    for (int i = 0; i < TRIES; i++) {
        int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (file >= 0) {
            flock(file, LOCK_EX);
            write_mark(file);
            return file;
        }
        if (errno != EEXIST) {
            wm_fail(error, WM_SYSTEM_ERROR, "cannot create %s: %s", recording, strerror(errno));
            break;
        }
        file = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file < 0)
            continue;
        /* Its owner may have released it meanwhile. */
        if (take_over(file) && wm_is_open_as(path, file))
            return file;
        close(file);
    }
    return -1;
}

struct wm_claim *wm_claim_take(const char *path, struct wm_problem *error)
{
    char *hidden = wm_path_hidden(path, "lock");
    int file = open_claimed(hidden, path, error);
    if (file < 0) {
        free(hidden);
        return NULL;
    }
    struct wm_claim *claim = wm_alloc(1, sizeof(*claim));
    *claim =
        (struct wm_claim){.path = wm_temporary_note(hidden), .file = file, .renewed_at = wm_now()};
    return claim;
}

void wm_claim_renew(struct wm_claim *claim)
{
    if (wm_now() - claim->renewed_at < RENEWAL)
        return;
    claim->renewed_at = wm_now();
    futimens(claim->file, NULL);
}

void wm_claim_release(struct wm_claim *claim)
{
    if (!claim)
        return;
    wm_temporary_remove(claim->path);
    close(claim->file);
    free(claim);
}
