/* The functions of executables and libraries. NULL is an empty cache of them. */
#ifndef WM_COLLECT_SYMBOLS_H
#define WM_COLLECT_SYMBOLS_H

#include <stdint.h>

struct wm_symbols;

/* The demangled name of the function at an address of an ELF file, or else the address as text.
 * NULL in the driver, CUPTI and the agent. The caller frees it. */
char *wm_symbol_at(struct wm_symbols **cache, const char *path, uint64_t address);
void wm_symbols_clear(struct wm_symbols **cache);

#endif
