#include "analysis/report/shares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/choice.h"

/* A launch that shares its samples with others for less of its time than this is still exact. */
#define CROWDED_SHARE 0.1

/* One launch. Its times are nanoseconds of its run. */
struct claim {
    int64_t id;
    int64_t start_ns;
    int64_t end_ns;
    int gpu;
    unsigned blurs;
    /* In samples that other launches have a part of, and while other contexts held the GPU. */
    double crowded;
    double away;
};

struct portion {
    double sum;
    double time;
};

struct wm_shares {
    const struct wm_recording *recording;
    const struct wm_counter *counters;
    size_t counter_count;
    enum wm_nature *natures;
    /* By id. */
    struct claim *claims;
    size_t count;
    /* By GPU, and then by start. */
    struct claim **order;
    struct portion *portions;
};

/* One pass over a timeline. */
struct sweep {
    struct wm_shares *shares;
    const struct wm_track *track;
    /* For each of the timeline's counters, its index among the shared ones, or -1. */
    ptrdiff_t *targets;
    /* The GPU's launches by start, of which those from `next` on are still to come. */
    struct claim **queue;
    size_t queued;
    size_t next;
    struct claim **running;
    size_t running_count;
    size_t cursor;
};

static void add_claim(void *argument, const struct wm_launch *launch, const double *values)
{
    (void)values;
    struct wm_shares *shares = argument;
    if (launch->end_ns && launch->end_ns >= launch->start_ns)
        *WM_APPEND(shares->claims, shares->count) =
            (struct claim){.id = launch->id,
                           .start_ns = launch->start_ns,
                           .end_ns = launch->end_ns + (launch->end_ns == launch->start_ns),
                           .gpu = shares->recording->contexts[launch->context - 1].gpu};
}

