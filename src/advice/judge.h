/* What the judges of other tools' command lines share. */
#ifndef WM_ADVICE_JUDGE_H
#define WM_ADVICE_JUDGE_H

#include "advice/verdict.h"
#include "catalog/paste.h"

void wm_judge_ncu(struct wm_catalog *catalog, const struct wm_tool_line *line,
                  struct wm_ruling *verdict);
void wm_judge_nvprof(struct wm_catalog *catalog, const struct wm_tool_line *line,
                     struct wm_ruling *verdict);
void wm_judge_nsys(struct wm_catalog *catalog, const struct wm_tool_line *line,
                   struct wm_ruling *verdict);
void wm_write_commands(const struct wm_tool_line *line, struct wm_ruling *verdict);

/* Appends a metric that the tool accepts and we cannot examine. */
struct wm_judged *wm_verdict_add(struct wm_ruling *verdict, const char *request, enum wm_mode mode);
/* Appends the item as warpmeter's own rules see it. */
struct wm_judged *wm_verdict_resolve(struct wm_ruling *verdict, struct wm_catalog *catalog,
                                     const struct wm_item *item);
/* Whether the verdict has no room left; it then ends with a metric that says so. */
bool wm_verdict_is_full(struct wm_ruling *verdict);
/* The metric's expression if it has a formula, else its best alternative; NULL if there is none.
 * Sets *mode to where that works. */
const char *wm_best_request(const struct wm_judged *judged, enum wm_mode *mode);
/* Adds a request to what warpmeter is to be asked for, and its counters to what ncu is. */
void wm_verdict_carry_over(struct wm_ruling *verdict, struct wm_catalog *catalog,
                           const char *request, bool to_ncu);
/* The same for a metric's best request, in the mode where that works. */
void wm_verdict_carry_best(struct wm_ruling *verdict, struct wm_catalog *catalog,
                           const struct wm_judged *judged);

#endif
