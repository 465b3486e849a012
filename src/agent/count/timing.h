/* Turns the activity trace on for the launches that are only timed, and off for those that are
 * counted, to which it would add its own work. Thread-safe. */
#ifndef WM_AGENT_COUNT_TIMING_H
#define WM_AGENT_COUNT_TIMING_H

#include "nvidia/cupti.h"

/* Around the call of a launch that is only timed. */
void wm_timing_begin(const struct wm_cupti *cupti);
void wm_timing_end(void);
/* Before a launch that is counted. The trace stays on while another thread needs it. */
void wm_timing_pause(void);

#endif
