#include "collect/backlog.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "attribute/portions.h"

/* How far back a small lot looks for more launches to be solved with. */
#define FURTHEST_BACK_NS INT64_C(20000000000)

enum {
    /* A launch weighs 1 and twice its samples, up to a limit. This much is one solver's window. */
    LOT_WEIGHT = 1 << 17,
    WEIGHT_FOR_A_CLASS = 24,
    MOST_SAMPLES_WEIGHED = 20,
    MOST_IN_A_LOT = 3 << 16,
    /* Before the first launch, these show what an idle GPU does. */
    LEADING_SAMPLES = 256,
    /* In the solver, beside its portions. */
    BYTES_OF_A_LAUNCH = 300,
};

struct wm_backlog_lane {
    int64_t weight;
    /* Until then, launches ran that are no longer here. */
    int64_t forgotten_ns;
};

struct wm_backlog_process {
    int pid;
    uint64_t kernels;
};

void wm_backlog_add_timeline(struct wm_backlog *backlog, const struct wm_timeline *timeline)
{
    backlog->lanes = wm_grow(backlog->lanes, backlog->timeline_count, sizeof(*backlog->lanes));
    struct wm_timeline *copy = WM_APPEND(backlog->timelines, backlog->timeline_count);
    *copy =
        (struct wm_timeline){.gpu = timeline->gpu, .interval_ns = MAX(timeline->interval_ns, 1)};
    wm_request_copy(&copy->request, &timeline->request);
}

static int64_t weight_of(const struct wm_backlog *backlog, const struct wm_lot_launch *entry)
{
    int64_t length = entry->launch.end_ns - entry->launch.start_ns;
    return 1 + 2 * MIN(length / backlog->timelines[entry->timeline - 1].interval_ns,
                       MOST_SAMPLES_WEIGHED);
}

bool wm_backlog_add(struct wm_backlog *backlog, const struct wm_lot_launch *launch, int gpu)
{
    if (backlog->count == backlog->room) {
        backlog->room += backlog->room / 2 + 1024;
        backlog->launches = wm_realloc(backlog->launches, backlog->room, sizeof(*launch));
    }
    struct wm_lot_launch *entry = &backlog->launches[backlog->count++];
    *entry = *launch;
    for (size_t i = 0; gpu >= 0 && i < backlog->timeline_count; i++)
        if (backlog->timelines[i].gpu == gpu)
            entry->timeline = (int32_t)i + 1;
    int64_t weight = 0;
    if (entry->timeline)
        weight = backlog->lanes[entry->timeline - 1].weight += weight_of(backlog, entry);
    return ++backlog->unweighed >= MOST_IN_A_LOT ||
           wm_backlog_bytes_to_solve(backlog, (int64_t)backlog->unweighed) >=
               WM_BYTES_TO_SOLVE_A_LOT ||
           weight >= LOT_WEIGHT + WEIGHT_FOR_A_CLASS * (int64_t)backlog->classes;
}

void wm_backlog_restart_weighing(struct wm_backlog *backlog)
{
    backlog->unweighed = 0;
    for (size_t i = 0; i < backlog->timeline_count; i++)
        backlog->lanes[i].weight = 0;
}

int64_t wm_backlog_bytes_to_solve(const struct wm_backlog *backlog, int64_t launches)
{
    size_t widest = 0;
    for (size_t i = 0; i < backlog->timeline_count; i++)
        widest = MAX(widest, backlog->timelines[i].request.counter_count);
    return launches * (int64_t)(BYTES_OF_A_LAUNCH + widest * sizeof(struct wm_portion));
}

