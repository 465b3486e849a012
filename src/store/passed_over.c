#include "store/passed_over.h"

#include <string.h>

static bool info_is(const struct wm_recording *recording, const char *key, const char *value)
{
    const char *found = wm_recording_info(recording, key);
    return found && strcmp(found, value) == 0;
}

void wm_recording_why_passed_over(const struct wm_recording *recording, struct wm_problem *why)
{
    if (wm_recording_info(recording, "every") && !info_is(recording, "every", "1")) {
        wm_fail(why, WM_NOT_COLLECTED, "--every left this launch out");
        wm_offer_command(why, "warpmeter stat --every 1 ...", "counts every launch");
    } else if (!info_is(recording, "passes", "1") && info_is(recording, "pass_mode", "auto")) {
        wm_fail(why, WM_NOT_COLLECTED, "the metrics need several passes, and took turns");
        wm_offer_command(why, "warpmeter stat --passes replay ...",
                         "gives every launch every metric");
    }
}
