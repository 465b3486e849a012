/* Words a failed call for a person, with the fixes that suit this machine. */
#ifndef WM_NVIDIA_EXPLAIN_H
#define WM_NVIDIA_EXPLAIN_H

#include "base/problem.h"
#include "nvidia/cupti.h"

/* A failure for which data/faults.tsv has no reason gets the reason `otherwise`. cupti may be NULL
 * unless the call is CUPTI's. Returns false. */
bool wm_explain_fault(const struct wm_cupti *cupti, const struct wm_fault *fault,
                      enum wm_reason otherwise, struct wm_problem *problem);
/* The same words for a result of data/faults.tsv that is foreseen. Returns false. */
bool wm_explain_result(const char *result, struct wm_problem *problem);
/* Whether its row names a reason. */
bool wm_result_has_reason(const char *result);
/* Adds the causes and commands of data/fixes.tsv that hold for a topic on this machine. */
void wm_offer_fixes(const char *topic, struct wm_problem *problem);
/* This process's command line, by a path that sudo can find. */
char *wm_own_command(void);

#endif
