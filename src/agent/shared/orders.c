#include "agent/shared/orders.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static const struct wm_orders *orders;
static struct wm_names groups[WM_MAX_GROUPS + 2];

int wm_orders_open(const char *name, int flags)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

static bool index_groups(const char *name, const char *end)
{
    for (struct wm_names *group = groups; name < end && group <= &groups[wm_replay_group(orders)];
         group++, name++) {
        for (const char *each = name; *each; each += strlen(each) + 1)
            group->count++;
        group->items = calloc(group->count + 1, sizeof(*group->items));
        if (!group->items)
            return false;
        for (size_t i = 0; i < group->count; i++, name += strlen(name) + 1)
            group->items[i] = name;
    }
    return true;
}

bool wm_orders_load(void)
{
    const char *run = getenv(WM_RUN_VARIABLE);
    if (!run)
        return false;
    snprintf(folder, sizeof(folder), "%s", run);
    int file = wm_orders_open(WM_ORDERS_FILE, O_RDONLY);
    if (file < 0)
        return false;
    struct stat status;
    const char *bytes = MAP_FAILED;
    if (fstat(file, &status) == 0 && (size_t)status.st_size > sizeof(*orders))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    orders = (const struct wm_orders *)bytes;
    return index_groups(bytes + sizeof(*orders), bytes + status.st_size);
}

const struct wm_orders *wm_orders(void)
{
    return orders;
}

struct wm_names wm_orders_group(uint32_t group)
{
    return groups[group];
}

const char *wm_orders_folder(void)
{
    return folder;
}
