#include "analysis/report/stretch.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/units.h"

#define PRESENT_NS INT64_C(60000000000)

enum {
    /* A window alone shows the program as the trace slows it, and the holes between set that right.
     */
    WINDOWS_OF_PRESENT = 3,
    /* At a stretch's edges. They take about a minute. */
    MOST_SOLVED = 10000000,
    /* Both are more than fits in the default size of stat. */
    MOST_LAUNCHES_DRAWN = 40000000,
    MOST_SPANS_DRAWN = 4000000,
};

static bool find_origin(const struct wm_recording *recording, int64_t *origin_ns,
                        struct wm_problem *error)
{
    if (wm_recording_first_kernel(recording, origin_ns))
        return true;
    *origin_ns = INT64_MAX;
    for (size_t i = 0; !error->reason && i < recording->timeline_count; i++) {
        struct wm_outline outline = {0};
        if (!recording->timelines[i].launch &&
            wm_recording_outline(recording, (int64_t)i + 1, &outline, error) && outline.samples)
            *origin_ns = MIN(*origin_ns, outline.start_ns);
        wm_outline_clear(&outline);
    }
    bool found = *origin_ns != INT64_MAX;
    *origin_ns = found ? *origin_ns : 0;
    return found;
}

static bool needs_whole_periods(const struct wm_recording *view)
{
    if (!view->has_totals || !wm_recording_has_detail(view))
        return view->has_totals;
    uint64_t launches = wm_recording_launch_count(view);
    return view->is_packed && launches > MOST_SOLVED &&
           launches > MOST_SOLVED + wm_recording_part(view).launches_inside;
}

bool wm_shown_open(struct wm_shown *shown, const struct wm_recording *recording, int64_t from_ns,
                   int64_t to_ns, struct wm_problem *error)
{
    *shown = (struct wm_shown){.view = *recording, .totalled = *recording};
    if (!from_ns && !to_ns && !recording->thinned_count)
        return true;
    bool has_origin = find_origin(recording, &shown->origin_ns, error);
    if (error->reason || (!from_ns && !to_ns))
        return !error->reason;
    if (!has_origin ||
        (recording->kernel_count && !wm_recording_first_kernel(recording, &(int64_t){0})))
        return wm_fail(error, WM_BAD_USAGE,
                       "--from and --to need a trace or samples, and %s has no times of launches",
                       recording->path);
    struct wm_period period = {from_ns ? shown->origin_ns + from_ns : INT64_MIN,
                               to_ns ? shown->origin_ns + to_ns : INT64_MAX};
    shown->view = wm_recording_within(recording, period);
    if (needs_whole_periods(&shown->view)) {
        shown->view = wm_recording_within(recording, wm_recording_round_out(recording, period));
        shown->is_rounded = true;
    }
    shown->totalled = shown->view;
    return true;
}

static int64_t start_of_present(const struct wm_recording *recording)
{
    int64_t start_ns = wm_recording_end(recording) - PRESENT_NS;
    const struct wm_window *first = recording->windows, *latest = first;
    for (size_t i = 0; i < recording->window_count; i++)
        latest = first[i].period.start_ns > latest->period.start_ns ? &first[i] : latest;
    size_t found = 0;
    for (size_t i = recording->window_count; i-- > 0 && found < WINDOWS_OF_PRESENT;) {
        if (first[i].context != latest->context || first[i].is_pause || !first[i].length_ns)
            continue;
        found++;
        start_ns = MIN(start_ns, first[i].period.start_ns);
    }
    return start_ns;
}

void wm_shown_keep_to_present(struct wm_shown *shown)
{
    const struct wm_recording *whole = &shown->totalled;
    if (!whole->has_totals || whole->is_narrowed)
        return;
    shown->view =
        wm_recording_within(whole, (struct wm_period){start_of_present(whole), INT64_MAX});
    shown->totalled.is_folded = false;
    if (!wm_recording_info(whole, "complete"))
        shown->totalled.untotalled_count = 0;
}

static struct wm_choosable in_seconds(const struct wm_shown *shown, struct wm_period period)
{
    double origin = (double)shown->origin_ns;
    return (struct wm_choosable){
        (double)(MAX(period.start_ns, shown->origin_ns) - shown->origin_ns) / 1e9,
        period.end_ns == WM_ALL_TIME.end_ns ? NAN : ((double)period.end_ns - origin) / 1e9};
}

