#ifndef WM_CLI_CHECK_PRINT_H
#define WM_CLI_CHECK_PRINT_H

#include "advice/verdict.h"

/* tool is NULL for a list of metrics. */
void wm_print_verdict(const struct wm_catalog *catalog, const char *tool,
                      const struct wm_ruling *verdict);
json_t *wm_verdict_json(const struct wm_catalog *catalog, const char *tool,
                        const struct wm_ruling *verdict);

#endif
