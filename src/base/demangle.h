#ifndef WM_BASE_DEMANGLE_H
#define WM_BASE_DEMANGLE_H

/* The C++ name without its return type, which the caller frees. NULL where the symbol is not
 * mangled, or stands for a name of 64 KiB or more. */
char *wm_demangle(const char *symbol);

#endif
