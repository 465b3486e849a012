#include "model/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

char *wm_name_some(const struct wm_strings *names, size_t most)
{
    if (names->count <= most)
        return wm_strings_join(names, ", ");
    char *some = wm_strings_join(&(struct wm_strings){names->items, most}, ", ");
    char *text = wm_format("%s and %s more", some, wm_format_count(names->count - most).text);
    free(some);
    return text;
}

/* A margin matters from this share of a value, or from these many points of a percentage. */
#define NOTABLE_SHARE 0.1
#define NOTABLE_POINTS 5

/* NULL where the margin is too small to matter. */
static char *format_with_margin(const struct wm_value *value, const char *unit)
{
    double margin = fmax(value->high - value->number, value->number - value->low);
    if (!value->has_interval || value->state != WM_ESTIMATED)
        return NULL;
    if (strcmp(unit, "%") == 0)
        return margin >= NOTABLE_POINTS ? wm_format("%.0f%%±%.0f", value->number, margin) : NULL;
    if (margin <= NOTABLE_SHARE * fabs(value->number))
        return NULL;
    if (margin >= 0.995 * fabs(value->number))
        return wm_format("<%s", wm_format_quantity(value->high, unit).text);
    return wm_format("%s±%.0f%%", wm_format_quantity(value->number, unit).text,
                     100 * margin / fabs(value->number));
}

char *wm_format_value(const struct wm_value *value, const char *unit)
{
    if (value->state == WM_MISSING && value->problem && value->problem->reason == WM_UNRESOLVED)
        return wm_strdup("?");
    if (!wm_has_number(value->state))
        return wm_strdup(wm_state_name(value->state));
    char *printable = wm_printable(unit), *cell = format_with_margin(value, printable);
    struct wm_quantity_text quantity = wm_format_quantity(value->number, printable);
    bool is_bound = *quantity.text == '<';
    if (!cell)
        cell = wm_format(
            "%s%s", value->state == WM_ESTIMATED && !(is_bound && value->has_interval) ? "~" : "",
            quantity.text);
    free(printable);
    return cell;
}

char *wm_format_share(double share)
{
    return wm_strdup(isnan(share) ? "" : wm_format_quantity(100 * share, "%").text);
}

char *wm_format_change(double share)
{
    if (isinf(share))
        return wm_strdup("from 0");
    if (isnan(share) || share == 0)
        return wm_format_share(share);
    if (fabs(share) < 0.0005)
        return wm_strdup("0.0%");
    return wm_format(fabs(share) < 1e4 ? "%+.1f%%" : "%+.2g%%", 100 * share);
}
