#include "model/wording.h"

#include <math.h>
#include <stdlib.h>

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

char *wm_format_value(const struct wm_value *value, const char *unit)
{
    if (!wm_has_number(value->state))
        return wm_strdup(wm_state_name(value->state));
    char *printable = wm_printable(unit);
    char *cell = wm_format("%s%s", value->state == WM_ESTIMATED ? "~" : "",
                           wm_format_quantity(value->number, printable).text);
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
