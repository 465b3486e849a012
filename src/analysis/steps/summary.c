#include "analysis/steps/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/report/parts.h"
#include "analysis/report/roofs.h"
#include "analysis/report/track.h"
#include "analysis/steps/holes.h"
#include "analysis/steps/spans.h"
#include "model/communication.h"

#define NOTABLE_SHARE 0.01
enum {
    /* Bounds memory. Launches on further GPUs are passed over. */
    MOST_GPUS = 16,
    /* A context switch takes less than this. */
    SWITCH_NS = 200000,
    FEWEST_SEEN = 3,
    HURRIED_LAUNCHES = 100000,
    /* Enough for several of the densest. */
    HURRIED_LAUNCHES_IN_WINDOWS = 500000,
    MOST_LAUNCHES = 10000000,
    MOST_SPANS = 2000000,
};

struct kernel_facts {
    bool is_known;
    enum wm_piece_kind kind;
};

struct gpu {
    const struct wm_context *context;
    struct wm_ledger *ledger;
    /* NULL where everything was traced. */
    struct wm_holes *holes;
    struct wm_balance balance;
    int64_t step_range;
    /* Of its first track, or NULL. */
    const struct wm_residency *residency;
    size_t stay;
};

struct summing {
    const struct wm_report *report;
    struct wm_summary *summary;
    /* Of the stretch that it covers. */
    struct wm_recording view;
    /* For each range, its time within that. */
    double *covered_seconds;
    struct gpu gpus[MOST_GPUS];
    size_t gpu_count;
    /* For each context, or NULL. */
    struct gpu **gpu_of;
    struct kernel_facts *kernels;
    struct wm_problem *error;
};

static bool is_same_gpu(const struct wm_context *one, const struct wm_context *other)
{
    return one->gpu == other->gpu &&
           strcmp(one->host ? one->host : "", other->host ? other->host : "") == 0;
}

static bool is_track_of(const struct wm_track *track, const struct wm_context *context)
{
    return wm_is_shareable(track->timeline) && track->timeline->gpu == context->gpu;
}

static struct gpu *gpu_of(struct summing *summing, const struct wm_context *context,
                          int64_t from_ns)
{
    const struct wm_report *report = summing->report;
    for (size_t i = 0; i < summing->gpu_count; i++)
        if (is_same_gpu(summing->gpus[i].context, context))
            return &summing->gpus[i];
    if (summing->gpu_count == MOST_GPUS ||
        (report->options.summarized && !is_same_gpu(report->options.summarized, context)))
        return NULL;
    struct gpu *gpu = &summing->gpus[summing->gpu_count++];
    struct wm_ledger_options options;
    wm_find_step_range(&summing->view, &report->totals, context->pid, &gpu->step_range, &options,
                       summing->error);
    gpu->context = context;
    gpu->holes = wm_holes_open(&summing->view, context, from_ns);
    options.outlast_trace = gpu->holes;
    gpu->ledger = wm_ledger_open(&options);
    for (size_t i = report->track_count; i-- > 0;)
        if (is_track_of(&report->tracks[i], context))
            gpu->residency = &report->tracks[i].parts->residency;
    return gpu;
}

static enum wm_piece_kind kind_of(const struct wm_kernel *kernel)
{
    if (!kernel->is_copy)
        return wm_kernel_communicates(kernel->name) ? WM_PIECE_COMMUNICATION : WM_PIECE_WORK;
    return strstr(kernel->name, "HtoD")         ? WM_PIECE_TO_GPU
           : strstr(kernel->name, "DtoH")       ? WM_PIECE_FROM_GPU
           : strcasestr(kernel->name, "memset") ? WM_PIECE_WORK
                                                : WM_PIECE_COPY;
}

static bool is_inside(const struct wm_recording *recording, int64_t range, int64_t outer)
{
    while (outer && range > outer)
        range = recording->ranges[range - 1].parent;
    return outer && range == outer;
}

