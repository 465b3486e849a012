#include "agent/count/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/shared/orders.h"
#include "base/clock.h"

#define SHARE (2 * WM_SECOND)
#define LONGEST_WAIT (4 * WM_SECOND)
#define TOTAL_PATIENCE (20 * WM_SECOND)
/* Lets a waiter in before the last holder asks again. */
#define COURTESY (20 * WM_MILLISECOND)

static int open_lock(const char *gpu_uuid, const char *role)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s.%s", wm_orders()->leases, gpu_uuid, role);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

void wm_lease_open(struct wm_lease *lease, const char *gpu_uuid)
{
    *lease = (struct wm_lease){open_lock(gpu_uuid, "held"), open_lock(gpu_uuid, "wanted"),
                               .patience = TOTAL_PATIENCE};
}

void wm_lease_close(struct wm_lease *lease)
{
    if (lease->held_file >= 0)
        close(lease->held_file);
    if (lease->wanted_file >= 0)
        close(lease->wanted_file);
    *lease = (struct wm_lease){.held_file = -1, .wanted_file = -1};
}

/* Where locks do not work, CUPTI is left to refuse the second context. */
static bool try_lock(int file)
{
    return flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool is_wanted(const struct wm_lease *lease)
{
    if (!try_lock(lease->wanted_file))
        return true;
    flock(lease->wanted_file, LOCK_UN);
    return false;
}

bool wm_lease_acquire(struct wm_lease *lease)
{
    if (lease->held)
        return true;
    uint64_t began = wm_now();
    if (began - lease->since < COURTESY && is_wanted(lease))
        wm_sleep(COURTESY);
    uint64_t waited = 0;
    while (!(lease->held = try_lock(lease->held_file))) {
        flock(lease->wanted_file, LOCK_SH | LOCK_NB);
        if (waited >= LONGEST_WAIT || waited >= lease->patience)
            break;
        wm_sleep(2 * WM_MILLISECOND);
        waited = wm_now() - began;
    }
    lease->patience -= waited < lease->patience ? waited : lease->patience;
    if (lease->held) {
        flock(lease->wanted_file, LOCK_UN);
        lease->since = wm_now();
    }
    return lease->held;
}

void wm_lease_release(struct wm_lease *lease)
{
    if (lease->held)
        lease->since = wm_now();
    lease->held = false;
    wm_lease_break(lease);
}

void wm_lease_break(const struct wm_lease *lease)
{
    flock(lease->held_file, LOCK_UN);
    flock(lease->wanted_file, LOCK_UN);
}

bool wm_lease_should_yield(struct wm_lease *lease, bool idle)
{
    return lease->held && (idle || wm_now() - lease->since > SHARE) && is_wanted(lease);
}
