/* Values, shares and lists in words. */
#ifndef WM_MODEL_WORDING_H
#define WM_MODEL_WORDING_H

#include "base/strings.h"
#include "model/value.h"

/* "a, b and 7 more". */
char *wm_name_some(const struct wm_strings *names, size_t most);
/* "1.07 GB", for an estimate "~1.07 GB", "1.07 GB±15%" or "<3.20 GB", "?" where it is unresolved,
 * or else the state's name. */
char *wm_format_value(const struct wm_value *value, const char *unit);
/* A share from 0 to 1, in percent. "" for NaN. */
char *wm_format_share(double share);
/* With its sign: "+12.5%". An infinite one is "from 0". */
char *wm_format_change(double share);

#endif
