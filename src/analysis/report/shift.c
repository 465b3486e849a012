#include "analysis/report/shift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "model/communication.h"
#include "store/subtotals.h"

/* Steps that the host bounds vary by 8% on their own. */
#define LEAST_SHIFT 1.15
/* The share of a period's launches that may be of other kernels than the run's. */
#define MOST_ODD_LAUNCHES 0.05
#define NOTABLE_PART 0.15
#define NOTABLE_CLOCK_CHANGE 0.05

enum {
    FEWEST_PERIODS = 3,
    MOST_PERIODS = 1024,
    NAME_WIDTH = 60,
    BEFORE = 0,
    AFTER = 1,
};

struct shift_row {
    int64_t context;
    int64_t period;
    int64_t kernel;
    struct wm_period time;
    double launches;
    double seconds;
    /* Of the GPU's clock, or NaN. */
    double cycles;
};

struct shift_rows {
    const struct wm_recording *recording;
    struct shift_row *items;
    size_t count;
};

struct lap {
    const struct shift_row *first;
    const struct shift_row *end;
    struct wm_period time;
    double launches;
    /* Seconds for each launch, pauses included. */
    double pace;
};

struct shift {
    int64_t context;
    int64_t time_ns;
    double ratio;
    /* Shares of the change in pace. */
    double idle_part;
    double work_part;
    double kernel_part;
    int64_t kernel;
    double hertz[2];
};

static void keep_row(void *argument, int64_t period, const struct wm_subtotal *subtotal)
{
    struct shift_rows *rows = argument;
    const struct wm_launch *launch = &subtotal->launch;
    double cycles = NAN;
    for (size_t c = 0; c < subtotal->width; c++)
        if (strcmp(rows->recording->timelines[subtotal->timeline - 1].request.counters[c].name,
                   "gpc__cycles_elapsed.avg") == 0)
            cycles = subtotal->sums[c];
    *WM_APPEND(rows->items, rows->count) = (struct shift_row){launch->context,
                                                              period,
                                                              launch->kernel,
                                                              {launch->start_ns, launch->end_ns},
                                                              (double)launch->repeats,
                                                              subtotal->seconds,
                                                              cycles};
}

static int by_context_and_period(const void *left, const void *right)
{
    const struct shift_row *a = left, *b = right;
    if (a->context != b->context)
        return a->context < b->context ? -1 : 1;
    return (a->period > b->period) - (a->period < b->period);
}

static struct lap lap_at(const struct shift_row *first, const struct shift_row *end)
{
    struct lap lap = {.first = first, .end = first, .time = first->time};
    for (; lap.end < end && lap.end->period == first->period; lap.end++) {
        lap.time.start_ns = MIN(lap.time.start_ns, lap.end->time.start_ns);
        lap.time.end_ns = MAX(lap.time.end_ns, lap.end->time.end_ns);
        lap.launches += lap.end->launches;
    }
    lap.pace = (double)(lap.time.end_ns - lap.time.start_ns) / 1e9 / lap.launches;
    return lap;
}

/* `usual` has each kernel's share of the launches, and `room` is as long and zero. */
static bool is_usual(const struct lap *lap, const double *usual, double *room)
{
    for (const struct shift_row *row = lap->first; row < lap->end; row++)
        room[row->kernel] += row->launches / lap->launches;
    double odd = 0;
    for (const struct shift_row *row = lap->first; row < lap->end; row++) {
        odd += fmax(0, room[row->kernel] - usual[row->kernel]);
        room[row->kernel] = 0;
    }
    return odd <= MOST_ODD_LAUNCHES && lap->pace > 0;
}

/* The periods that did the run's usual work, without the first and the last. */
static size_t find_laps(const struct shift_row *first, const struct shift_row *end, size_t kernels,
                        struct lap *laps)
{
    double *usual = wm_alloc(2 * (kernels + 1), sizeof(double)), launches = 0;
    for (const struct shift_row *row = first; row < end; row++)
        launches += row->launches;
    for (const struct shift_row *row = first; row < end; row++)
        usual[row->kernel] += row->launches / launches;
    size_t count = 0;
    for (struct lap lap = lap_at(first, end); lap.end < end && count < MOST_PERIODS;) {
        lap = lap_at(lap.end, end);
        if (lap.end < end && is_usual(&lap, usual, usual + kernels + 1))
            laps[count++] = lap;
    }
    free(usual);
    return count;
}

