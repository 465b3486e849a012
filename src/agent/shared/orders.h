/* What warpmeter has asked of this process. */
#ifndef WM_AGENT_SHARED_ORDERS_H
#define WM_AGENT_SHARED_ORDERS_H

#include "wire/protocol.h"

struct wm_names {
    const char **items;
    size_t count;
};

struct wm_chip_orders {
    const struct wm_orders *orders;
    struct wm_names groups[WM_MAX_GROUPS + 2];
};

/* False where the process is not running under warpmeter. The other functions need it. */
bool wm_orders_load(void);
/* They last as long as the process. NULL where they cannot be read. */
const struct wm_chip_orders *wm_orders_of(const char *chip);
const struct wm_orders *wm_orders(void);
/* Opens a file in the run's folder. */
int wm_orders_open(const char *name, int flags);
const char *wm_orders_folder(void);

#endif
