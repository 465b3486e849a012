#include "output/common/placement.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <uthash.h>

#include "base/units.h"

/* No launch lasts so long, and sums of those that are shorter do not overflow. */
#define LONGEST_SECONDS 1e6

/* A launch that has timelines of its own. Room is left around it for their samples. */
struct wm_sampled_launch {
    int64_t id;
    int64_t before_ns;
    int64_t after_ns;
    int64_t kernel;
    int64_t start_ns;
    UT_hash_handle hh;
};

static struct wm_sampled_launch *find_sampled(const struct wm_placement *placement, int64_t id)
{
    struct wm_sampled_launch *launch;
    HASH_FIND(hh, placement->sampled, &id, sizeof(id), launch);
    return launch;
}

static int64_t launch_start_in(const struct wm_track *track)
{
    const struct wm_timeline *timeline = track->timeline;
    return timeline->launch_end_ns ? timeline->launch_start_ns : track->outline.start_ns;
}

static void make_room_for(struct wm_placement *placement, const struct wm_track *track)
{
    struct wm_sampled_launch *launch = find_sampled(placement, track->timeline->launch);
    if (!launch) {
        launch = wm_alloc(1, sizeof(*launch));
        launch->id = track->timeline->launch;
        HASH_ADD(hh, placement->sampled, id, sizeof(launch->id), launch);
    }
    if (!track->outline.samples)
        return;
    launch->before_ns = MAX(launch->before_ns, launch_start_in(track) - track->outline.start_ns);
    launch->after_ns = MAX(launch->after_ns, track->outline.end_ns - launch_start_in(track));
}

void wm_placement_open(struct wm_placement *placement, const struct wm_report *report)
{
    *placement = (struct wm_placement){
        .report = report,
        .by_calls = report->totals.first_start_ns == WM_NO_ORIGIN,
        .duration = -1,
        .last_lanes = wm_alloc(report->recording->context_count, sizeof(*placement->last_lanes))};
    for (size_t i = 0; i < report->request->metric_count; i++) {
        const char *formula = report->request->metrics[i].formula;
        if (formula && strcmp(formula, WM_DURATION_COUNTER) == 0)
            placement->duration = (ptrdiff_t)i;
    }
    for (size_t i = 0; i < report->track_count; i++)
        if (report->tracks[i].timeline->launch)
            make_room_for(placement, &report->tracks[i]);
        else if (report->tracks[i].outline.samples)
            placement->by_calls = false;
}

void wm_placement_close(struct wm_placement *placement)
{
    struct wm_sampled_launch *launch = placement->sampled;
    HASH_CLEAR(hh, placement->sampled);
    for (struct wm_sampled_launch *next; launch; launch = next) {
        next = launch->hh.next;
        free(launch);
    }
    free(placement->lanes);
    free(placement->last_lanes);
}

/* The stream's first lane that is free at that time. */
static struct wm_lane *find_lane(struct wm_placement *placement, const struct wm_launch *launch,
                                 int64_t start_ns)
{
    size_t *last = &placement->last_lanes[launch->context - 1];
    uint32_t stream = launch->end_ns ? launch->stream : 0;
    struct wm_lane *found = NULL;
    for (size_t number = *last; number; number = placement->lanes[number - 1].previous) {
        struct wm_lane *lane = &placement->lanes[number - 1];
        if (lane->stream == stream && lane->end_ns <= start_ns)
            found = lane;
    }
    if (found)
        return found;
    found = WM_APPEND(placement->lanes, placement->lane_count);
    *found = (struct wm_lane){launch->context, stream, INT64_MIN, *last};
    *last = placement->lane_count;
    return found;
}

static int64_t length_of(const struct wm_placement *placement, const struct wm_row *row)
{
    if (placement->duration < 0 || !wm_has_number(row->values[placement->duration].state))
        return 0;
    return llround(1e9 * fmin(fmax(row->values[placement->duration].number, 0), LONGEST_SECONDS));
}

bool wm_place_launch(struct wm_placement *placement, const struct wm_row *row,
                     struct wm_place *place)
{
    const struct wm_launch *launch = row->launch;
    placement->by_calls &= !launch->end_ns;
    if (!launch->end_ns && !placement->by_calls) {
        placement->left_out++;
        return false;
    }
    struct wm_sampled_launch *sampled = find_sampled(placement, launch->id);
    struct wm_lane *lane =
        find_lane(placement, launch, launch->end_ns ? launch->start_ns : INT64_MAX);
    if (launch->end_ns) {
        place->start_ns = launch->start_ns;
        lane->end_ns = place->end_ns = MAX(launch->start_ns, launch->end_ns);
    } else {
        place->start_ns = MAX(launch->time_ns, lane->end_ns) + (sampled ? sampled->before_ns : 0);
        place->end_ns = place->start_ns + length_of(placement, row);
        lane->end_ns = MAX(place->end_ns, place->start_ns + (sampled ? sampled->after_ns : 0));
    }
    place->lane = (size_t)(lane - placement->lanes);
    if (sampled) {
        sampled->kernel = launch->kernel;
        sampled->start_ns = place->start_ns;
    }
    return true;
}

int64_t wm_sampled_kernel(const struct wm_placement *placement, const struct wm_track *track,
                          int64_t *shift_ns)
{
    const struct wm_sampled_launch *launch = find_sampled(placement, track->timeline->launch);
    *shift_ns = launch->start_ns - launch_start_in(track);
    return launch->kernel;
}

void wm_track_extent(const struct wm_track *track, int64_t *start_ns, int64_t *end_ns)
{
    const struct wm_outline *outline = &track->outline;
    *start_ns = outline->samples ? outline->start_ns : INT64_MAX;
    *end_ns = outline->samples ? outline->end_ns : INT64_MIN;
    if (outline->gap_count) {
        *start_ns = MIN(*start_ns, outline->gaps[0].start_ns);
        *end_ns = MAX(*end_ns, outline->gaps[outline->gap_count - 1].end_ns);
    }
}

char *wm_describe_placement(const struct wm_placement *placement)
{
    if (placement->by_calls && placement->lane_count)
        return wm_strdup("This recording has no start times on the GPU. Each launch is drawn with "
                         "its measured length, at its launch call or else after the one before it. "
                         "`warpmeter record` traces the true times.");
    if (placement->left_out)
        return wm_format("Launches that were not traced are not drawn: %s.",
                         wm_format_count(placement->left_out).text);
    return wm_strdup("");
}

char *wm_context_title(const struct wm_context *context)
{
    if (context->rank)
        return wm_format("GPU %d, rank %s%s%s", context->gpu, context->rank,
                         context->host ? " on " : "", context->host ? context->host : "");
    return context->pid > 0 ? wm_format("GPU %d, pid %d", context->gpu, context->pid)
                            : wm_format("GPU %d", context->gpu);
}

char *wm_lane_title(const struct wm_placement *placement, const struct wm_lane *lane)
{
    return placement->by_calls ? wm_strdup("launches") : wm_format("stream %" PRIu32, lane->stream);
}

char *wm_track_title(const struct wm_track *track)
{
    const struct wm_timeline *timeline = track->timeline;
    if (timeline->launch)
        return wm_format("Launch %" PRId64 ", timeline %" PRId64 " (%s)", timeline->launch,
                         track->id, timeline->source);
    return timeline->gpu == WM_WHOLE_SOC
               ? wm_format("SoC counters (%s)", timeline->source)
               : wm_format("GPU %d counters (%s)", timeline->gpu, timeline->source);
}
