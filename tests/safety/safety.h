/* What the tests of lost work share. */
#ifndef WM_TESTS_SAFETY_SAFETY_H
#define WM_TESTS_SAFETY_SAFETY_H

#include "stat/stat.h"
#include "store/writer.h"

#define NCU_REPORT WM_SOURCE_DIR "/tests/import/data/pm_alone.ncu-rep"

/* A cmocka set-up: empties the scratch folder, and makes the file system an ordinary one. */
int start_afresh(void **state);
#define CASE(name) cmocka_unit_test_setup(name, start_afresh)

/* A recording of one kernel, not yet closed. */
struct wm_writer *begin_recording(const char *path, const char *kernel);
void add_launches(struct wm_writer *writer, int count);
/* status is the program's. With no launches, the kernel is left out too. */
void make_recording(const char *path, const char *kernel, int launches, int status);
/* The name of a recording's first kernel, or "". It lasts until the next call. */
const char *kernel_in(const char *path);

#endif
