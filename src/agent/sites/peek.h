/* Reads this process's memory at addresses that may be wrong. */
#ifndef WM_AGENT_SITES_PEEK_H
#define WM_AGENT_SITES_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool wm_peek_open(void);

/* Gives how many of the bytes could be read. */
size_t wm_peek(void *into, uintptr_t address, size_t size);
/* 0 where it cannot be read. */
uintptr_t wm_peek_word(uintptr_t address);

#endif
