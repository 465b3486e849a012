/* Reads a cubin's call graph. Uses only libc. */
#ifndef WM_NVIDIA_UNDOCUMENTED_CUBIN_H
#define WM_NVIDIA_UNDOCUMENTED_CUBIN_H

#include <stddef.h>

/* Calls `found` with the symbol of each function that may reach printf. */
void wm_cubin_find_printers(const void *cubin, size_t size, void (*found)(const char *symbol));

#endif
