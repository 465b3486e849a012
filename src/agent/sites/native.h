/* The stacks of C and C++. Thread-safe. */
#ifndef WM_AGENT_SITES_NATIVE_H
#define WM_AGENT_SITES_NATIVE_H

#include <stdint.h>

/* Loads the unwinder, which must not happen inside a call of the driver's. */
void wm_native_open(void);
/* The site of this thread. `hint` is alike for calls from one place, as a kernel's handle is. */
uint32_t wm_native_site(uint64_t hint);

#endif
