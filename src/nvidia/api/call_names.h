/* The driver's calls by name, which also covers those that are newer than our headers. */
#ifndef WM_NVIDIA_API_CALL_NAMES_H
#define WM_NVIDIA_API_CALL_NAMES_H

#include <stdbool.h>
#include <string.h>

static inline bool wm_call_starts_with_any(const char *call, const char *const *starts)
{
    for (; call && *starts; starts++)
        if (strncmp(call, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static inline bool wm_call_puts_work(const char *call)
{
    static const char *const starts[] = {"cuLaunch", "cuGraphLaunch", "cuMemcpy", "cuMemset", NULL};
    return wm_call_starts_with_any(call, starts);
}

static inline bool wm_call_launches_graph(const char *call)
{
    static const char *const starts[] = {"cuGraphLaunch", NULL};
    return wm_call_starts_with_any(call, starts);
}

/* An executable one. */
static inline bool wm_call_changes_graph(const char *call)
{
    static const char *const starts[] = {"cuGraphInstantiate", "cuGraphExec", "cuGraphUpload",
                                         "cuGraphNodeSetEnabled", NULL};
    return wm_call_starts_with_any(call, starts);
}

static inline bool wm_call_waits(const char *call)
{
    static const char *const starts[] = {"cuStreamSynchronize", "cuCtxSynchronize",
                                         "cuEventSynchronize", NULL};
    return wm_call_starts_with_any(call, starts);
}

#endif
