#include "agent/count/carry.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "agent/shared/channel.h"
#include "agent/shared/orders.h"

/* Two files for a batch, so that a pass which failed cannot be mistaken for the one before. */
static int open_carried(const struct wm_carried *carried, uint32_t pass, int flags)
{
    char name[64];
    snprintf(name, sizeof(name), "batch-%u-%u-%u-%u", wm_channel_ordinal(), carried->context,
             carried->batch, pass % 2);
    return wm_orders_open(name, flags);
}

struct header {
    uint32_t pass;
    uint32_t launches;
    uint64_t size;
};

bool wm_carry_save(const struct wm_carried *carried, const struct wm_bytes *image,
                   struct wm_fault *fault)
{
    struct header header = {carried->pass, carried->launches, image->size};
    struct iovec parts[] = {{&header, sizeof(header)}, {image->data, image->size}};
    int file = open_carried(carried, header.pass, O_WRONLY | O_CREAT | O_TRUNC);
    ssize_t written = file < 0 ? -1 : writev(file, parts, 2);
    int error = written < 0 ? errno : (size_t)written < sizeof(header) + image->size ? ENOSPC : 0;
    if (file >= 0)
        close(file);
    return wm_succeeded(fault, "saving a batch for the next run", error);
}

bool wm_carry_load(struct wm_carried *carried, struct wm_bytes *image, struct wm_fault *fault)
{
    uint32_t pass = carried->pass - 1;
    struct header header = {0};
    int file = open_carried(carried, pass, O_RDONLY);
    bool loaded = file >= 0 && read(file, &header, sizeof(header)) == sizeof(header) &&
                  header.pass == pass && wm_bytes_allocate(image, header.size, fault) &&
                  read(file, image->data, image->size) == (ssize_t)image->size;
    if (file >= 0)
        close(file);
    carried->launches = header.launches;
    return wm_succeeded(fault, "finding this batch in the previous run", loaded ? 0 : ENOENT);
}