static int by_start(const void *left, const void *right)
{
    const struct wm_launch *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static uint64_t *kernels_of(struct wm_backlog *backlog, int pid)
{
    for (size_t i = backlog->process_count; i-- > 0;)
        if (backlog->processes[i].pid == pid)
            return &backlog->processes[i].kernels;
    struct wm_backlog_process *process = WM_APPEND(backlog->processes, backlog->process_count);
    process->pid = pid;
    return &process->kernels;
}

/* Copies are shown while the kernels around them are. */
static void apply_limits(struct wm_backlog *backlog, struct wm_lot_launch *launches, size_t count)
{
    if (!count || (!backlog->skip && backlog->most == UINT64_MAX))
        return;
    qsort(launches, count, sizeof(*launches), by_start);
    for (struct wm_lot_launch *entry = launches; entry < launches + count; entry++) {
        if (entry->launch.left_out)
            continue;
        uint64_t *seen = kernels_of(backlog, entry->pid);
        entry->is_past_limits = *seen < backlog->skip || *seen - backlog->skip >= backlog->most;
        *seen += !entry->is_copy;
    }
}

/* The time whose samples a timeline's launches need. The lot's own are from `first` to `end`. */
static struct wm_period period_for(const struct wm_backlog *backlog, int32_t timeline, size_t first,
                                   size_t end)
{
    struct wm_period period = {INT64_MAX, INT64_MIN};
    int64_t weight = 0, furthest_ns = INT64_MAX;
    for (size_t i = end; i-- > 0 && (i >= first || (weight && weight < LOT_WEIGHT / 2));) {
        const struct wm_lot_launch *entry = &backlog->launches[i];
        if (entry->timeline != timeline || (i < first && entry->launch.start_ns < furthest_ns))
            continue;
        weight += weight_of(backlog, entry);
        period.start_ns = MIN(period.start_ns, entry->launch.start_ns);
        if (i < first)
            continue;
        period.end_ns = MAX(period.end_ns, entry->launch.end_ns + WM_LONGEST_LAG_NS);
        furthest_ns = period.start_ns - FURTHEST_BACK_NS;
    }
    int64_t lead_ns =
        MIN(backlog->timelines[timeline - 1].interval_ns, FURTHEST_BACK_NS / LEADING_SAMPLES) *
        LEADING_SAMPLES;
    period.start_ns = MAX(period.start_ns - lead_ns, backlog->lanes[timeline - 1].forgotten_ns);
    return period;
}

static bool is_beside(const struct wm_lot *lot, const struct wm_lot_launch *entry)
{
    const struct wm_lot_samples *samples = &lot->samples[entry->timeline];
    int64_t reach_ns = samples->timeline.interval_ns + WM_LONGEST_LAG_NS;
    return samples->excerpt && entry->launch.end_ns + reach_ns > samples->period.start_ns &&
           entry->launch.start_ns - reach_ns < samples->period.end_ns;
}

static void forget(struct wm_backlog *backlog, size_t count)
{
    for (const struct wm_lot_launch *entry = backlog->launches; entry < backlog->launches + count;
         entry++) {
        if (!entry->timeline)
            continue;
        int64_t *forgotten_ns = &backlog->lanes[entry->timeline - 1].forgotten_ns;
        *forgotten_ns = MAX(*forgotten_ns, entry->launch.end_ns);
    }
    backlog->count -= count;
    memmove(backlog->launches, backlog->launches + count,
            backlog->count * sizeof(*backlog->launches));
}

static void weigh(struct wm_lot *lot, struct wm_coverage *coverage)
{
    lot->has_holes = coverage && wm_coverage_has_holes(coverage);
    for (size_t i = 0; lot->has_holes && i < lot->count; i++) {
        struct wm_lot_launch *entry = &lot->launches[i];
        const struct wm_window *window = wm_coverage_weigh(coverage, &entry->launch);
        entry->extra = (float)wm_extra_of(window, &entry->launch);
        entry->hand = window ? (uint8_t)window->hand : 0;
    }
}

static void fill(struct wm_lot *lot, struct wm_backlog *backlog, size_t first, size_t end)
{
    for (size_t id = 1; id <= backlog->timeline_count; id++) {
        struct wm_lot_samples *samples = &lot->samples[id];
        samples->timeline = backlog->timelines[id - 1];
        samples->period = period_for(backlog, (int32_t)id, first, end);
        if (samples->period.end_ns != INT64_MIN)
            samples->excerpt = wm_excerpt_take(backlog->writer, (int64_t)id, samples->period);
    }
    lot->launches = wm_realloc(NULL, backlog->count, sizeof(*lot->launches));
    for (size_t i = 0; i < backlog->count; i++) {
        bool is_own = i >= first && i < end;
        if (!is_own && !is_beside(lot, &backlog->launches[i]))
            continue;
        lot->launches[lot->count] = backlog->launches[i];
        lot->launches[lot->count++].is_neighbour = !is_own;
        if (i + 1 == end)
            apply_limits(backlog, lot->launches + lot->count - (end - first), end - first);
    }
    weigh(lot, backlog->coverage);
    if (end > 2 * WM_NEIGHBOURS)
        forget(backlog, end - WM_NEIGHBOURS);
}

struct wm_lot *wm_backlog_take(struct wm_backlog *backlog, int64_t first, int64_t last)
{
    struct wm_lot *lot = wm_alloc(1, sizeof(*lot));
    lot->timeline_count = backlog->timeline_count;
    lot->samples = wm_alloc(backlog->timeline_count + 1, sizeof(*lot->samples));
    if (first <= last) {
        int64_t oldest = backlog->launches[0].launch.id;
        fill(lot, backlog, (size_t)(first - oldest), (size_t)(last - oldest) + 1);
    }
    return lot;
}

void wm_backlog_clear(struct wm_backlog *backlog)
{
    for (size_t i = 0; i < backlog->timeline_count; i++)
        wm_request_clear(&backlog->timelines[i].request);
    free(backlog->timelines);
    free(backlog->lanes);
    free(backlog->launches);
    free(backlog->processes);
}
