#include "platform/meter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/soc.h"

#define BOARD_VARIABLE "WARPMETER_BOARD"
#define WHOLE_SOC_NOTE "it covers the whole SoC: the CPU, the GPU and every other engine"
#define LAG_NOTE                                                                                   \
    "it is a moving average of reads plus writes that lags by up to about 1.2 s, so it cannot "    \
    "resolve one kernel"

/* Beyond these, a file's number is rubbish. */
#define FASTEST_CLOCK 20e9
#define SLOWEST_CLOCK 1e6
#define MOST_CHANNELS 256

enum {
    CHANNEL_BITS = 16
};

const struct wm_counter wm_soc_counters[WM_SOC_COUNTERS] = {
    [WM_SOC_DRAM_BANDWIDTH] = {"dram_bandwidth", "B/s", 1, WM_COMBINE_MEAN},
    [WM_SOC_EMC_UTILIZATION] = {"emc_utilization", "%", 1, WM_COMBINE_MEAN},
    [WM_SOC_EMC_CLOCK] = {"emc_clock", "cycle/s", 1, WM_COMBINE_MEAN},
    [WM_SOC_GPU_LOAD] = {"gpu_load", "%", 1, WM_COMBINE_MEAN},
    [WM_SOC_READ_BYTES] = {"soc_read_bytes", "B", 1, WM_COMBINE_SUM},
    [WM_SOC_WRITE_BYTES] = {"soc_write_bytes", "B", 1, WM_COMBINE_SUM},
    [WM_SOC_CPU_READ_BYTES] = {"cpu_read_bytes", "B", 1, WM_COMBINE_SUM},
    [WM_SOC_CPU_WRITE_BYTES] = {"cpu_write_bytes", "B", 1, WM_COMBINE_SUM},
    [WM_SOC_GPU_READ_BYTES] = {"gpu_read_bytes", "B", 1, WM_COMBINE_SUM},
    [WM_SOC_GPU_WRITE_BYTES] = {"gpu_write_bytes", "B", 1, WM_COMBINE_SUM},
};

static double read_once(const char *quantity, double least, double most)
{
    struct wm_soc_file file;
    wm_soc_file_find(&file, quantity, quantity);
    double value = wm_soc_file_read(&file, least, most, NULL);
    wm_soc_file_clear(&file);
    return value;
}

/* The user knows best, then the kernel, then the table. */
static bool settle_board(struct wm_meter *meter, struct wm_problem *error)
{
    struct wm_board *board = &meter->board;
    const char *name = getenv(BOARD_VARIABLE);
    double channels = read_once("channels", 1, MOST_CHANNELS);
    if (name && *name) {
        struct wm_board named;
        if (!wm_board_find(name, &named, error))
            return wm_fail(error, error->reason, BOARD_VARIABLE ": %s", error->message);
        if (!*named.chip)
            memcpy(named.chip, board->chip, sizeof(named.chip));
        *board = named;
    } else if (!isnan(channels)) {
        unsigned bits = CHANNEL_BITS * (unsigned)channels;
        if (board->bus_bits)
            board->peak_bandwidth = board->peak_bandwidth * bits / board->bus_bits;
        board->bus_bits = bits;
    }
    /* A board can be flashed with a faster clock than its name says. The table's peaks are rounded,
     * so only a clear excess counts. */
    double top_clock = fmax(read_once("top_clock", SLOWEST_CLOCK, FASTEST_CLOCK),
                            board->peak_bandwidth ? read_once("clock", 0, FASTEST_CLOCK) : NAN);
    if (wm_board_bandwidth(board, top_clock) > 1.02 * board->peak_bandwidth)
        board->peak_bandwidth = wm_board_bandwidth(board, top_clock);
    return true;
}

