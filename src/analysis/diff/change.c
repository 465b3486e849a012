/* What the steps of a diff share. */
#include "analysis/diff/diff_parts.h"

#include <string.h>

#include "base/data.h"

const char *wm_age_name(enum wm_age age)
{
    return age == WM_OLD ? "old" : "new";
}

const char *wm_judgement_name(enum wm_judgement judgement)
{
    static const char *const names[] = {[WM_NOT_COMPARED] = "not_compared",
                                        [WM_SAME] = "same",
                                        [WM_NOISE] = "noise",
                                        [WM_BETTER] = "better",
                                        [WM_WORSE] = "worse",
                                        [WM_CHANGED] = "changed"};
    return names[judgement];
}

struct wm_reading wm_absent_reading(void)
{
    static const struct wm_problem absent = {.reason = WM_NOT_COLLECTED,
                                             .message = "the file does not have it"};
    return (struct wm_reading){.value = {.state = WM_MISSING, .problem = &absent},
                               .all.spread = NAN,
                               .typical.spread = NAN};
}

/* Tools have different words for counted things, but not for these. */
static bool units_clash(const char *one, const char *other)
{
    static const char symbols[] = "% s B B/s";
    return *one && *other && strcmp(one, other) != 0 &&
           (wm_cell_has(symbols, one) || wm_cell_has(symbols, other));
}

void wm_diff_describe(struct wm_diff_metric *merged, const struct wm_metric *metric, bool is_count)
{
    merged->name = metric->request;
    if (metric->problem.reason)
        return;
    if (!merged->unit) {
        merged->unit = metric->unit;
        merged->is_count = is_count;
        merged->better = wm_direction_of(metric->request, metric->unit, is_count);
    } else if (units_clash(merged->unit, metric->unit)) {
        wm_fail(&merged->mismatch, WM_BAD_EXPRESSION, "one file has it in %s and the other in %s",
                merged->unit, metric->unit);
    } else if (merged->is_count != is_count) {
        wm_fail(&merged->mismatch, WM_BAD_EXPRESSION,
                "one file has it as a count and the other as a rate");
    }
}
