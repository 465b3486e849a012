/* Runs PTX kernels on the first visible GPU, through the driver alone. Needs wm_device_count. */
#ifndef WM_NVIDIA_LAUNCHER_H
#define WM_NVIDIA_LAUNCHER_H

#include <stddef.h>
#include <stdint.h>

#include "model/fault.h"

struct wm_launcher;

/* Makes the GPU's primary context current, and compiles the text. */
struct wm_launcher *wm_launcher_open(const char *ptx, struct wm_fault *fault);
/* It lasts until the launcher is closed. Gives 0 on failure. */
uint64_t wm_launcher_allocate(struct wm_launcher *launcher, size_t bytes, struct wm_fault *fault);
/* Launches a kernel several times, back to back, and waits for the last. */
bool wm_launcher_run(struct wm_launcher *launcher, const char *kernel, unsigned blocks,
                     unsigned threads, void **arguments, unsigned times, struct wm_fault *fault);
void wm_launcher_close(struct wm_launcher *launcher);

#endif
