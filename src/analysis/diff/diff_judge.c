/* Tells a change from noise, and which way it goes. */
#include "analysis/diff/diff_parts.h"

#include <math.h>
#include <string.h>

/* A difference of fewer standard errors is noise. */
#define ERRORS 2.0
/* Standard errors from one end of a 95% interval to the other. */
#define INTERVAL_WIDTH 3.92
/* Smaller shares are no change, unless the gate is tighter. */
#define NEGLIGIBLE 0.005

/* A side without a spread of its own is taken to have the other's. A solved value's error is
 * common to its launches, so their number does not lessen it. */
static double variance_of(const struct wm_estimate *own, const struct wm_estimate *other,
                          const struct wm_value *value)
{
    double spread = isnan(own->spread) ? other->spread : own->spread;
    double solving = value->has_interval ? (value->high - value->low) / INTERVAL_WIDTH : 0;
    return fmax(0, spread * spread) / fmax(1, own->observations) + solving * solving;
}

enum wm_judgement wm_direction_of_share(const struct wm_diff_metric *metric, double share)
{
    if (metric->better == WM_BETTER_EITHER)
        return WM_CHANGED;
    return (share > 0) == (metric->better == WM_BETTER_HIGHER) ? WM_BETTER : WM_WORSE;
}

static enum wm_judgement compare(const struct wm_change *change, const struct wm_estimate *before,
                                 const struct wm_estimate *after, double limit, double *share)
{
    double difference = after->mean - before->mean;
    *share = difference == 0 ? 0 : difference / fabs(before->mean);
    if (!(fabs(*share) >= fmin(NEGLIGIBLE, limit + WM_ROUNDING)))
        return WM_SAME;
    double variance = variance_of(before, after, &change->readings[WM_OLD].value) +
                      variance_of(after, before, &change->readings[WM_NEW].value);
    return fabs(difference) < ERRORS * sqrt(variance)
               ? WM_NOISE
               : wm_direction_of_share(change->metric, *share);
}

static bool is_change(enum wm_judgement judgement)
{
    return judgement == WM_BETTER || judgement == WM_WORSE || judgement == WM_CHANGED;
}

/* Outliers can hide a change in the other launches, or reverse it. They can also be the change, so
 * the worse of the two comparisons stands. */
static bool typical_prevails(const struct wm_change *change, enum wm_judgement typical)
{
    if (!is_change(typical) || !is_change(change->judgement))
        return is_change(typical);
    return typical != WM_BETTER &&
           (change->judgement == WM_BETTER || fabs(change->typical_share) > fabs(change->share));
}

void wm_judge_change(struct wm_change *change, double limit)
{
    const struct wm_reading *before = &change->readings[WM_OLD], *after = &change->readings[WM_NEW];
    change->share = change->typical_share = NAN;
    if (!wm_has_number(before->value.state) || !wm_has_number(after->value.state) ||
        change->metric->mismatch.reason)
        return;
    change->judgement = compare(change, &before->all, &after->all, limit, &change->share);
    if (!before->has_outliers && !after->has_outliers)
        return;
    enum wm_judgement typical =
        compare(change, &before->typical, &after->typical, limit, &change->typical_share);
    change->by_typical = typical_prevails(change, typical);
    if (change->by_typical)
        change->judgement = typical;
}

void wm_discount_symptoms(const struct wm_diff *diff, struct wm_pair *pair)
{
    enum wm_judgement time = WM_NOT_COMPARED;
    for (size_t i = 0; i < diff->metric_count; i++)
        if (strcmp(diff->metrics[i].name, "duration") == 0)
            time = pair->changes[i].judgement;
    for (size_t i = 0; i < diff->metric_count; i++) {
        struct wm_change *change = &pair->changes[i];
        bool contradicts = (time == WM_WORSE && change->judgement == WM_BETTER) ||
                           (time == WM_BETTER && change->judgement == WM_WORSE);
        if (contradicts && !change->metric->is_count && !change->fails_gate)
            change->judgement = WM_CHANGED;
    }
}
