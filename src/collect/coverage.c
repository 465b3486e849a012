#include "collect/coverage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "collect/pacer.h"
#include "collect/whole_steps.h"
#include "store/windows.h"

/* What is left of the highest rate of launches, and of the busiest share, after each window. */
#define RATE_KEPT 0.85
#define BUSY_KEPT 0.98
/* The trace's cost shows only where a window's launches, and the hole before, take so long. */
#define LONG_ENOUGH_NS (WM_SHORTEST_WINDOW_NS / 2)

#define SECOND_NS INT64_C(1000000000)
/* A context is announced within this time of its first launch. */
#define LATEST_CONTEXT_NS (5 * SECOND_NS)
/* Launches are weighed within this time. */
#define MEMORY_NS (180 * SECOND_NS)
#define LONG_QUEUE_NS (SECOND_NS / 1000)
/* After a window and its last launch, more are awaited for so long. */
#define LATEST_LAUNCH_NS (3 * SECOND_NS)
#define NOTE_PERIOD_NS (10 * SECOND_NS)
enum {
    /* Launches of older windows no longer change what those stand for. */
    WINDOWS_UNSETTLED = 128,
    WINDOWS_BETWEEN_JOINS = 1024,
    /* For windows that have only a token and come before long holes. A report can then give them
     * the rest of their phase, and leave the other windows as they are. */
    ONSET_HAND = 0,
    SKIPPED_FOR_LONG_HOLES = 0xC000,
    /* The work of shorter steps is not known well enough to leave out the rest. */
    BLURS_IN_WHOLE_STEPS = 20,
};

/* A moment on the GPU, and the work done by then, or NaN. */
struct mark {
    int64_t time_ns;
    double work;
};

/* What a window's launches did. */
struct yield {
    struct wm_launch_mix launches;
    int64_t busy_ns;
    struct wm_period ran;
    /* The first found the GPU with nothing to do. */
    bool was_idle;
    struct mark start;
    struct mark end;
    struct wm_step_search search;
    int64_t last_arrival_ns;
    /* On the GPU, the length of its whole steps and their end, where it has a cut. */
    int64_t steps_ns;
    struct mark steps_end;
    /* Where the work of earlier windows ended, and whether a hole has come since. */
    struct mark before;
    bool follows_hole;
    bool is_stored;
    bool is_compared;
    /* Some are in the totals, with its extra and its hand. */
    bool is_weighed;
};

/* One context's windows. Each process also has one with no context, which later ones start from. */
struct lane {
    int pid;
    int64_t context;
    int gpu;
    enum wm_trace_state state;
    /* 0 while the process runs. */
    int64_t ended_ns;
    struct wm_window *windows;
    struct yield *yields;
    size_t count;
    unsigned holes;
    int64_t last_called_ns;
    size_t launches_in_step;
    /* The highest of the latest windows. */
    double launches_a_second;
    double nodes_a_second;
    double busy;
};

struct wm_coverage {
    struct wm_writer *writer;
    struct wm_coverage_options options;
    struct wm_pacer pacer;
    struct lane *lanes;
    size_t lane_count;
    bool has_holes;
    size_t unjoined;
    int64_t polled_ns;
    int64_t noted_ns;
};

static void note_cost(const struct wm_coverage *coverage)
{
    if (!coverage->options.budget)
        return;
    wm_writer_set_info(coverage->writer, "overhead_budget", "%g", coverage->options.budget);
    wm_writer_set_info(coverage->writer, "overhead", "%.3g", wm_pacer_overhead(&coverage->pacer));
    wm_writer_set_info(coverage->writer, "launch_cost", "%.3g", coverage->pacer.cost);
}

struct wm_coverage *wm_coverage_open(struct wm_writer *writer,
                                     const struct wm_coverage_options *options, int64_t now_ns)
{
    struct wm_coverage *coverage = wm_alloc(1, sizeof(*coverage));
    *coverage = (struct wm_coverage){.writer = writer, .options = *options};
    wm_pacer_open(&coverage->pacer, options->budget, options->notes_sites, now_ns);
    note_cost(coverage);
    return coverage;
}

static void clear_lane(struct lane *lane)
{
    for (size_t i = 0; i < lane->count; i++)
        wm_step_search_end(&lane->yields[i].search);
    free(lane->windows);
    free(lane->yields);
}

