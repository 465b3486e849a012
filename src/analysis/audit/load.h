/* What a recording shows of the GPU's work while a timeline was sampled. */
#ifndef WM_ANALYSIS_AUDIT_LOAD_H
#define WM_ANALYSIS_AUDIT_LOAD_H

#include "analysis/audit/rule.h"
#include "store/reader.h"

/* False where the recording cannot have that evidence, so that no sample need be read. */
bool wm_may_show_load(const struct wm_recording *recording, int64_t timeline,
                      const struct wm_rules *rules, const struct wm_rule *rule);
/* Sets *load to the words for it, such as "kernels ran for 15 ms", if there was as much as the rule
 * asks for, and else to NULL. */
bool wm_find_load(const struct wm_recording *recording, int64_t timeline,
                  const struct wm_rules *rules, const struct wm_rule *rule, char **load,
                  struct wm_problem *error);

#endif