static void add_launch(void *argument, const struct wm_launch *launch, const double *values)
{
    (void)values;
    struct summing *summing = argument;
    const struct wm_report *report = summing->report;
    const struct wm_recording *recording = report->recording;
    if (!launch->end_ns || launch->end_ns < launch->start_ns ||
        launch->start_ns < summing->view.shown.start_ns)
        return;
    if (summing->summary->is_only_latest && !summing->gpu_count)
        summing->view = wm_recording_within(
            recording, (struct wm_period){launch->start_ns, summing->view.shown.end_ns});
    struct gpu **gpu = &summing->gpu_of[launch->context - 1];
    if (!*gpu &&
        !(*gpu = gpu_of(summing, &recording->contexts[launch->context - 1], launch->start_ns)))
        return;
    struct kernel_facts *kernel = &summing->kernels[launch->kernel - 1];
    if (!kernel->is_known)
        kernel->kind = kind_of(&recording->kernels[launch->kernel - 1]);
    const struct wm_site *site = launch->site ? &recording->sites[launch->site - 1] : NULL;
    int64_t waited = site ? site->waited : 0;
    const struct wm_site_facts *facts = &report->spots.sites[launch->site];
    const struct wm_site_facts *pause = &report->spots.sites[waited];
    struct wm_piece piece = {
        .start_ns = launch->start_ns,
        .end_ns = launch->end_ns,
        .called_ns = launch->called_ns,
        .likeness =
            (uint64_t)launch->kernel << 32 | (uint64_t)(waited ? site->parent : launch->site),
        .kind = kernel->kind == WM_PIECE_WORK && facts->is_copy_op ? WM_PIECE_COPY : kernel->kind,
        .line = facts->spots[WM_SPOT_LINE],
        .paused = waited,
        .pause = pause->pause,
        .pause_line = pause->spots[WM_SPOT_LINE],
        .is_first_of_kernel = !kernel->is_known,
        .is_displaced = (*gpu)->residency && (launch->called_ns || report->parts->others) &&
                        wm_owner_of((*gpu)->residency, &(*gpu)->stay, launch->start_ns - SWITCH_NS,
                                    launch->start_ns - SWITCH_NS) == WM_OTHER,
        .is_selected = !launch->left_out && report->parts->launches.selected[launch->range],
        .is_in_step = is_inside(recording, launch->range, (*gpu)->step_range)};
    kernel->is_known = true;
    if ((*gpu)->holes)
        wm_holes_place((*gpu)->holes, launch, &piece);
    wm_ledger_add((*gpu)->ledger, &piece);
}

static void add_span(void *argument, const struct wm_span *span)
{
    struct summing *summing = argument;
    const struct wm_recording *recording = summing->report->recording;
    struct wm_range_time *range = &summing->summary->ranges[span->range - 1];
    if (!summing->report->parts->launches.selected[span->range])
        return;
    const struct gpu *gpu = NULL;
    for (size_t i = 0; !gpu && i < recording->context_count; i++)
        if (recording->contexts[i].pid == span->pid)
            gpu = summing->gpu_of[i];
    if (!gpu)
        gpu = summing->gpus;
    range->times++;
    int64_t start_ns = MAX(span->start_ns, recording->shown.start_ns);
    int64_t end_ns = MIN(span->end_ns, recording->shown.end_ns);
    range->seconds += (double)(end_ns - start_ns) / 1e9;
    start_ns = MAX(start_ns, summing->view.shown.start_ns);
    if (start_ns >= end_ns)
        return;
    summing->covered_seconds[span->range - 1] +=
        (gpu->holes ? wm_holes_traced_between(gpu->holes, start_ns, end_ns)
                    : (double)(end_ns - start_ns)) /
        1e9;
    range->busy += wm_busy_between(&gpu->balance.curve, start_ns, end_ns) / 1e9;
}

static int longest_total_first(const void *left, const void *right)
{
    const struct wm_loss_total *a = left, *b = right;
    return a->seconds != b->seconds ? (a->seconds < b->seconds) - (a->seconds > b->seconds)
                                    : (int)a->kind - (int)b->kind;
}

static int in_order_of_totals(const void *left, const void *right, void *places)
{
    const struct wm_loss *a = left, *b = right;
    const int *place = places;
    return a->kind != b->kind         ? place[a->kind] - place[b->kind]
           : a->seconds != b->seconds ? (a->seconds < b->seconds) - (a->seconds > b->seconds)
                                      : (a->line > b->line) - (a->line < b->line);
}

