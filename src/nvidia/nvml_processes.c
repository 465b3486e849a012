#include "nvidia/nvml_calls.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/sysroot.h"

/* The kernel gives its first PID namespace this fixed number. */
#define HOST_NAMESPACE "pid:[4026531836]"
enum {
    FIRST_CAPACITY = 64,
    MOST_TRIES = 4
};

static bool is_in_host_namespace(void)
{
    char target[64] = "";
    char *path = wm_sysroot_path("/proc/self/ns/pid");
    bool is_host =
        readlink(path, target, sizeof(target) - 1) > 0 && !strcmp(target, HOST_NAMESPACE);
    free(path);
    return is_host;
}

/* A host's number may be some other process's here, but hardly one that has the driver mapped. */
static bool has_driver_mapped(int pid)
{
    char name[32];
    snprintf(name, sizeof(name), "/proc/%d/maps", pid);
    char *path = wm_sysroot_path(name);
    FILE *maps = fopen(path, "re");
    char *line = NULL;
    bool mapped = false;
    for (size_t size = 0; maps && !mapped && getline(&line, &size, maps) > 0;)
        mapped = strstr(line, "/libcuda.so") || strstr(line, "/dev/nvidia");
    if (maps)
        fclose(maps);
    free(line);
    free(path);
    return mapped;
}

static void identify(struct wm_gpu_process *process)
{
    char path[32];
    snprintf(path, sizeof(path), "/proc/%d/comm", process->pid);
    process->is_local = is_in_host_namespace() || has_driver_mapped(process->pid);
    if (process->is_local && wm_sysroot_read(path, process->name, sizeof(process->name)) > 0)
        process->name[strcspn(process->name, "\n")] = 0;
}

struct process_list {
    struct wm_gpu_process *items;
    size_t count;
};

static void add(struct process_list *list, int pid, bool uses_mps)
{
    size_t i = 0;
    while (i < list->count && list->items[i].pid != pid)
        i++;
    if (i == list->count) {
        WM_APPEND(list->items, list->count)->pid = pid;
        identify(&list->items[i]);
    }
    list->items[i].uses_mps |= uses_mps;
}

static int add_all(struct process_list *list, void *device,
                   int (*query)(void *, unsigned *, struct wm_nvml_process_info *))
{
    struct wm_nvml_process_info *found = NULL;
    unsigned count = 0;
    int result = query ? WM_NVML_INSUFFICIENT_SIZE : WM_NVML_FUNCTION_NOT_FOUND;
    /* More may start between one call and the next. */
    for (int tries = 0; result == WM_NVML_INSUFFICIENT_SIZE && tries < MOST_TRIES; tries++) {
        count += FIRST_CAPACITY;
        found = wm_realloc(found, count, sizeof(*found));
        result = query(device, &count, found);
    }
    for (unsigned i = 0; result == 0 && i < count; i++)
        add(list, (int)found[i].pid, query == wm_nvml.nvmlDeviceGetMPSComputeRunningProcesses_v2);
    free(found);
    return result;
}

bool wm_nvml_processes(const char *uuid, struct wm_gpu_process **processes, size_t *count,
                       struct wm_fault *fault)
{
    struct process_list list = {0};
    struct wm_nvml_device device;
    bool listed = wm_nvml_find(uuid, &device, fault) &&
                  wm_succeeded(fault, "nvmlDeviceGetComputeRunningProcesses_v2",
                               add_all(&list, device.handle,
                                       wm_nvml.nvmlDeviceGetComputeRunningProcesses_v2));
    /* Not every GPU has these two. */
    if (listed) {
        add_all(&list, device.handle, wm_nvml.nvmlDeviceGetGraphicsRunningProcesses_v2);
        add_all(&list, device.handle, wm_nvml.nvmlDeviceGetMPSComputeRunningProcesses_v2);
    }
    *processes = list.items;
    *count = list.count;
    return listed;
}