void wm_coverage_close(struct wm_coverage *coverage)
{
    if (!coverage)
        return;
    for (size_t i = 0; i < coverage->lane_count; i++)
        clear_lane(&coverage->lanes[i]);
    free(coverage->lanes);
    free(coverage);
}

static bool is_of(const struct lane *lane, int pid)
{
    return lane->pid == pid && !lane->ended_ns;
}

static struct lane *add_lane(struct wm_coverage *coverage, struct lane lane)
{
    coverage->lanes = wm_realloc(coverage->lanes, coverage->lane_count + 1, sizeof(lane));
    coverage->lanes[coverage->lane_count] = lane;
    return &coverage->lanes[coverage->lane_count++];
}

/* Gives an index, as adding a lane moves them. */
static size_t first_lane_of(struct wm_coverage *coverage, int pid)
{
    for (size_t i = 0; i < coverage->lane_count; i++)
        if (is_of(&coverage->lanes[i], pid))
            return i;
    add_lane(coverage, (struct lane){.pid = pid});
    return coverage->lane_count - 1;
}

static struct wm_window *append(struct lane *lane, struct wm_window window)
{
    lane->windows = wm_realloc(lane->windows, lane->count + 1, sizeof(*lane->windows));
    lane->yields = wm_realloc(lane->yields, lane->count + 1, sizeof(*lane->yields));
    window.context = lane->context;
    lane->windows[lane->count] = window;
    lane->yields[lane->count] =
        (struct yield){.start.work = NAN, .end.work = NAN, .before.work = NAN};
    return &lane->windows[lane->count++];
}

static void end_last(struct lane *lane, int64_t time_ns)
{
    struct wm_window *last = lane->count ? &lane->windows[lane->count - 1] : NULL;
    if (!last || lane->state == WM_TRACE_BETWEEN_WINDOWS ||
        last->is_pause != (lane->state == WM_TRACE_GAVE_WAY))
        return;
    last->period.end_ns = MAX(time_ns, last->period.start_ns);
    lane->yields[lane->count - 1].is_stored = false;
}

/* Its length is a guess until the next change. */
static void begin_next(struct wm_coverage *coverage, struct lane *lane, int64_t time_ns,
                       int64_t length_ns, bool is_pause)
{
    int64_t since_ns = lane->count ? lane->windows[lane->count - 1].period.end_ns : time_ns;
    time_ns =
        lane->count ? MAX(time_ns, lane->windows[lane->count - 1].period.start_ns + 1) : time_ns;
    struct wm_window *window =
        append(lane, (struct wm_window){.period = {time_ns, time_ns + length_ns},
                                        .is_pause = is_pause,
                                        .count = 1,
                                        .hand = ONSET_HAND + 1 + lane->holes % (WM_HANDS - 1)});
    coverage->unjoined++;
    if (lane->state == WM_TRACE_BETWEEN_WINDOWS)
        window->hole_ns = MAX(time_ns - since_ns, 0);
    if (!length_ns)
        return;
    /* The program got further between the windows than it does in as long a window. */
    window->extra = (double)window->hole_ns / (double)length_ns *
                    (1 + wm_pacer_slowdown(&coverage->pacer, lane->launches_a_second));
    lane->holes += window->hole_ns > 0;
    lane->launches_a_second *= RATE_KEPT;
    lane->nodes_a_second *= RATE_KEPT;
    lane->busy *= BUSY_KEPT;
}

static void give_token(struct lane *lane, size_t index)
{
    lane->yields[index].is_stored &= lane->windows[index].extra >= WM_TOKEN_EXTRA;
    lane->windows[index].extra = fmax(lane->windows[index].extra, WM_TOKEN_EXTRA);
}

/* The pace drops only once a dense window's launches have come, which may be after it has closed.
 */
static void look_for_onset(const struct wm_coverage *coverage, struct lane *lane)
{
    struct wm_window *last = &lane->windows[lane->count - 1];
    struct yield *yield = &lane->yields[lane->count - 1];
    if (last->extra != WM_TOKEN_EXTRA || last->hand == ONSET_HAND || yield->is_weighed ||
        (lane->holes && coverage->pacer.pace.skipped < SKIPPED_FOR_LONG_HOLES))
        return;
    last->hand = ONSET_HAND;
    yield->is_stored = false;
}

