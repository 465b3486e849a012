/* Once its trace has been on, CUPTI has the driver call it at every launch, which costs most of
 * what the trace does. Only cuptiFinalize ends that, and it waits for the GPU and breaks traced
 * graphs. So this notes which callbacks CUPTI asks the driver for, and makes the same requests to
 * turn them off and on. Uses only libc. One thread at a time may use it. */
#ifndef WM_NVIDIA_UNDOCUMENTED_MUTING_H
#define WM_NVIDIA_UNDOCUMENTED_MUTING_H

#include <stdbool.h>

struct wm_cupti;

/* One thread calls these: before it subscribes to CUPTI, and after it first turns the trace and
 * the hooks on. The second gives whether this CUPTI and this driver can be muted. */
void wm_muting_listen(const struct wm_cupti *cupti);
bool wm_muting_learn(void);

/* To mute, the trace must be off, and no thread inside a launch or a copy. Calls that launch or
 * change a graph are still heard to begin and to return. Muting and unmuting must take turns. */
void wm_muting_set(bool mutes);

#endif
