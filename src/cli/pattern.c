#include "cli/pattern.h"

#include <stdlib.h>

#include "base/pattern_limits.h"

regex_t *wm_pattern_compile(const char *text, struct wm_problem *error)
{
    if (!text || !wm_pattern_is_within_limits(text, error))
        return NULL;
    regex_t *pattern = wm_alloc(1, sizeof(*pattern));
    int refused = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
    if (!refused)
        return pattern;
    char cause[128];
    regerror(refused, pattern, cause, sizeof(cause));
    wm_fail(error, WM_BAD_USAGE, "'%s' is not a regular expression: %s", text, cause);
    free(pattern);
    return NULL;
}

void wm_pattern_free(regex_t *pattern)
{
    if (pattern)
        regfree(pattern);
    free(pattern);
}