static void lack_width(const struct wm_meter *meter, enum wm_soc_counter counter,
                       struct wm_problem *problem)
{
    wm_fail(problem, WM_UNSUPPORTED_PLATFORM,
            "this is an %s, and %s needs the width of its memory bus: set " BOARD_VARIABLE
            " to the width or to the module's name",
            meter->board.name, wm_soc_counters[counter].name);
    wm_offer_command(problem, "sudo " BOARD_VARIABLE "=128-bit warpmeter ...",
                     "with the width in the module's data sheet");
}

static void open_files(struct wm_meter *meter)
{
    struct wm_problem *problems = meter->problems;
    struct wm_problem *bandwidth = &problems[WM_SOC_DRAM_BANDWIDTH];
    struct wm_problem *utilization = &problems[WM_SOC_EMC_UTILIZATION];
    wm_soc_file_find(&meter->clock, "clock", "the memory clock");
    wm_soc_file_find(&meter->load, "load", "the GPU's load");
    wm_problem_copy(&problems[WM_SOC_EMC_CLOCK], &meter->clock.problem);
    wm_problem_copy(&problems[WM_SOC_GPU_LOAD], &meter->load.problem);
    wm_problem_copy(utilization, &meter->clock.problem);

    meter->counts_total =
        !problems[WM_SOC_READ_BYTES].reason && !problems[WM_SOC_WRITE_BYTES].reason;
    if (meter->counts_total) {
        if (!meter->board.bus_bits && !utilization->reason)
            lack_width(meter, WM_SOC_EMC_UTILIZATION, utilization);
    } else if (!wm_soc_file_find(&meter->activity, "activity",
                                 "the memory controller's activity")) {
        wm_problem_copy(bandwidth, &meter->activity.problem);
        wm_problem_copy(utilization, &meter->activity.problem);
    } else if (!meter->board.bus_bits) {
        lack_width(meter, WM_SOC_DRAM_BANDWIDTH, bandwidth);
        if (!utilization->reason)
            wm_offer_metric(bandwidth, wm_soc_counters[WM_SOC_EMC_UTILIZATION].name, "sample",
                            "the same in percent");
    }
}

/* Whether the kernel has any. */
static bool open_pmus(struct wm_meter *meter)
{
    bool any = false;
    for (size_t i = WM_SOC_FIRST_PMU; i < WM_SOC_COUNTERS; i++) {
        struct wm_pmu_counter *pmu = &meter->pmus[i - WM_SOC_FIRST_PMU];
        wm_pmu_open(pmu, wm_soc_counters[i].name);
        wm_problem_copy(&meter->problems[i], &pmu->problem);
        if (!pmu->pmus.count)
            wm_soc_offer_commands(meter->board.chip, &meter->problems[i]);
        any |= pmu->pmus.count > 0;
    }
    return any;
}

