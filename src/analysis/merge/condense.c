#include "analysis/merge/condense.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/report/choice.h"
#include "analysis/report/shares.h"
#include "store/switch_reader.h"
#include "store/windows.h"

/* For all the files together. Each takes some seconds. */
enum {
    MOST_LAUNCHES = 4000000,
    MOST_SOLVED = 3000000,
    MOST_ROWS = 300000,
    MOST_SAMPLES_KEPT = 2000000,
    MOST_SAMPLES_READ = 25000000,
    PEAKS_IN_A_FILE = 96,
    /* Finding them doubles the time that samples take. */
    MOST_FILES_WITH_PEAKS = 64,
};

static bool is_own_trace(const struct wm_recording *file)
{
    if (file->request.counter_count != 1 || wm_recording_info(file, "format") ||
        !(file->is_packed || file->timeline_count))
        return false;
    /* Which launches a limit passes over is known only of those in the totals. */
    bool is_limited =
        wm_recording_info(file, "launch_skip") || wm_recording_info(file, "launch_count");
    return !is_limited || (file->has_totals && !file->untotalled_count);
}

static uint64_t untotalled_in(const struct wm_recording *file, uint64_t launches)
{
    uint64_t count = file->has_totals ? 0 : launches;
    for (size_t i = 0; file->has_totals && i < file->untotalled_count; i++) {
        int64_t first = MAX(file->untotalled[i].first, 1),
                last = MIN(file->untotalled[i].last, (int64_t)launches);
        count += first <= last ? (uint64_t)(last - first + 1) : 0;
    }
    return MIN(count, launches);
}

/* The end of the last part of what is wanted that has detail. */
static struct wm_period stretch_to_keep(const struct wm_recording *file, struct wm_period wanted,
                                        size_t files, bool *ends_run)
{
    for (size_t i = file->thinned_count + 1; i-- > 0;) {
        struct wm_period kept = wm_recording_detail_before(file, i);
        kept = (struct wm_period){MAX(kept.start_ns, wanted.start_ns),
                                  MIN(kept.end_ns, wanted.end_ns)};
        const struct wm_recording view = wm_recording_within(file, kept);
        struct wm_period time = wm_recording_launch_time(&view);
        double launches = (double)wm_recording_launch_count(&view);
        time = (struct wm_period){MAX(time.start_ns, kept.start_ns), MIN(time.end_ns, kept.end_ns)};
        if (time.start_ns >= time.end_ns || launches <= 0)
            continue;
        double length_ns = (double)(time.end_ns - time.start_ns), samples = 1;
        for (size_t t = 0; t < file->timeline_count; t++)
            samples += length_ns / (double)MAX(file->timelines[t].interval_ns, 1);
        double share = fmin(MOST_LAUNCHES / launches, MOST_SAMPLES_KEPT / samples) / (double)files;
        if (share < 1)
            kept.start_ns = time.end_ns - (int64_t)(length_ns * share);
        *ends_run = kept.end_ns == WM_ALL_TIME.end_ns;
        /* Samples go on while the program ends. */
        if (*ends_run)
            kept.end_ns = time.end_ns + 1;
        return kept;
    }
    return (struct wm_period){0, 0};
}