struct wm_choosable *wm_shown_detail(const struct wm_shown *shown, size_t *count)
{
    const struct wm_recording *recording = &shown->view;
    struct wm_choosable *parts = NULL;
    *count = 0;
    for (size_t i = 0; i <= recording->thinned_count; i++) {
        /* Rounded inwards, so that what is printed has detail. */
        struct wm_period period = wm_recording_detail_before(recording, i);
        period.start_ns += i ? 500000 : 0;
        period.end_ns -= i < recording->thinned_count ? 500000 : 0;
        if (period.end_ns > shown->origin_ns && period.start_ns < period.end_ns)
            *WM_APPEND(parts, *count) = in_seconds(shown, period);
    }
    return parts;
}

static char *describe(struct wm_choosable part)
{
    return isnan(part.to) ? wm_format("%.3fs to the end", part.from)
                          : wm_format("%.3fs to %.3fs", part.from, part.to);
}

static char *describe_detail(const struct wm_shown *shown)
{
    size_t count;
    struct wm_choosable *parts = wm_shown_detail(shown, &count);
    struct wm_strings words = {0};
    for (size_t i = 0; i < count; i++)
        wm_strings_take(&words, describe(parts[i]));
    char *text = wm_strings_join(&words, ", ");
    wm_strings_clear(&words);
    free(parts);
    return text;
}

static void explain_widening(const struct wm_shown *shown, struct wm_problem *problem)
{
    char *rounded = describe(in_seconds(shown, shown->view.shown));
    wm_fail(
        problem, WM_NOT_COLLECTED,
        "over %s launches lie outside whole periods of totals, so what is shown is widened to %s",
        wm_format_count(MOST_SOLVED).text, rounded);
    wm_offer_command(problem, "warpmeter report --from TIME --to TIME ...",
                     "is exact for a shorter stretch");
    free(rounded);
}

void wm_shown_explain_thinning(const struct wm_shown *shown, struct wm_problem *problem)
{
    if (wm_recording_has_detail(&shown->view)) {
        if (shown->is_rounded)
            explain_widening(shown, problem);
        return;
    }
    char *detail = describe_detail(shown),
         *rounded = describe(in_seconds(shown, shown->view.shown));
    wm_fail(problem, WM_NOT_COLLECTED,
            "totals are whole, but single launches and samples are %s%s%s%s",
            *detail ? "kept only from " : "not kept for any one stretch", detail,
            shown->is_rounded ? "; so what is shown is widened to " : "",
            shown->is_rounded ? rounded : "");
    bool is_merged = wm_recording_info(&shown->view, "files");
    wm_offer_command(problem, "warpmeter report --from TIME --to TIME ...",
                     is_merged ? "opens any stretch that each file keeps" : "opens one of these");
    wm_offer_command(problem,
                     is_merged ? "warpmeter report FEWER_FILES..."
                               : "warpmeter record --max-size SIZE ...",
                     "keeps more");
    free(rounded);
    free(detail);
}

void wm_shown_explain_folding(const struct wm_launches *launches, struct wm_problem *problem)
{
    if (!launches->recording->is_folded || !wm_launches_use_totals(launches))
        return;
    wm_fail(problem, WM_NOT_COLLECTED,
            "the totals had too many rows, so later ranges are folded into \"other\", later sites "
            "into none, or short shapes into one; each kernel's totals are whole, but report's -r "
            "sees only what is left");
    wm_offer_command(problem, "warpmeter report --from TIME --to TIME ...",
                     "parts them where there is detail");
}

struct wm_recording wm_drawn_part(const struct wm_recording *recording)
{
    return wm_recording_latest(recording, MOST_LAUNCHES_DRAWN, MOST_SPANS_DRAWN);
}

char *wm_describe_drawing(const struct wm_recording *recording)
{
    bool skims = false;
    for (size_t i = 0; i < recording->timeline_count; i++)
        skims |= wm_recording_skims(recording, (int64_t)i + 1, WM_SKIM_FOR_A_PICTURE);
    bool is_cut = wm_drawn_part(recording).shown.start_ns > recording->shown.start_ns;
    return wm_format("%s%s%s", skims ? " Series are drawn from their extremes and means." : "",
                     is_cut ? " Only the latest launches and ranges are drawn." : "",
                     skims || is_cut ? " `warpmeter report --from TIME --to TIME` draws all of a "
                                       "shorter stretch."
                                     : "");
}