static void change_lane(struct wm_coverage *coverage, struct lane *lane,
                        const struct wm_window_message *change, int64_t time_ns)
{
    end_last(lane, time_ns);
    struct wm_window *last = lane->count ? &lane->windows[lane->count - 1] : NULL;
    if (change->state == WM_TRACE_GAVE_WAY)
        begin_next(coverage, lane, time_ns, 0, true);
    else if (change->state == WM_TRACE_ON && coverage->options.budget)
        begin_next(coverage, lane, time_ns, MAX(change->length_ns, 1), false);
    else if (change->state == WM_TRACE_BETWEEN_WINDOWS && last && !last->is_pause)
        give_token(lane, lane->count - 1);
    lane->state = change->state;
}

void wm_coverage_note(struct wm_coverage *coverage, int pid, const struct wm_window_message *change,
                      int64_t time_ns)
{
    size_t first = first_lane_of(coverage, pid);
    if (!coverage->lanes[first].count)
        wm_pacer_welcome(&coverage->pacer, time_ns);
    double nodes_a_second = 0;
    for (struct lane *lane = coverage->lanes + first; lane < coverage->lanes + coverage->lane_count;
         lane++) {
        if (!is_of(lane, pid))
            continue;
        change_lane(coverage, lane, change, time_ns);
        nodes_a_second = fmax(nodes_a_second, lane->nodes_a_second);
    }
    coverage->has_holes |= change->state != WM_TRACE_ON;
    const struct lane *process = &coverage->lanes[first];
    if (change->state != WM_TRACE_BETWEEN_WINDOWS || !process->count)
        return;
    struct wm_period window = process->windows[process->count - 1].period;
    wm_pacer_note_switching(&coverage->pacer, change->switching_ns / 1e9, change->lead_in_ns / 1e9);
    wm_pacer_note_unmuted(&coverage->pacer,
                          1e9 * change->unmuted_calls /
                              (double)MAX(window.end_ns - window.start_ns, WM_SHORTEST_WINDOW_NS),
                          change->unmuted_calls ? nodes_a_second : 0);
}

void wm_coverage_add_context(struct wm_coverage *coverage, int pid, int64_t context, int gpu)
{
    size_t first = first_lane_of(coverage, pid);
    struct lane *lane =
        add_lane(coverage, (struct lane){.pid = pid, .context = context, .gpu = gpu});
    const struct lane *process = &coverage->lanes[first];
    lane->state = process->state;
    lane->holes = process->holes;
    for (size_t i = 0; i < process->count; i++)
        if (process->windows[i].period.end_ns + LATEST_CONTEXT_NS >=
            process->windows[process->count - 1].period.start_ns)
            append(lane, process->windows[i]);
}

static struct lane *lane_of(const struct wm_coverage *coverage, int64_t context)
{
    for (size_t i = coverage->lane_count; i-- > 0;)
        if (coverage->lanes[i].context == context)
            return &coverage->lanes[i];
    return NULL;
}

const struct wm_window *wm_coverage_weigh(struct wm_coverage *coverage,
                                          const struct wm_launch *launch)
{
    struct lane *lane = lane_of(coverage, launch->context);
    ptrdiff_t index = lane ? wm_window_of(lane->windows, lane->count, launch) : -1;
    if (index < 0)
        return NULL;
    lane->yields[index].is_weighed = true;
    wm_step_search_end(&lane->yields[index].search);
    return &lane->windows[index];
}

int64_t wm_coverage_untraced_since(const struct wm_coverage *coverage,
                                   const struct wm_launch *launch, int64_t since_ns)
{
    const struct lane *lane = lane_of(coverage, launch->context);
    int64_t untraced_ns = 0;
    for (ptrdiff_t i = lane ? wm_window_of(lane->windows, lane->count, launch) : -1;
         i >= 0 && lane->windows[i].period.end_ns > since_ns; i--) {
        struct wm_period untraced = wm_untraced_by(&lane->windows[i]);
        untraced_ns += MAX(untraced.end_ns - MAX(untraced.start_ns, since_ns), 0);
    }
    return untraced_ns;
}

static double seconds_of(const struct wm_window *window, const struct yield *yield)
{
    int64_t length_ns = MAX(window->period.end_ns - window->period.start_ns, WM_SHORTEST_WINDOW_NS);
    return (double)MAX(length_ns, yield->ran.end_ns - yield->ran.start_ns) / 1e9;
}

