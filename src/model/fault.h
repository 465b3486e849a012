/* A call that failed, as a bare fact. nvidia/explain.h words it. */
#ifndef WM_MODEL_FAULT_H
#define WM_MODEL_FAULT_H

#include <stdbool.h>
#include <stdio.h>

struct wm_fault {
    /* Its prefix tells whose result it is: cupti, NVPW, cu, or else an errno. */
    char call[76];
    int result;
};

static inline bool wm_succeeded(struct wm_fault *fault, const char *call, int result)
{
    if (result == 0)
        return true;
    snprintf(fault->call, sizeof(fault->call), "%s", call);
    fault->result = result;
    return false;
}

#endif