bool wm_condensing_plan(struct wm_condensing *plan, struct wm_merge_budget *budget,
                        const struct wm_recording *file, struct wm_period wanted)
{
    if (!is_own_trace(file))
        return false;
    uint64_t files = budget->files, launches = wm_recording_launch_count(file),
             unsolved = untotalled_in(file, launches), samples = wm_recording_sample_count(file);
    /* So that those that are solved lie spread over the ranks. */
    budget->credit += MOST_SOLVED / (int64_t)files;
    bool solves = budget->credit > 0;
    budget->credit -= solves ? (int64_t)unsolved : 0;
    if ((solves || !unsolved) && launches <= MOST_LAUNCHES / files &&
        samples <= MOST_SAMPLES_KEPT / files && file->subtotal_count <= MOST_ROWS / files)
        return false;
    size_t rows_in_a_period = file->subtotal_count / MAX(file->period_count, 1) + 1;
    *plan = (struct wm_condensing){.file = file,
                                   .wanted = wanted,
                                   .periods = MAX(MOST_ROWS / files / rows_in_a_period, 1),
                                   .stride = samples * files / MOST_SAMPLES_READ + 1,
                                   .solves = solves || !unsolved};
    plan->peaks = files <= MOST_FILES_WITH_PEAKS ? PEAKS_IN_A_FILE : 0;
    plan->drops_sites = !budget->needs_sites && plan->periods == 1;
    plan->kept = stretch_to_keep(file, wanted, files, &plan->ends_run);
    return true;
}

struct joining {
    const struct wm_condensing *plan;
    wm_subtotal_visitor *visit;
    void *argument;
    struct wm_subtotals set;
    int64_t last_period;
    /* The file's period that is being read, and how many are in the set. */
    int64_t source_period;
    size_t joined;

    /* The duration, then every timeline's counters. */
    struct wm_request request;
    /* The timeline of the latest launch, and where its counters are in the request. */
    int64_t context;
    int64_t timeline;
    size_t *sources;
    double *sums;
    struct wm_spread *spreads;
};

static void end_period(struct joining *joining)
{
    joining->last_period += joining->set.count > 0;
    for (size_t i = 0; i < joining->set.count; i++)
        joining->visit(joining->argument, joining->last_period, joining->set.items[i]);
    wm_subtotals_clear(&joining->set);
    joining->joined = 0;
}

static void join(void *argument, int64_t period, const struct wm_subtotal *subtotal)
{
    struct joining *joining = argument;
    const struct wm_condensing *plan = joining->plan;
    if (period != joining->source_period) {
        if (joining->joined * plan->periods >= plan->file->period_count)
            end_period(joining);
        joining->source_period = period;
        joining->joined++;
    }
    struct wm_subtotal part = *subtotal;
    part.launch.site = plan->drops_sites ? 0 : part.launch.site;
    wm_subtotals_add(&joining->set, &part);
}

static void find_timeline(struct joining *joining, int64_t context)
{
    const struct wm_recording *file = joining->plan->file;
    joining->context = context;
    joining->timeline = 0;
    for (size_t i = 0; joining->plan->solves && i < file->timeline_count; i++)
        if (wm_is_shareable(&file->timelines[i]) &&
            file->timelines[i].gpu == file->contexts[context - 1].gpu)
            joining->timeline = (int64_t)i + 1;
    if (!joining->timeline)
        return;
    const struct wm_request *sampled = &file->timelines[joining->timeline - 1].request;
    joining->sources = wm_realloc(joining->sources, sampled->counter_count, sizeof(size_t));
    joining->sums = wm_realloc(joining->sums, sampled->counter_count, sizeof(double));
    joining->spreads =
        wm_realloc(joining->spreads, sampled->counter_count, sizeof(struct wm_spread));
    for (size_t c = 0; c < sampled->counter_count; c++)
        joining->sources[c] =
            (size_t)wm_request_find_counter(&joining->request, sampled->counters[c].name);
}

static void add_share(void *argument, const struct wm_launch *launch, const struct wm_share *share)
{
    struct joining *joining = argument;
    if (launch->left_out)
        return;
    if (launch->context != joining->context)
        find_timeline(joining, launch->context);
    const struct wm_request *sampled =
        joining->timeline ? &joining->plan->file->timelines[joining->timeline - 1].request
                          : &(struct wm_request){0};
    for (size_t c = 0; share->spreads && c < sampled->counter_count; c++) {
        joining->sums[c] = share->values[joining->sources[c]];
        joining->spreads[c] = share->spreads[joining->sources[c]];
    }
    const struct wm_window *window = wm_recording_window_of(joining->plan->file, launch);
    struct wm_extras extras;
    wm_extras_of_launch(&extras, wm_extra_of(window, launch), window ? window->hand : 0, launch);
    wm_subtotals_add_launch(&joining->set,
                            &(struct wm_subtotal){.launch = *launch,
                                                  .timeline = joining->timeline,
                                                  .blurs = share->blurs,
                                                  .sums = joining->sums,
                                                  .spreads = joining->spreads,
                                                  .extras = window ? &extras : NULL},
                            sampled);
}

