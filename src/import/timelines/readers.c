#include "import/timelines/readers.h"

const struct wm_reader *const wm_timeline_readers[] = {
    &wm_nsys_reader, &wm_nsys_report_reader, &wm_tegrastats_reader, &wm_monitor_reader, NULL};
