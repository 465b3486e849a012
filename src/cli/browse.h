/* What `check` and `list` share. */
#ifndef WM_CLI_BROWSE_H
#define WM_CLI_BROWSE_H

#include "catalog/metrics.h"
#include "cli/command.h"

#define WM_CHIP_HELP "a chip, product or architecture (default: this machine's GPU)"

/* Leaves *mode as it is where text is NULL. On an error it prints the message. */
bool wm_read_mode(const struct wm_command *command, const char *text, enum wm_mode *mode);
/* As wm_catalog_browse, but where CUDA names no GPU, a Jetson's device tree does. */
struct wm_catalog *wm_browse(const char *chip, enum wm_mode mode, struct wm_problem *error);
json_t *wm_json_strings(const struct wm_strings *strings);
/* Prints the value and frees it. */
void wm_print_answer(json_t *answer);

#endif
