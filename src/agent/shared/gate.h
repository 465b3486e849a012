/* Keeps the program's launches out of the driver while CUPTI is switched. If another thread
 * launches meanwhile, PC sampling deadlocks, and nobody knows whether it was traced. Thread-safe.
 */
#ifndef WM_AGENT_SHARED_GATE_H
#define WM_AGENT_SHARED_GATE_H

#include <stdbool.h>
#include <stdint.h>

/* Around each of the program's calls. They may nest. */
void wm_gate_enter(void);
void wm_gate_leave(void);
/* After a time in which returns went unseen, and before calls are seen again. */
void wm_gate_forget_calls(void);

/* False where a call has stayed inside or another thread has closed it, and nothing is to open. */
bool wm_gate_close(uint64_t patience);
bool wm_gate_close_if_empty(void);
void wm_gate_open(void);

#endif