void wm_coverage_add_launch(struct wm_coverage *coverage, const struct wm_launch *launch)
{
    struct lane *lane = coverage->options.budget ? lane_of(coverage, launch->context) : NULL;
    ptrdiff_t index = lane ? wm_window_of(lane->windows, lane->count, launch) : -1;
    if (index < 0 || lane->windows[index].is_pause)
        return;
    struct yield *yield = &lane->yields[index];
    bool was_queued = launch->called_ns && launch->start_ns - launch->called_ns > LONG_QUEUE_NS;
    if (!yield->launches.all || launch->start_ns < yield->ran.start_ns) {
        yield->ran.start_ns = launch->start_ns;
        yield->was_idle = launch->called_ns && !was_queued;
    }
    if (!yield->launches.all || launch->end_ns > yield->ran.end_ns)
        yield->ran.end_ns = launch->end_ns;
    yield->busy_ns += launch->end_ns - launch->start_ns;
    bool is_node = launch->called_ns && launch->called_ns == lane->last_called_ns;
    yield->launches.all++;
    yield->launches.nodes += is_node;
    yield->launches.queued += !is_node && was_queued;
    lane->last_called_ns = launch->called_ns;
    yield->is_stored = false;
    yield->last_arrival_ns = coverage->polled_ns;
    wm_step_search_add(&yield->search, launch);
    if (!yield->is_weighed)
        lane->windows[index].cut_ns = 0;
    double seconds = seconds_of(&lane->windows[index], yield);
    lane->launches_a_second = fmax(
        lane->launches_a_second, wm_pacer_launches_in(&coverage->pacer, yield->launches) / seconds);
    lane->nodes_a_second = fmax(lane->nodes_a_second, (double)yield->launches.nodes / seconds);
    lane->busy = fmax(lane->busy, fmin((double)yield->busy_ns / 1e9 / seconds, 1));
}

/* A hole's work comes with the next window that has launches, or with the end. */
static bool has_open_hole(const struct lane *lane)
{
    for (size_t i = lane->count; i-- > 0 && !lane->yields[i].launches.all;)
        if (lane->windows[i].hole_ns || lane->yields[i].follows_hole)
            return true;
    return false;
}

void wm_coverage_end_process(struct wm_coverage *coverage, int pid, int64_t time_ns)
{
    for (struct lane *lane = coverage->lanes; lane != coverage->lanes + coverage->lane_count;
         lane++) {
        if (!is_of(lane, pid))
            continue;
        end_last(lane, time_ns);
        if (lane->state == WM_TRACE_BETWEEN_WINDOWS || has_open_hole(lane))
            begin_next(coverage, lane, time_ns, 0, false);
        lane->ended_ns = time_ns;
    }
}

struct wm_cadence wm_coverage_pace(struct wm_coverage *coverage, int64_t now_ns)
{
    if (!coverage->options.budget)
        return (struct wm_cadence){0};
    double launches_a_second = 0, busy = 0;
    for (size_t i = 0; i < coverage->lane_count; i++) {
        const struct lane *lane = &coverage->lanes[i];
        if (lane->ended_ns || lane->state == WM_TRACE_GAVE_WAY)
            continue;
        launches_a_second = fmax(launches_a_second, lane->launches_a_second);
        busy = fmax(busy, lane->busy);
    }
    return wm_pacer_steer(&coverage->pacer, launches_a_second, busy, now_ns);
}

bool wm_coverage_has_holes(const struct wm_coverage *coverage)
{
    return coverage->has_holes;
}

static void read_mark(struct mark *mark, int64_t time_ns, struct wm_gpu_work gpu,
                      bool is_last_chance)
{
    if (time_ns != mark->time_ns)
        *mark = (struct mark){time_ns, NAN};
    if (isnan(mark->work) && gpu.odometer)
        mark->work = wm_odometer_read(
            gpu.odometer, is_last_chance ? MIN(time_ns, wm_odometer_reach(gpu.odometer)) : time_ns);
}

/* When the GPU did a window's work and no other. It begins and ends in idle time where it can, or a
 * brief burst would lose much of its work to the odometer's blur. */
static struct wm_period period_of_work(const struct wm_window *window, const struct yield *yield,
                                       struct wm_gpu_work gpu)
{
    if (!yield->launches.all || gpu.is_shared || !gpu.odometer)
        return window->period;
    int64_t idle_ns = yield->was_idle ? yield->ran.start_ns - window->period.start_ns : 0;
    return (struct wm_period){yield->ran.start_ns -
                                  MIN(MAX(idle_ns, 0), wm_odometer_blur(gpu.odometer)),
                              MAX(yield->ran.end_ns, window->period.end_ns)};
}

