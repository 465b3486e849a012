/* The parts of a metric's name: [GROUP.]UNIT__COUNTER[.ROLLUP][.SUBMETRIC]. */
#ifndef WM_MODEL_NAME_H
#define WM_MODEL_NAME_H

#include <stdbool.h>

bool wm_is_name_character(char character);
/* Whether it has the form of NVIDIA's names, unlike nvprof's and the portable ones. */
bool wm_is_nvidia_name(const char *name);
/* From its first dot on, or the empty end of the name. */
const char *wm_name_suffix(const char *name);
char *wm_name_base(const char *name);
/* Skips a group such as "TPC.TriageCompute.". */
const char *wm_name_without_group(const char *name);
/* Skips "pmsampling:". */
const char *wm_name_without_prefix(const char *name);
char *wm_lower_case(const char *text);

#endif
