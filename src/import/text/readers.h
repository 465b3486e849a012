/* The reader of the profilers' text. */
#ifndef WM_IMPORT_TEXT_READERS_H
#define WM_IMPORT_TEXT_READERS_H

#include "import/builder/reader.h"

/* Whether it finds results in the file. It may read all of it. */
bool wm_has_profiler_table(const struct wm_input *input);

#endif
