#include "analysis/report/launches.h"

#include <stdlib.h>
#include <string.h>

#include "model/range_path.h"

struct visit {
    const struct wm_launches *launches;
    wm_share_visitor *visitor;
    void *argument;
    /* The kernels that each context's process has launched, kept by its first context. */
    uint64_t *seen;
    size_t *process_of;
};

static uint64_t info_count(const struct wm_recording *recording, const char *key, uint64_t absent)
{
    const char *text = wm_recording_info(recording, key);
    return text ? strtoull(text, NULL, 10) : absent;
}

void wm_launches_open(struct wm_launches *launches, const struct wm_recording *recording,
                      const struct wm_request *request, const regex_t *only, const regex_t *except)
{
    size_t count = recording->range_count;
    *launches = (struct wm_launches){.recording = recording,
                                     .request = request,
                                     .skip = info_count(recording, "launch_skip", 0),
                                     .most = info_count(recording, "launch_count", UINT64_MAX),
                                     .ranges = wm_alloc(count, sizeof(*launches->ranges)),
                                     .selected = wm_alloc(count + 1, sizeof(*launches->selected))};
    struct wm_selection selection = {only, except};
    struct wm_range_path *paths = wm_alloc(count + 1, sizeof(*paths));
    paths[0] = wm_range_root(selection);
    for (size_t id = 1; id <= count; id++) {
        const struct wm_range *range = &recording->ranges[id - 1];
        paths[id] = wm_range_inside(&paths[range->parent], range->name, selection);
        launches->ranges[id - 1].name = paths[id].text;
    }
    for (size_t id = 0; id <= count; id++)
        launches->selected[id] = wm_range_is_selected(&paths[id]);
    free(paths);
}

void wm_launches_close(struct wm_launches *launches)
{
    for (size_t i = 0; i < launches->recording->range_count; i++)
        free(launches->ranges[i].name);
    free(launches->ranges);
    free(launches->selected);
}

static bool is_limited(const struct wm_launches *launches)
{
    return launches->skip || launches->most != UINT64_MAX;
}

/* Copies are shown while the kernels around them are. */
static bool is_within_limits(struct visit *visit, const struct wm_launch *launch)
{
    const struct wm_launches *launches = visit->launches;
    uint64_t *seen = &visit->seen[visit->process_of[launch->context - 1]], place = *seen;
    *seen += !launches->recording->kernels[launch->kernel - 1].is_copy;
    return place >= launches->skip && place - launches->skip < launches->most;
}

static void visit_share(void *argument, const struct wm_launch *launch,
                        const struct wm_share *share)
{
    struct visit *visit = argument;
    if (!launch->left_out && is_within_limits(visit, launch) &&
        visit->launches->selected[launch->range])
        visit->visitor(visit->argument, launch, share);
}

static void visit_launch(void *argument, const struct wm_launch *launch, const double *values)
{
    visit_share(argument, launch, &(struct wm_share){.values = values});
}

static bool is_same_process(const struct wm_context *one, const struct wm_context *other)
{
    return one->pid == other->pid &&
           strcmp(one->host ? one->host : "", other->host ? other->host : "") == 0;
}

bool wm_launches_visit(const struct wm_launches *launches, bool in_order, wm_share_visitor *visitor,
                       void *argument, struct wm_problem *error)
{
    const struct wm_recording *recording = launches->recording;
    struct visit visit = {launches, visitor, argument,
                          wm_alloc(recording->context_count, sizeof(*visit.seen)),
                          wm_alloc(recording->context_count, sizeof(*visit.process_of))};
    for (size_t i = 0; is_limited(launches) && i < recording->context_count; i++)
        while (!is_same_process(&recording->contexts[visit.process_of[i]], &recording->contexts[i]))
            visit.process_of[i]++;
    in_order |= is_limited(launches);
    enum wm_order order = in_order ? WM_BY_LAUNCH_CALL : WM_AS_STORED;
    bool read = launches->tracks
                    ? wm_visit_shares(recording, launches->request, launches->tracks, in_order,
                                      visit_share, &visit, error)
                    : wm_recording_visit(recording, order, visit_launch, &visit, error);
    free(visit.seen);
    free(visit.process_of);
    return read;
}
