/* What warpmeter has asked of this process. */
#ifndef WM_AGENT_SHARED_ORDERS_H
#define WM_AGENT_SHARED_ORDERS_H

#include "wire/protocol.h"

struct wm_names {
    const char **items;
    size_t count;
};

/* False where the process is not running under warpmeter. The other functions need it. */
bool wm_orders_load(void);
const struct wm_orders *wm_orders(void);
struct wm_names wm_orders_group(uint32_t group);
/* Opens a file in the run's folder. */
int wm_orders_open(const char *name, int flags);
const char *wm_orders_folder(void);

#endif