static int by_gpu_and_start(const void *left, const void *right)
{
    const struct claim *a = *(struct claim *const *)left, *b = *(struct claim *const *)right;
    if (a->gpu != b->gpu)
        return a->gpu < b->gpu ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static double overlap_of(const struct claim *claim, int64_t start_ns, int64_t end_ns)
{
    return (double)((claim->end_ns < end_ns ? claim->end_ns : end_ns) -
                    (claim->start_ns > start_ns ? claim->start_ns : start_ns));
}

/* Leaves running the launches that a sample touches, and gives their time in it. */
static double advance(struct sweep *sweep, int64_t start_ns, int64_t end_ns)
{
    while (sweep->next < sweep->queued && sweep->queue[sweep->next]->start_ns < end_ns)
        sweep->running[sweep->running_count++] = sweep->queue[sweep->next++];
    size_t kept = 0;
    double busy = 0;
    for (size_t i = 0; i < sweep->running_count; i++) {
        if (sweep->running[i]->end_ns <= start_ns)
            continue;
        busy += overlap_of(sweep->running[i], start_ns, end_ns);
        sweep->running[kept++] = sweep->running[i];
    }
    sweep->running_count = kept;
    return busy;
}

/* Work is done only while a launch runs, so the launches get all of it. Time passes regardless. */
static void credit(const struct sweep *sweep, const struct claim *claim,
                   const struct wm_sample_block *block, size_t sample, double overlap, double busy)
{
    const struct wm_shares *shares = sweep->shares;
    double length = (double)(block->end_ns[sample] - block->start_ns[sample]);
    const double weights[] = {[WM_NATURE_COUNT] = overlap / busy,
                              [WM_NATURE_FLOW] = length * overlap / busy,
                              [WM_NATURE_TIME] = overlap / length,
                              [WM_NATURE_RATIO] = overlap,
                              [WM_NATURE_LEVEL] = overlap};
    struct portion *portions =
        &shares->portions[(size_t)(claim - shares->claims) * shares->counter_count];
    for (size_t i = 0; i < sweep->track->timeline->request.counter_count; i++) {
        double value = block->values[i * block->count + sample];
        ptrdiff_t target = sweep->targets[i];
        if (target < 0 || !isfinite(value))
            continue;
        portions[target].sum += value * weights[shares->natures[target]];
        portions[target].time += overlap;
    }
}

static void share_block(void *argument, const struct wm_sample_block *block)
{
    struct sweep *sweep = argument;
    for (size_t sample = 0; sample < block->count; sample++) {
        int64_t start = block->start_ns[sample], end = block->end_ns[sample];
        double busy = advance(sweep, start, end);
        enum wm_owner owner =
            wm_owner_of(&sweep->track->parts->residency, &sweep->cursor, start, end);
        for (size_t i = 0; i < sweep->running_count; i++) {
            struct claim *claim = sweep->running[i];
            double overlap = overlap_of(claim, start, end);
            if (owner == WM_OTHER)
                claim->away += overlap;
            else if (owner == WM_STRADDLING)
                claim->blurs |= WM_BLUR_STRADDLING;
            else
                credit(sweep, claim, block, sample, overlap, busy);
            if (sweep->running_count > 1)
                claim->crowded += overlap;
        }
    }
}

/* Those of the GPUs with lower numbers. */
static size_t claims_before(const struct wm_shares *shares, int64_t gpu)
{
    size_t low = 0;
    for (size_t high = shares->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (shares->order[middle]->gpu < gpu)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void queue_claims(struct sweep *sweep)
{
    const struct wm_track *track = sweep->track;
    size_t first = claims_before(sweep->shares, track->timeline->gpu);
    sweep->queue = sweep->shares->order + first;
    sweep->queued = claims_before(sweep->shares, (int64_t)track->timeline->gpu + 1) - first;
    for (size_t i = 0; i < sweep->queued; i++) {
        struct claim *claim = sweep->queue[i];
        claim->away = claim->crowded = 0;
        if (claim->end_ns - claim->start_ns < track->timeline->interval_ns)
            claim->blurs |= WM_BLUR_SHORT;
        if (!track->filtered)
            claim->blurs |= WM_BLUR_UNFILTERED;
    }

    /* Launches that run side by side cannot be told apart, however long they are. */
    struct claim *latest = NULL;
    for (size_t i = 0; i < sweep->queued; i++) {
        struct claim *claim = sweep->queue[i];
        if (latest && claim->start_ns < latest->end_ns) {
            claim->blurs |= WM_BLUR_CROWDED;
            latest->blurs |= WM_BLUR_CROWDED;
        }
        if (!latest || claim->end_ns > latest->end_ns)
            latest = claim;
    }
}

static bool share_track(struct wm_shares *shares, const struct wm_track *track,
                        struct wm_problem *error)
{
    const struct wm_request *sampled = &track->timeline->request;
    const struct wm_request shared = {.counters = (struct wm_counter *)shares->counters,
                                      .counter_count = shares->counter_count};
    struct sweep sweep = {.shares = shares,
                          .track = track,
                          .targets = wm_alloc(sampled->counter_count, sizeof(*sweep.targets))};
    for (size_t i = 0; i < sampled->counter_count; i++)
        sweep.targets[i] = wm_request_find_counter(&shared, sampled->counters[i].name);
    queue_claims(&sweep);
    sweep.running = wm_alloc(sweep.queued, sizeof(struct claim *));
    bool read = !sweep.queued || wm_recording_visit_samples(shares->recording, track->id,
                                                            share_block, &sweep, error);
    free(sweep.targets);

    free(sweep.running);
    return read;
}

struct wm_shares *wm_shares_compute(const struct wm_recording *recording,
                                    const struct wm_request *request, const struct wm_track *tracks,
                                    struct wm_problem *error)
{
    size_t own = recording->request.counter_count, counters = request->counter_count - own;
    struct wm_shares *shares = wm_alloc(1, sizeof(*shares));
    *shares = (struct wm_shares){.recording = recording,
                                 .counters = request->counters + own,
                                 .counter_count = counters,
                                 .natures = wm_alloc(counters, sizeof(*shares->natures))};
    for (size_t i = 0; i < counters; i++)
        shares->natures[i] = wm_nature_of(&shares->counters[i]);
    bool read = wm_recording_visit(recording, false, add_claim, shares, error);
    shares->order = wm_alloc(shares->count, sizeof(struct claim *));
    for (size_t i = 0; i < shares->count; i++)
        shares->order[i] = &shares->claims[i];
    qsort(shares->order, shares->count, sizeof(struct claim *), by_gpu_and_start);
    shares->portions = wm_alloc(shares->count * counters, sizeof(*shares->portions));
    for (size_t i = 0; read && i < recording->timeline_count; i++)
        read = !wm_is_shareable(tracks[i].timeline) || share_track(shares, &tracks[i], error);
    if (read)
        return shares;
    wm_shares_free(shares);
    return NULL;
}

void wm_shares_free(struct wm_shares *shares)
{
    if (!shares)
        return;
    free(shares->natures);
    free(shares->claims);
    free(shares->order);
    free(shares->portions);
    free(shares);
}

static int by_id(const void *id, const void *claim)
{
    int64_t a = *(const int64_t *)id, b = ((const struct claim *)claim)->id;
    return (a > b) - (a < b);
}

unsigned wm_shares_of(const struct wm_shares *shares, const struct wm_launch *launch,
                      double *values)
{
    const struct claim *claim =
        shares->count ? bsearch(&launch->id, shares->claims, shares->count, sizeof(*claim), by_id)
                      : NULL;
    for (size_t i = 0; i < shares->counter_count; i++)
        values[i] = NAN;
    if (!claim)
        return WM_BLUR_GAP;

    double running = (double)(claim->end_ns - claim->start_ns) - claim->away, covered = 0;
    const struct portion *portion =
        &shares->portions[(size_t)(claim - shares->claims) * shares->counter_count];
    for (size_t i = 0; i < shares->counter_count; i++, portion++) {
        if (portion->time <= 0)
            continue;
        covered = fmax(covered, portion->time);
        const struct wm_counter *counter = &shares->counters[i];
        values[i] = counter->combine == WM_COMBINE_SUM ? portion->sum * (running / portion->time)
                                                       : portion->sum / portion->time;
        /* A launch's marks lie a little inside the time in which its work is seen. */
        if (shares->natures[i] == WM_NATURE_FLOW && strcmp(counter->unit, "%") == 0)
            values[i] = fmin(values[i], 100);
    }
    unsigned blurs = claim->blurs;
    if (claim->crowded > CROWDED_SHARE * running)
        blurs |= WM_BLUR_CROWDED;
    if (running <= 0)
        blurs |= WM_BLUR_STRADDLING;
    if (covered < running && !(blurs & WM_BLUR_STRADDLING))
        blurs |= WM_BLUR_GAP;
    return blurs;
}