/* Idle time at a window's start is its own, or a program that rests would seem faster in it. */
static void compare(struct wm_coverage *coverage, const struct wm_window *window,
                    struct yield *yield, struct mark before, struct wm_gpu_work gpu)
{
    if (yield->is_compared)
        return;
    yield->is_compared = true;
    struct mark start = yield->start;
    if (yield->was_idle)
        read_mark(&start, MIN(start.time_ns, window->period.start_ns), gpu, false);
    double inside_ns = (double)(yield->end.time_ns - start.time_ns);
    double outside_ns = (double)(start.time_ns - before.time_ns);
    if (yield->ran.end_ns - yield->ran.start_ns > LONG_ENOUGH_NS &&
        start.time_ns - before.time_ns > LONG_ENOUGH_NS)
        wm_pacer_compare(
            &coverage->pacer,
            (start.work - before.work) / outside_ns / ((yield->end.work - start.work) / inside_ns),
            wm_pacer_launches_in(&coverage->pacer, yield->launches) / seconds_of(window, yield));
}

/* Once a whole poll has brought no more of a closed window's launches. */
static void cut_after_steps(const struct wm_coverage *coverage, struct lane *lane, size_t index,
                            struct wm_gpu_work gpu, bool is_last_chance)
{
    struct wm_window *window = &lane->windows[index];
    struct yield *yield = &lane->yields[index];
    int64_t quiet_ns = coverage->polled_ns - MAX(yield->last_arrival_ns, window->period.end_ns);
    if (window->extra > 0 && yield->search.has_new &&
        (is_last_chance || quiet_ns > WM_SHORTEST_WINDOW_NS)) {
        struct wm_whole_steps steps = wm_step_search_find(&yield->search, &lane->launches_in_step);
        int64_t blur_ns = gpu.odometer ? wm_odometer_blur(gpu.odometer) : 0;
        bool cuts = steps.cut_ns && steps.span_ns > BLURS_IN_WHOLE_STEPS * blur_ns;
        window->cut_ns = cuts ? steps.cut_ns : 0;
        window->extra_before_cut = cuts ? window->extra / steps.share : 0;
        yield->steps_ns = steps.span_ns;
        yield->is_stored = false;
    }
    if (yield->launches.all && quiet_ns > LATEST_LAUNCH_NS)
        wm_step_search_end(&yield->search);
}

static double work_stood_for(const struct wm_window *window, struct yield *marks,
                             struct wm_gpu_work gpu, bool is_last_chance)
{
    if (!window->cut_ns || gpu.is_shared)
        return window->extra * (marks->end.work - marks->start.work);
    read_mark(&marks->steps_end, marks->start.time_ns + marks->steps_ns, gpu, is_last_chance);
    return window->extra_before_cut * (marks->steps_end.work - marks->start.work);
}

static bool differs(double one, double other)
{
    return one != other && !(isnan(one) && isnan(other));
}

/* The window before a hole gets its token at once, but may turn out to be empty. */
static void pass_tokens_back(struct lane *lane, size_t first)
{
    bool precedes_hole = lane->state == WM_TRACE_BETWEEN_WINDOWS;
    for (size_t i = lane->count; i-- > first;) {
        if (precedes_hole && lane->yields[i].launches.all) {
            give_token(lane, i);
            precedes_hole = false;
        }
        precedes_hole |= lane->windows[i].hole_ns > 0;
    }
}

/* A queue can put a window's launches long after it, so its work is that between its first and its
 * last. On a shared GPU that would leave out the others' work, so there it goes by the clock. */
