/* The SoC's counters as a timeline. */
#include "sources/sampler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "sources/soc/request.h"

/* The kernel updates its average no more often, and a read can cost a message to the firmware. */
#define SHORTEST_INTERVAL (20 * WM_MILLISECOND)
/* Over less time, the moments between the clock and the counts would make a false peak. */
#define SHORTEST_READING WM_MILLISECOND
/* A longer sample is the mean of several readings. */
#define LONGEST_STEP (100 * WM_MILLISECOND)
/* A moving average says nothing of a time further back than this. */
#define LONGEST_MEMORY (2 * WM_SECOND)

struct soc_sampler {
    struct wm_sampler public;
    struct wm_meter meter;
    /* Without one of these there is no sample. */
    bool needed[WM_SOC_COUNTERS];
    /* Its loss leaves the memory's samples standing, and is reported once. */
    bool owes_load_finding;
    bool has_sampled;
    bool has_explained_start;
    /* Times are monotonic, since a board without a battery sets its clock long after booting. */
    int64_t to_real_time;
    uint64_t start_ns;
    uint64_t read_ns;
    uint64_t due_ns;
    /* Since start_ns. Means are weighted by nanoseconds. */
    double sums[WM_SOC_COUNTERS];
};

static void restart(struct soc_sampler *soc)
{
    soc->start_ns = soc->read_ns;
    memset(soc->sums, 0, sizeof(soc->sums));
}

static void hand_over(struct soc_sampler *soc, const struct wm_sample_sink *sink)
{
    if (soc->read_ns == soc->start_ns)
        return;
    double values[WM_SOC_COUNTERS];
    size_t count = 0;
    for (size_t i = 0; i < WM_SOC_COUNTERS; i++)
        if (!soc->meter.problems[i].reason)
            values[count++] = wm_soc_counters[i].combine == WM_COMBINE_SUM
                                  ? soc->sums[i]
                                  : soc->sums[i] / (double)(soc->read_ns - soc->start_ns);
    sink->sample(sink->argument, (int64_t)soc->start_ns + soc->to_real_time,
                 (int64_t)soc->read_ns + soc->to_real_time, values);
    soc->has_sampled = true;
    restart(soc);
}

static void report_loss(const struct wm_sample_sink *sink, const char *what, const char *cause)
{
    struct wm_problem finding = {0};
    wm_fail(&finding, WM_SAMPLES_LOST, "%s: %s", what, cause);
    sink->finding(sink->argument, &finding);
    wm_problem_clear(&finding);
}

static void mark_gap(struct soc_sampler *soc, const struct wm_sample_sink *sink, uint64_t now,
                     const char *cause)
{
    hand_over(soc, sink);
    sink->gap(sink->argument, (int64_t)now + soc->to_real_time, cause);
    /* A timeline begins with its first sample, so an earlier gap would leave no trace. */
    if (!soc->has_sampled && !soc->has_explained_start)
        report_loss(sink, "the SoC's first samples were lost", cause);
    soc->has_explained_start = true;
    soc->read_ns = now;
    restart(soc);
}

static void take_reading(struct soc_sampler *soc, const struct wm_sample_sink *sink, uint64_t now)
{
    uint64_t elapsed = now - soc->read_ns;
    struct wm_soc_reading reading;
    wm_meter_read(&soc->meter, (double)elapsed / WM_SECOND, &reading);
    const char *cause =
        elapsed > LONGEST_MEMORY && soc->meter.activity.path ? "warpmeter was held up" : NULL;
    for (size_t i = 0; i < WM_SOC_COUNTERS; i++) {
        if (soc->needed[i] && !cause)
            cause = reading.causes[i];
    }
    if (cause) {
        mark_gap(soc, sink, now, cause);
    } else {
        for (size_t i = 0; i < WM_SOC_COUNTERS; i++)
            soc->sums[i] += reading.values[i] *
                            (wm_soc_counters[i].combine == WM_COMBINE_SUM ? 1 : (double)elapsed);
        soc->read_ns = now;
        if (soc->owes_load_finding && reading.causes[WM_SOC_GPU_LOAD]) {
            report_loss(sink, "some samples lack gpu_load", reading.causes[WM_SOC_GPU_LOAD]);
            soc->owes_load_finding = false;
        }
    }
    wm_soc_reading_clear(&reading);
}

static void poll_soc(struct wm_sampler *sampler, const struct wm_sample_sink *sink)
{
    struct soc_sampler *soc = (struct soc_sampler *)sampler;
    uint64_t now = wm_now(), interval = (uint64_t)sampler->timeline.interval_ns;
    /* A caller's timer may run a little ahead of ours. */
    uint64_t slack = sampler->poll_ns / 4;
    bool due = now + slack >= soc->due_ns;
    if (now - soc->read_ns < SHORTEST_READING ||
        (!due && now + slack < soc->read_ns + sampler->poll_ns))
        return;
    take_reading(soc, sink, now);
    if (!due)
        return;
    hand_over(soc, sink);
    soc->due_ns = (now < soc->due_ns + interval / 2 ? soc->due_ns : now) + interval;
}

