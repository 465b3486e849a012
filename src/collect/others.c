#include "collect/others.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "nvidia/nvml.h"

/* It is listed beside its clients, and has no work of its own. The kernel shortens its name. */
#define MPS_SERVER "nvidia-cuda-mps"
enum {
    NAMED_AT_MOST = 4,
    DEEPEST_FAMILY = 64,
};

/* -1 where the process has gone. Not under WARPMETER_SYSROOT, since these are our own children. */
static int parent_of(int pid)
{
    char path[64], status[512] = "";
    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    status[fread(status, 1, sizeof(status) - 1, file)] = 0;
    fclose(file);
    /* The name in brackets may hold anything. After it come the state and the parent. */
    const char *rest = strrchr(status, ')');
    return rest && strlen(rest) > strlen(") S ") ? (int)strtol(rest + strlen(") S "), NULL, 10)
                                                 : -1;
}

static bool is_stranger(int pid)
{
    for (int depth = 0; pid > 0 && pid != getpid() && depth < DEEPEST_FAMILY; depth++)
        pid = parent_of(pid);
    return pid >= 0 && pid != getpid();
}

static void add_name(struct wm_others *others, char *name)
{
    if (others->names.count < NAMED_AT_MOST)
        wm_strings_intern(&others->names, name);
    free(name);
}

void wm_others_look(struct wm_others *others, const char *uuid, int own_processes)
{
    struct wm_gpu_process *processes;
    size_t count;
    struct wm_fault ignored;
    if (!wm_nvml_processes(uuid, &processes, &count, &ignored))
        return;
    int unknown = 0;
    bool any_mps = false;
    for (size_t i = 0; i < count; i++) {
        const struct wm_gpu_process *process = &processes[i];
        any_mps |= process->uses_mps;
        unknown += !process->is_local;
        if (process->is_local && strcmp(process->name, MPS_SERVER) != 0 &&
            is_stranger(process->pid))
            add_name(others, wm_format("%s (pid %d)", process->name, process->pid));
    }
    if (own_processes >= 0 && unknown > own_processes)
        add_name(others, wm_strdup("a process that this container cannot name"));
    others->share_turns |= any_mps && others->names.count;
    free(processes);
}