static void add_up_losses(struct wm_summary *summary)
{
    struct wm_balance *balance = &summary->balance;
    summary->busy = summary->work_share = balance->work_seconds / balance->seconds;
    for (enum wm_loss_kind kind = 0; kind < WM_LOSS_KIND_COUNT; kind++)
        summary->totals[kind].kind = kind;
    for (size_t i = 0; i < balance->loss_count; i++) {
        const struct wm_loss *loss = &balance->losses[i];
        struct wm_loss_total *total = &summary->totals[loss->kind];
        double share = loss->seconds / balance->seconds;
        total->seconds += loss->seconds;
        total->share += share;
        summary->busy += wm_loss_is_idle(loss->kind) ? 0 : share;
        if (share > total->line_share) {
            total->line = loss->line;
            total->line_share = share;
        }
    }
    qsort(summary->totals, WM_LOSS_KIND_COUNT, sizeof(*summary->totals), longest_total_first);
    int places[WM_LOSS_KIND_COUNT];
    for (int i = 0; i < WM_LOSS_KIND_COUNT; i++) {
        places[summary->totals[i].kind] = i;
        summary->notable += i < WM_LISTED_LOSSES && summary->totals[i].share >= NOTABLE_SHARE;
    }
    if (balance->loss_count)
        qsort_r(balance->losses, balance->loss_count, sizeof(*balance->losses), in_order_of_totals,
                places);
}

static int longest_range_first(const void *left, const void *right, void *ranges)
{
    const struct wm_range_time *times = ranges;
    double a = times[*(const int64_t *)left - 1].seconds,
           b = times[*(const int64_t *)right - 1].seconds;
    return (a < b) - (a > b);
}

static void finish_ranges(struct wm_summary *summary, const struct wm_report *report,
                          const double *covered_seconds)
{
    size_t count = report->recording->range_count;
    bool *has_launches = wm_alloc(count, sizeof(*has_launches));
    for (size_t i = 0; i < report->totals.range_count; i++)
        has_launches[report->totals.ranges[i].kernel - 1] = true;
    for (size_t i = 0; i < count; i++) {
        struct wm_range_time *range = &summary->ranges[i];
        range->busy = covered_seconds[i] > 0 ? range->busy / covered_seconds[i] : NAN;
        /* One that was seldom traced may have launched while it was not. */
        bool is_known = !report->recording->window_count ||
                        covered_seconds[i] * (double)range->times >= FEWEST_SEEN * range->seconds ||
                        covered_seconds[i] >= 0.99 * range->seconds;
        int64_t parent = report->recording->ranges[i].parent;
        if (is_known && !has_launches[i] && (!parent || has_launches[parent - 1]) &&
            range->seconds > NOTABLE_SHARE * summary->balance.seconds)
            *WM_APPEND(summary->empty_ranges, summary->empty_count) = (int64_t)i + 1;
    }
    if (summary->empty_count)
        qsort_r(summary->empty_ranges, summary->empty_count, sizeof(int64_t), longest_range_first,
                summary->ranges);
    free(has_launches);
}

static bool describe(struct wm_summary *summary, const struct wm_report *report, struct gpu *gpu,
                     struct wm_problem *error)
{
    summary->balance = gpu->balance;
    gpu->balance = (struct wm_balance){0};
    const struct wm_balance *balance = &summary->balance;
    summary->start = (double)(balance->start_ns - wm_report_origin(report)) / 1e9;
    summary->end = (double)(balance->end_ns - wm_report_origin(report)) / 1e9;
    summary->context = gpu->context;
    summary->step_range = balance->steps ? gpu->step_range : 0;
    add_up_losses(summary);
    if (report->options.step_flops) {
        summary->flop_rate = report->options.step_flops / balance->step_seconds;
        summary->peak_flop_rate = wm_roofs_of(report->recording).tensor;
        summary->mfu = 100 * summary->flop_rate / summary->peak_flop_rate;
    }
    bool is_foreign = wm_recording_info(report->recording, "format"), read = true;
    for (size_t i = 0; read && i < report->track_count; i++) {
        const struct wm_track *track = &report->tracks[i];
        if (is_track_of(track, gpu->context))
            read = is_foreign ? wm_usage_measure_unshown(track, report->parts->audit, balance,
                                                         &summary->usage, error)
                              : wm_usage_measure(track, balance, &summary->usage, error);
    }
    return read;
}

