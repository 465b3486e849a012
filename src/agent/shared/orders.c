#include "agent/shared/orders.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static struct wm_chip_orders first;

struct other_chip {
    char chip[32];
    struct wm_chip_orders loaded;
    struct other_chip *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct other_chip *others;

int wm_orders_open(const char *name, int flags)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

static bool index_groups(struct wm_chip_orders *loaded, const char *name, const char *end)
{
    for (struct wm_names *group = loaded->groups;
         name < end && group <= &loaded->groups[wm_replay_group(loaded->orders)]; group++, name++) {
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

/* Takes the file. */
static bool load(struct wm_chip_orders *loaded, int file)
{
    struct stat status;
    const char *bytes = MAP_FAILED;
    if (fstat(file, &status) == 0 && (size_t)status.st_size > sizeof(struct wm_orders))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    loaded->orders = (const struct wm_orders *)bytes;
    return index_groups(loaded, bytes + sizeof(struct wm_orders), bytes + status.st_size);
}

bool wm_orders_load(void)
{
    const char *run = getenv(WM_RUN_VARIABLE);
    if (!run)
        return false;
    snprintf(folder, sizeof(folder), "%s", run);
    int file = wm_orders_open(WM_ORDERS_FILE, O_RDONLY);
    return file >= 0 && load(&first, file);
}

const struct wm_orders *wm_orders(void)
{
    return first.orders;
}

static const struct wm_chip_orders *find_or_load(const char *chip)
{
    for (const struct other_chip *other = others; other; other = other->next)
        if (strcmp(other->chip, chip) == 0)
            return &other->loaded;
    char name[64];
    snprintf(name, sizeof(name), WM_ORDERS_FILE "%s", chip);
    int file = wm_orders_open(name, O_RDONLY);
    if (file < 0)
        return errno == ENOENT ? &first : NULL;
    struct other_chip *other = calloc(1, sizeof(*other));
    if (!other)
        close(file);
    if (!other || !load(&other->loaded, file)) {
        free(other);
        return NULL;
    }
    snprintf(other->chip, sizeof(other->chip), "%s", chip);
    other->next = others;
    others = other;
    return &other->loaded;
}

const struct wm_chip_orders *wm_orders_of(const char *chip)
{
    pthread_mutex_lock(&lock);
    const struct wm_chip_orders *found = find_or_load(chip);
    pthread_mutex_unlock(&lock);
    return found;
}

const char *wm_orders_folder(void)
{
    return folder;
}