static void close_soc(struct wm_sampler *sampler, const struct wm_sample_sink *sink)
{
    struct soc_sampler *soc = (struct soc_sampler *)sampler;
    uint64_t now = wm_now();
    if (sink && now - soc->read_ns >= SHORTEST_READING)
        take_reading(soc, sink, now);
    if (sink)
        hand_over(soc, sink);
    wm_meter_close(&soc->meter);
    wm_request_clear(&sampler->timeline.request);
    json_decref(sampler->info);
    free(soc);
}

/* Whether any metric can be had. */
static bool find_needs(struct soc_sampler *soc)
{
    const struct wm_request *request = &soc->public.timeline.request;
    size_t needs = 0;
    for (size_t counter = 0; counter < WM_SOC_COUNTERS; counter++) {
        for (size_t i = 0; i < request->metric_count; i++)
            soc->needed[counter] |=
                wm_strings_find(&request->metrics[i].counters, wm_soc_counters[counter].name) >= 0;
        needs += soc->needed[counter];
    }
    soc->owes_load_finding = soc->needed[WM_SOC_GPU_LOAD] && needs > 1;
    soc->needed[WM_SOC_GPU_LOAD] &= needs == 1;
    return needs;
}

static void set_number(json_t *info, const char *key, double number)
{
    if (number > 0)
        json_object_set_new(info, key, json_sprintf("%.0f", number));
}

static void describe(struct soc_sampler *soc)
{
    struct wm_sampler *sampler = &soc->public;
    const struct wm_board *board = &soc->meter.board;
    snprintf(sampler->device, sizeof(sampler->device), "%s", board->name);
    snprintf(sampler->chip, sizeof(sampler->chip), "%s", board->chip);
    if (!soc->meter.is_board)
        return;
    sampler->info = json_pack("{ss}", "board", board->name);
    if (*board->chip)
        json_object_set_new(sampler->info, "chip", json_string(board->chip));
    set_number(sampler->info, "board_bus_bits", board->bus_bits);
    set_number(sampler->info, "board_peak_bandwidth", board->peak_bandwidth);
}

static void start(struct soc_sampler *soc, uint64_t wanted_interval)
{
    struct wm_sampler *sampler = &soc->public;
    uint64_t interval = wanted_interval > SHORTEST_INTERVAL ? wanted_interval : SHORTEST_INTERVAL;
    sampler->timeline.interval_ns = (int64_t)interval;
    sampler->poll_ns = interval / ((interval - 1) / LONGEST_STEP + 1);
    struct wm_request *request = &sampler->timeline.request;
    for (size_t i = 0; i < request->metric_count; i++)
        if (interval > wanted_interval && request->metrics[i].formula)
            wm_strings_take(&request->metrics[i].notes,
                            wm_format("the SoC is sampled every %s at the fastest",
                                      wm_format_quantity((double)interval / WM_SECOND, "s").text));

    struct wm_soc_reading before;
    wm_meter_read(&soc->meter, 1, &before);
    wm_soc_reading_clear(&before);
    soc->start_ns = soc->read_ns = wm_now();
    soc->due_ns = soc->start_ns + interval;
    soc->to_real_time = wm_real_time() - (int64_t)soc->start_ns;
}

struct wm_sampler *wm_soc_open(const struct wm_sampler_options *options, struct wm_strings *rest,
                               struct wm_problem *error)
{
    struct soc_sampler *soc = wm_alloc(1, sizeof(*soc));
    if (!wm_meter_open(&soc->meter, error)) {
        free(soc);
        return NULL;
    }
    struct wm_sampler *sampler = &soc->public;
    *sampler = (struct wm_sampler){
        .timeline = {.source = "soc", .gpu = WM_WHOLE_SOC}, .poll = poll_soc, .close = close_soc};
    struct wm_request *request = &sampler->timeline.request;
    wm_soc_request(&soc->meter, options->metrics, request, rest);
    /* Beside the GPU's metrics, those that are missing keep their places in the report. */
    if (!find_needs(soc) && !(request->metric_count && rest->count)) {
        if (request->metric_count)
            wm_problem_copy(error, &request->metrics[0].problem);
        close_soc(sampler, NULL);
        return NULL;
    }
    describe(soc);
    bool shortened = options->live && options->interval_ns > LONGEST_STEP;
    start(soc, shortened ? LONGEST_STEP : options->interval_ns);
    return sampler;
}
