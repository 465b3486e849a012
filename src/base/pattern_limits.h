/* glibc writes out each repeat of a regular expression and recurses on its groups, so a short one
 * can take the stack, gigabytes or hours. */
#ifndef WM_BASE_PATTERN_LIMITS_H
#define WM_BASE_PATTERN_LIMITS_H

#include "base/problem.h"

/* Whether regcomp may be given this extended expression. The error is WM_BAD_USAGE. */
bool wm_pattern_is_within_limits(const char *text, struct wm_problem *error);

#endif