static void add_unsolved(void *argument, const struct wm_launch *launch, const double *values)
{
    add_share(argument, launch, &(struct wm_share){.values = values});
}

static void list_counters(struct wm_request *all, const struct wm_request *some)
{
    for (size_t c = 0; c < some->counter_count; c++)
        if (wm_request_find_counter(all, some->counters[c].name) < 0)
            *WM_APPEND(all->counters, all->counter_count) = some->counters[c];
}

/* With only what solving needs of them. */
static struct wm_track *open_tracks(const struct wm_recording *file, struct wm_problem *error)
{
    struct wm_track *tracks = wm_alloc(file->timeline_count, sizeof(*tracks));
    for (size_t i = 0; i < file->timeline_count; i++) {
        struct wm_track *track = &tracks[i];
        *track = (struct wm_track){.id = (int64_t)i + 1,
                                   .timeline = &file->timelines[i],
                                   .parts = wm_alloc(1, sizeof(*track->parts))};
        if (!error->reason)
            wm_recording_residency(file, track->id, &track->parts->residency, error);
        track->filtered = wm_residency_filters(&track->parts->residency);
    }
    return tracks;
}

static void add_untotalled(struct joining *joining, const struct wm_recording *view,
                           const struct wm_track *tracks, struct wm_problem *error)
{
    for (size_t i = 0; !error->reason && i < (view->has_totals ? view->untotalled_count : 1); i++) {
        const struct wm_untotalled *only = view->has_totals ? &view->untotalled[i] : NULL;
        if (tracks)
            wm_visit_shares(view, &joining->request, tracks, only, false, add_share, joining,
                            error);
        else
            wm_recording_visit_untotalled(view, only, WM_AS_STORED, add_unsolved, joining, error);
    }
}

bool wm_condensing_visit(const struct wm_condensing *plan, wm_subtotal_visitor *visit,
                         void *argument, struct wm_problem *error)
{
    const struct wm_recording *file = plan->file;
    struct joining joining = {.plan = plan, .visit = visit, .argument = argument};
    list_counters(&joining.request, &file->request);
    for (size_t i = 0; i < file->timeline_count; i++)
        list_counters(&joining.request, &file->timelines[i].request);
    bool solves = plan->solves && (!file->has_totals || file->untotalled_count);
    struct wm_track *tracks = solves ? open_tracks(file, error) : NULL;

    /* No period is joined across the ends of what is wanted. */
    const struct wm_period parts[] = {{WM_ALL_TIME.start_ns, plan->wanted.start_ns},
                                      plan->wanted,
                                      {plan->wanted.end_ns, WM_ALL_TIME.end_ns}};
    for (size_t i = 0; !error->reason && i < WM_COUNT_OF(parts); i++) {
        const struct wm_recording view = wm_recording_within(file, parts[i]);
        if (parts[i].start_ns < parts[i].end_ns &&
            wm_recording_visit_subtotals(&view, join, &joining, error))
            add_untotalled(&joining, &view, tracks, error);
        end_period(&joining);
    }
    for (size_t i = 0; tracks && i < file->timeline_count; i++)
        wm_track_close(&tracks[i]);
    free(tracks);
    free(joining.request.counters);
    free(joining.sources);
    free(joining.sums);
    free(joining.spreads);
    return !error->reason;
}