/* Where two levels fit the paces best. */
static size_t best_split(const struct lap *laps, size_t count)
{
    double all = 0, before = 0, best_gain = -1;
    size_t best = FEWEST_PERIODS;
    for (size_t i = 0; i < count; i++)
        all += log(laps[i].pace);
    for (size_t split = 1; split + FEWEST_PERIODS <= count; split++) {
        before += log(laps[split - 1].pace);
        double left = (double)split, right = (double)(count - split);
        double gain = left * right * pow(before / left - (all - before) / right, 2);
        if (split >= FEWEST_PERIODS && gain > best_gain) {
            best_gain = gain;
            best = split;
        }
    }
    return best;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct quartiles {
    double low;
    double middle;
    double high;
};

static struct quartiles quartiles_of(const struct lap *laps, size_t count)
{
    double paces[MOST_PERIODS];
    for (size_t i = 0; i < count; i++)
        paces[i] = laps[i].pace;
    qsort(paces, count, sizeof(*paces), ascending);
    return (struct quartiles){paces[count / 4], paces[count / 2], paces[count - 1 - count / 4]};
}

static void account_for(struct shift *shift, const struct wm_recording *recording,
                        const struct lap *laps, size_t split, size_t count)
{
    double *changes = wm_alloc(recording->kernel_count + 1, sizeof(double));
    double change = 0, cycles[2] = {0}, seconds[2] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t side = i >= split;
        double weight = side ? 1 / (double)(count - split) : -1 / (double)split;
        change += weight * laps[i].pace;
        for (const struct shift_row *row = laps[i].first; row < laps[i].end; row++) {
            changes[row->kernel] += weight * row->seconds / laps[i].launches;
            cycles[side] += isnan(row->cycles) ? 0 : row->cycles;
            seconds[side] += isnan(row->cycles) ? 0 : row->seconds;
        }
    }
    shift->idle_part = 1;
    for (size_t id = 1; id <= recording->kernel_count; id++) {
        double part = changes[id] / change;
        shift->idle_part -= part;
        if (part != 0 && !wm_kernel_communicates(recording->kernels[id - 1].name))
            shift->work_part += part;
        if (part > shift->kernel_part) {
            shift->kernel_part = part;
            shift->kernel = (int64_t)id;
        }
    }
    for (size_t side = BEFORE; side <= AFTER; side++)
        shift->hertz[side] = seconds[side] > 0 ? cycles[side] / seconds[side] : NAN;
    free(changes);
}

/* Its context is 0 where there is none. */
static struct shift shift_of(const struct wm_recording *recording, const struct shift_row *first,
                             const struct shift_row *end)
{
    struct shift shift = {0};
    struct lap *laps = wm_alloc(MOST_PERIODS, sizeof(*laps));
    size_t count = find_laps(first, end, recording->kernel_count, laps);
    if (count / 2 >= FEWEST_PERIODS) {
        size_t split = best_split(laps, count);
        struct quartiles before = quartiles_of(laps, split),
                         after = quartiles_of(laps + split, count - split);
        shift.ratio = after.middle / before.middle;
        if ((shift.ratio >= LEAST_SHIFT && after.low > before.high) ||
            (shift.ratio <= 1 / LEAST_SHIFT && after.high < before.low)) {
            shift.context = first->context;
            shift.time_ns = laps[split].time.start_ns;
            account_for(&shift, recording, laps, split, count);
        }
    }
    free(laps);
    return shift;
}

static char *describe_causes(const struct wm_recording *recording, const struct shift *shift)
{
    struct wm_strings causes = {0};
    double kernels_part = 1 - shift->idle_part;
    if (shift->idle_part >= NOTABLE_PART)
        wm_strings_take(&causes,
                        wm_format("%.0f%% of that is idle time", 100 * fmin(shift->idle_part, 1)));
    if (kernels_part >= NOTABLE_PART && shift->kernel) {
        char *whole = wm_printable(recording->kernels[shift->kernel - 1].name);
        char *name = wm_text_fit(whole, NAME_WIDTH);
        wm_strings_take(&causes, wm_format("%.0f%% of that is in kernels, with %.0f%% in %s",
                                           100 * fmin(kernels_part, 1),
                                           100 * fmin(shift->kernel_part, 1), name));
        free(name);
        free(whole);
    }
    if (fabs(shift->hertz[AFTER] / shift->hertz[BEFORE] - 1) >= NOTABLE_CLOCK_CHANGE)
        wm_strings_take(&causes, wm_format("the GPU's clock went from %s to %s",
                                           wm_format_quantity(shift->hertz[BEFORE], "Hz").text,
                                           wm_format_quantity(shift->hertz[AFTER], "Hz").text));
    char *text = wm_strings_join(&causes, "; ");
    wm_strings_clear(&causes);
    return text;
}

static void explain(const struct wm_recording *recording, const struct shift *shift,
                    struct wm_problem *finding)
{
    int64_t origin_ns = shift->time_ns;
    wm_recording_first_kernel(recording, &origin_ns);
    double seconds = (double)(shift->time_ns - origin_ns) / 1e9;
    const char *rank = recording->contexts[shift->context - 1].rank;
    char *causes = describe_causes(recording, shift);
    wm_fail(finding, WM_STEP_TIME_SHIFT,
            "from about %.1fs on, the same launches took %.2f times as long%s%s: %s", seconds,
            shift->ratio, rank ? " on rank " : "", rank ? rank : "", causes);
    char *command = wm_format("warpmeter report --from %.1fs ...", seconds);
    wm_offer_command(finding, command, "shows the time after it, and --to the time before");
    free(command);
    free(causes);
}

bool wm_find_shift(const struct wm_recording *recording, struct wm_problem *finding,
                   struct wm_problem *error)
{
    struct shift_rows rows = {.recording = recording};
    bool read = wm_recording_visit_subtotals(recording, keep_row, &rows, error);
    if (rows.count)
        qsort(rows.items, rows.count, sizeof(*rows.items), by_context_and_period);
    /* Ranks slow down together, and all but the cause do so in their communication. */
    struct shift best = {0};
    for (size_t first = 0, end = 0; read && first < rows.count; first = end) {
        while (end < rows.count && rows.items[end].context == rows.items[first].context)
            end++;
        struct shift shift = shift_of(recording, &rows.items[first], &rows.items[end]);
        if (shift.context &&
            (!best.context || shift.work_part + shift.idle_part > best.work_part + best.idle_part))
            best = shift;
    }
    if (best.context)
        explain(recording, &best, finding);
    free(rows.items);
    return read;
}
