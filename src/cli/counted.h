/* stat --exact: counts launch by launch. */
#ifndef WM_CLI_COUNTED_H
#define WM_CLI_COUNTED_H

#include "cli/report.h"
#include "collect/collect.h"

enum {
    WM_PASS_MODE_COUNT = WM_PASSES_RERUN + 1
};

/* By enum wm_passes. */
extern const char *const wm_pass_modes[WM_PASS_MODE_COUNT];

/* Of the options, it sets the work, CUPTI, request, plan, recorder and callbacks itself. Gives the
 * exit status, and the program's as waitpid does. */
int wm_run_counted(const char *path, const struct wm_strings *metrics,
                   const struct wm_collect_options *options,
                   const struct wm_report_settings *summary, int *wait_status);

#endif