bool wm_meter_open(struct wm_meter *meter, struct wm_problem *error)
{
    *meter = (struct wm_meter){0};
    meter->is_board = wm_board_identify(&meter->board);
    if (meter->is_board && !settle_board(meter, error))
        return false;
    if (!open_pmus(meter) && !meter->is_board) {
        wm_meter_close(meter);
        return false;
    }
    if (meter->is_board) {
        open_files(meter);
    } else {
        snprintf(meter->board.name, sizeof(meter->board.name), "CPU memory");
        for (size_t i = 0; i < WM_SOC_FIRST_PMU; i++)
            wm_fail(&meter->problems[i], WM_NOT_ON_CHIP, "only a Jetson's SoC has %s",
                    wm_soc_counters[i].name);
    }
    for (size_t i = 0; i < WM_COUNT_OF(meter->pmus); i++)
        wm_pmu_read(&meter->pmus[i], NULL);
    return true;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static void read_total(const struct wm_meter *meter, double seconds, struct wm_soc_reading *reading)
{
    const struct wm_board *board = &meter->board;
    double *values = reading->values;
    char **causes = reading->causes;
    double busy_hz;
    if (meter->counts_total) {
        values[WM_SOC_DRAM_BANDWIDTH] =
            (values[WM_SOC_READ_BYTES] + values[WM_SOC_WRITE_BYTES]) / seconds;
        causes[WM_SOC_DRAM_BANDWIDTH] =
            wm_strdup(either(causes[WM_SOC_READ_BYTES], causes[WM_SOC_WRITE_BYTES]));
        busy_hz =
            board->bus_bits ? values[WM_SOC_DRAM_BANDWIDTH] / wm_board_bandwidth(board, 1) : NAN;
    } else {
        double most = board->peak_bandwidth
                          ? 2 * board->peak_bandwidth / wm_board_bandwidth(board, 1)
                          : FASTEST_CLOCK;
        busy_hz = wm_soc_file_read(&meter->activity, 0, most, &causes[WM_SOC_DRAM_BANDWIDTH]);
        values[WM_SOC_DRAM_BANDWIDTH] = board->bus_bits ? wm_board_bandwidth(board, busy_hz) : NAN;
    }
    /* The average outlasts a fall of the clock, and would then pass 100%. */
    double utilization = 100 * busy_hz / values[WM_SOC_EMC_CLOCK];
    values[WM_SOC_EMC_UTILIZATION] = utilization > 100 ? 100 : utilization;
    causes[WM_SOC_EMC_UTILIZATION] =
        wm_strdup(either(causes[WM_SOC_DRAM_BANDWIDTH], causes[WM_SOC_EMC_CLOCK]));
}

void wm_meter_read(struct wm_meter *meter, double seconds, struct wm_soc_reading *reading)
{
    *reading = (struct wm_soc_reading){0};
    double *values = reading->values;
    char **causes = reading->causes;
    for (size_t i = WM_SOC_FIRST_PMU; i < WM_SOC_COUNTERS; i++)
        values[i] = wm_pmu_read(&meter->pmus[i - WM_SOC_FIRST_PMU], &causes[i]);
    values[WM_SOC_EMC_CLOCK] =
        wm_soc_file_read(&meter->clock, SLOWEST_CLOCK, FASTEST_CLOCK, &causes[WM_SOC_EMC_CLOCK]);
    values[WM_SOC_GPU_LOAD] = wm_soc_file_read(&meter->load, 0, 100, &causes[WM_SOC_GPU_LOAD]);
    read_total(meter, seconds, reading);
}

void wm_soc_reading_clear(struct wm_soc_reading *reading)
{
    for (size_t i = 0; i < WM_SOC_COUNTERS; i++)
        free(reading->causes[i]);
    *reading = (struct wm_soc_reading){0};
}

void wm_meter_notes(const struct wm_meter *meter, enum wm_soc_counter counter,
                    struct wm_strings *notes)
{
    const char *more = NULL;
    if (counter == WM_SOC_DRAM_BANDWIDTH || counter == WM_SOC_EMC_UTILIZATION) {
        wm_strings_intern(notes, WHOLE_SOC_NOTE);
        wm_strings_intern(
            notes, meter->counts_total ? "the memory PMU counts it, so it does not lag" : LAG_NOTE);
        more = meter->activity.note;
    } else if (counter == WM_SOC_READ_BYTES || counter == WM_SOC_WRITE_BYTES) {
        wm_strings_intern(notes, WHOLE_SOC_NOTE);
    } else if (counter >= WM_SOC_FIRST_PMU) {
        more = meter->pmus[counter - WM_SOC_FIRST_PMU].note;
    }
    if (more)
        wm_strings_intern(notes, more);
}

void wm_meter_close(struct wm_meter *meter)
{
    wm_soc_file_clear(&meter->activity);
    wm_soc_file_clear(&meter->clock);
    wm_soc_file_clear(&meter->load);
    for (size_t i = 0; i < WM_COUNT_OF(meter->pmus); i++)
        wm_pmu_close(&meter->pmus[i]);
    for (size_t i = 0; i < WM_SOC_COUNTERS; i++)
        wm_problem_clear(&meter->problems[i]);
}