static void settle(struct wm_coverage *coverage, struct lane *lane, bool is_last_chance)
{
    struct wm_gpu_work gpu = coverage->options.work_of(coverage->options.argument, lane->gpu);
    size_t first = lane->count - MIN(lane->count, WINDOWS_UNSETTLED);
    pass_tokens_back(lane, first);
    if (!lane->count)
        return;
    look_for_onset(coverage, lane);
    struct mark before = lane->yields[first].before;
    bool follows_hole = lane->yields[first].follows_hole;
    for (size_t i = first; i < lane->count; i++) {
        cut_after_steps(coverage, lane, i, gpu, is_last_chance);
        lane->yields[i].before = before;
        lane->yields[i].follows_hole = follows_hole;
        struct wm_window window = lane->windows[i], *stored = &lane->windows[i];
        struct yield *yield = &lane->yields[i], by_clock = *yield;
        window.length_ns = window.period.end_ns - window.period.start_ns;
        window.stood_ns = window.extra * (double)window.length_ns;
        follows_hole |= window.hole_ns > 0;
        bool is_empty =
            !yield->launches.all && !gpu.is_shared && !window.is_pause && window.length_ns;
        if (is_empty) {
            window.hole_work = window.stood_work = gpu.odometer ? 0 : NAN;
        } else {
            struct wm_period period = period_of_work(&window, yield, gpu);
            struct yield *marks = gpu.is_shared ? &by_clock : yield;
            read_mark(&marks->start, period.start_ns, gpu, is_last_chance);
            read_mark(&marks->end, period.end_ns, gpu, is_last_chance);
            double missed = follows_hole ? marks->start.work - before.work : 0;
            double stood = work_stood_for(&window, marks, gpu, is_last_chance);
            /* What was known stays, though the odometer has forgotten it. */
            if (!isnan(missed + stood) || !yield->is_stored) {
                window.hole_work = isnan(missed + stood) ? NAN : fmax(missed, 0);
                window.stood_work = isnan(missed) ? NAN : stood;
            }
            if (window.hole_ns && yield->launches.all && !isnan(missed + stood) &&
                i + 1 < lane->count)
                compare(coverage, &window, marks, before, gpu);
            yield->is_compared = marks->is_compared;
            before = marks->end;
            follows_hole = false;
        }
        if (yield->is_stored && !differs(window.hole_work, stored->hole_work) &&
            !differs(window.stood_work, stored->stood_work))
            continue;
        *stored = window;
        yield->is_stored = true;
        wm_writer_set_window(coverage->writer, stored);
    }
}

static void forget_old(struct lane *lane, int64_t now_ns)
{
    size_t old = 0;
    while (old + WINDOWS_UNSETTLED < lane->count &&
           lane->windows[old].period.end_ns < now_ns - MEMORY_NS)
        wm_step_search_end(&lane->yields[old++].search);
    if (!old)
        return;
    lane->count -= old;
    memmove(lane->windows, lane->windows + old, lane->count * sizeof(*lane->windows));
    memmove(lane->yields, lane->yields + old, lane->count * sizeof(*lane->yields));
}

void wm_coverage_poll(struct wm_coverage *coverage, int64_t now_ns)
{
    if (now_ns - coverage->polled_ns < WM_SHORTEST_WINDOW_NS && now_ns >= coverage->polled_ns)
        return;
    coverage->polled_ns = now_ns;
    size_t kept = 0;
    for (size_t i = 0; i < coverage->lane_count; i++) {
        struct lane *lane = &coverage->lanes[i];
        if (lane->ended_ns && lane->ended_ns < now_ns - MEMORY_NS) {
            clear_lane(lane);
            continue;
        }
        if (lane->state == WM_TRACE_GAVE_WAY && !lane->ended_ns)
            end_last(lane, now_ns);
        if (lane->context)
            settle(coverage, lane, false);
        forget_old(lane, now_ns);
        coverage->lanes[kept++] = *lane;
    }
    coverage->lane_count = kept;
    if (coverage->unjoined >= WINDOWS_BETWEEN_JOINS) {
        coverage->unjoined = 0;
        wm_writer_join_windows(coverage->writer);
    }
    if (now_ns - coverage->noted_ns >= NOTE_PERIOD_NS) {
        coverage->noted_ns = now_ns;
        note_cost(coverage);
    }
}

void wm_coverage_finish(struct wm_coverage *coverage)
{
    for (size_t i = 0; i < coverage->lane_count; i++)
        if (coverage->lanes[i].context)
            settle(coverage, &coverage->lanes[i], true);
    note_cost(coverage);
    if (!wm_pacer_is_powerless(&coverage->pacer))
        return;
    struct wm_problem problem = {0};
    wm_fail(&problem, WM_UNSUPPORTED_PLATFORM,
            "CUPTI slows each launch and graph node between the windows too, so the program may "
            "have taken up to %.1f%% longer; that can be stopped only with CUPTI 13.0, in a "
            "process that has no profiler of its own and seldom changes its graphs",
            100 * wm_pacer_overhead(&coverage->pacer));
    wm_offer_command(&problem, "warpmeter record --no-trace ...",
                     "only samples, and costs nothing");
    wm_writer_add_finding(coverage->writer, &problem);
    wm_problem_clear(&problem);
}
