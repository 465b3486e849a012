#include "analysis/report/shares.h"

#include <stdlib.h>

#include "analysis/report/choice.h"

struct supply {
    const struct wm_track *track;
    struct wm_block_cursor blocks;
    size_t next;
    size_t stay;
    struct wm_problem *error;
};

/* Each GPU gets a solver and windows of its own, unless the launches of all must stay in order. */
struct feeding {
    const struct wm_recording *recording;
    const struct wm_track *tracks;
    struct wm_solver_options options;
    struct wm_solver *solver;
    int gpu;
    struct supply *supplies;
    struct wm_feed_source *sources;
    struct wm_problem error;
};

static bool next_sample(void *argument, struct wm_sample *sample)
{
    struct supply *supply = argument;
    const struct wm_sample_block *block = &supply->blocks.block;
    if (supply->error->reason)
        return false;
    if (supply->next == block->count) {
        if (!wm_block_cursor_next(&supply->blocks, supply->error))
            return false;
        supply->next = 0;
    }
    size_t i = supply->next++;
    *sample =
        (struct wm_sample){.start_ns = block->start_ns[i],
                           .end_ns = block->end_ns[i],
                           .owner = wm_owner_of(&supply->track->parts->residency, &supply->stay,
                                                block->start_ns[i], block->end_ns[i]),
                           .values = block->values + i,
                           .stride = block->count};
    return true;
}

static void open_solver(struct feeding *feeding)
{
    const struct wm_recording *recording = feeding->recording;
    size_t count = 0;
    for (size_t i = 0; i < recording->timeline_count; i++) {
        const struct wm_timeline *timeline = &recording->timelines[i];
        const struct wm_track *track = &feeding->tracks[i];
        if (!wm_is_shareable(timeline) ||
            (!feeding->options.keeps_order && timeline->gpu != feeding->gpu))
            continue;
        feeding->supplies[count] =
            (struct supply){.track = track,
                            .blocks = {.recording = recording, .timeline = track->id},
                            .error = &feeding->error};
        feeding->sources[count] = (struct wm_feed_source){.gpu = timeline->gpu,
                                                          .interval_ns = timeline->interval_ns,
                                                          .request = &timeline->request,
                                                          .filtered = track->filtered,
                                                          .next = next_sample,
                                                          .argument = &feeding->supplies[count]};
        count++;
    }
    feeding->options.sources = feeding->sources;
    feeding->options.source_count = count;
    feeding->solver = wm_solver_open(&feeding->options);
}

static void close_solver(struct feeding *feeding)
{
    if (feeding->solver)
        wm_solver_close(feeding->solver);
    for (size_t i = 0; i < feeding->options.source_count; i++)
        free(feeding->supplies[i].blocks.bytes);
}

static void feed_launch(void *argument, const struct wm_launch *launch, const double *values)
{
    struct feeding *feeding = argument;
    int gpu = feeding->recording->contexts[launch->context - 1].gpu;
    if (!feeding->solver || (gpu != feeding->gpu && !feeding->options.keeps_order)) {
        close_solver(feeding);
        feeding->gpu = gpu;
        open_solver(feeding);
    }
    wm_solver_add(feeding->solver, launch, gpu, values);
}

bool wm_visit_shares(const struct wm_recording *recording, const struct wm_request *request,
                     const struct wm_track *tracks, bool in_order, wm_share_visitor *visit,
                     void *argument, struct wm_problem *error)
{
    struct feeding feeding = {
        .recording = recording,
        .tracks = tracks,
        .options = {.request = request,
                    .own_count = recording->request.counter_count,
                    .keeps_order = in_order,
                    .visit = visit,
                    .argument = argument},
        .supplies = wm_alloc(recording->timeline_count, sizeof(*feeding.supplies)),
        .sources = wm_alloc(recording->timeline_count, sizeof(*feeding.sources))};
    bool read = wm_recording_visit(recording, in_order ? WM_BY_START : WM_BY_GPU_AND_START,
                                   feed_launch, &feeding, error);
    close_solver(&feeding);
    if (read && feeding.error.reason)
        wm_problem_copy(error, &feeding.error);
    wm_problem_clear(&feeding.error);
    free(feeding.supplies);
    free(feeding.sources);
    return !error->reason;
}
