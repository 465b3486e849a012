/* The readers of tools that sample over time. */
#ifndef WM_IMPORT_TIMELINES_READERS_H
#define WM_IMPORT_TIMELINES_READERS_H

#include "import/builder/reader.h"

extern const struct wm_reader wm_monitor_reader;
extern const struct wm_reader wm_nsys_reader;
/* Recognises nsys's own files, only to say how to export them. */
extern const struct wm_reader wm_nsys_report_reader;
extern const struct wm_reader wm_tegrastats_reader;

#endif