/* The last part of what is shown that has all its launches. */
static struct wm_recording latest_detail(const struct wm_recording *recording)
{
    struct wm_period period = recording->shown;
    for (size_t i = recording->thinned_count; i-- > 0;) {
        struct wm_period thinned = recording->thinned[i];
        if (thinned.end_ns < period.end_ns) {
            period.start_ns = MAX(period.start_ns, thinned.end_ns);
            break;
        }
        period.end_ns = MIN(period.end_ns, thinned.start_ns);
    }
    return wm_recording_within(recording, period);
}

static uint64_t most_launches_of(const struct wm_report *report)
{
    if (!report->options.is_hurried)
        return MOST_LAUNCHES;
    return wm_recording_info(report->recording, "overhead_budget") ? HURRIED_LAUNCHES_IN_WINDOWS
                                                                   : HURRIED_LAUNCHES;
}

bool wm_summary_compute(struct wm_summary *summary, const struct wm_report *report,
                        struct wm_problem *error)
{
    const struct wm_recording *recording = report->recording;
    *summary =
        (struct wm_summary){.usage = {NAN, NAN},
                            .flop_rate = NAN,
                            .peak_flop_rate = NAN,
                            .mfu = NAN,
                            .ranges = wm_alloc(recording->range_count, sizeof(*summary->ranges))};
    struct summing summing = {.report = report,
                              .summary = summary,
                              .view = latest_detail(recording),
                              .covered_seconds = wm_alloc(recording->range_count, sizeof(double)),
                              .gpu_of = wm_alloc(recording->context_count, sizeof(struct gpu *)),
                              .kernels =
                                  wm_alloc(recording->kernel_count, sizeof(*summing.kernels)),
                              .error = error};
    bool has_times = report->totals.first_start_ns != WM_NO_ORIGIN || report->totals.copy_count;
    bool read = !has_times ||
                wm_recording_visit_times(&summing.view, most_launches_of(report),
                                         &summary->is_only_latest, add_launch, &summing, error);
    bool is_whole = wm_recording_has_detail(recording);
    summary->is_only_latest |= !is_whole;
    is_whole &= wm_recording_latest(recording, UINT64_MAX, MOST_SPANS).shown.start_ns ==
                recording->shown.start_ns;
    struct gpu *busiest = summing.gpus;
    for (struct gpu *gpu = summing.gpus; gpu < summing.gpus + summing.gpu_count; gpu++) {
        wm_ledger_close(gpu->ledger, &gpu->balance);
        if (gpu->holes)
            wm_holes_reconcile(gpu->holes, &gpu->balance);
        if (!(busiest->balance.seconds > 0) ||
            gpu->balance.work_seconds > busiest->balance.work_seconds)
            busiest = gpu;
    }
    summary->gpus = summing.gpu_count;
    if (read && busiest->context && busiest->balance.seconds > 0)
        read = (!is_whole || wm_recording_visit_spans(recording, add_span, &summing, error)) &&
               describe(summary, report, busiest, error);
    finish_ranges(summary, report, summing.covered_seconds);
    free(summing.covered_seconds);
    for (size_t i = 0; i < summing.gpu_count; i++) {
        wm_balance_clear(&summing.gpus[i].balance);
        wm_holes_close(summing.gpus[i].holes);
    }
    free(summing.gpu_of);
    free(summing.kernels);
    return read;
}

static bool narrow_means(struct wm_report *report, const struct wm_summary *summary,
                         struct wm_problem *error)
{
    struct wm_period steady = {summary->balance.start_ns, summary->balance.end_ns};
    /* The first steps have not been looked at, and are a small part of so long a run. */
    if (summary->is_only_latest)
        steady.start_ns = report->totals.first_start_ns;
    bool read = true;
    for (size_t i = 0; read && summary->balance.steps && i < report->track_count; i++)
        if (!report->tracks[i].timeline->launch)
            read = wm_track_narrow_means(&report->tracks[i], steady, error);
    return read;
}

bool wm_leave_out_start_up(struct wm_report *report, const struct wm_summary *summary,
                           struct wm_problem *error)
{
    /* Another tool's file keeps the means that that tool shows. */
    if (!report->track_count || wm_recording_info(report->recording, "format"))
        return true;
    if (summary)
        return narrow_means(report, summary, error);
    struct wm_summary own;
    bool read = wm_summary_compute(&own, report, error) && narrow_means(report, &own, error);
    wm_summary_clear(&own);
    return read;
}

void wm_summary_clear(struct wm_summary *summary)
{
    wm_balance_clear(&summary->balance);
    free(summary->ranges);
    free(summary->empty_ranges);
}
