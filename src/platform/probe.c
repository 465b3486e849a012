#include "platform/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/sysroot.h"
#include "base/units.h"
#include "catalog/soc.h"
#include "platform/meter.h"

/* Far more than any Jetson's caches hold. */
#define LOAD_BYTES ((size_t)64 << 20)
#define LOAD_TIME WM_SECOND
#define COUNTING_TIME (50 * WM_MILLISECOND)

/* Each major release of L4T, from this one on, belongs to this JetPack. */
static const struct {
    unsigned long release;
    unsigned jetpack;
} jetpacks[] = {{38, 7}, {36, 6}, {34, 5}, {31, 4}};

/* Takes ownership of text. */
static void add_fact(struct wm_soc_probe *probe, const char *key, char *text, double number)
{
    *WM_APPEND(probe->facts, probe->fact_count) = (struct wm_soc_fact){key, text, number};
}

static void add_quantity(struct wm_soc_probe *probe, const char *key, double number,
                         const char *unit)
{
    add_fact(probe, key, wm_strdup(wm_format_quantity(number, unit).text), number);
}

/* One of each reason is enough, since they share their fix. */
static void add_problem(struct wm_soc_probe *probe, const struct wm_problem *problem)
{
    for (size_t i = 0; i < probe->problem_count; i++)
        if (probe->problems[i].reason == problem->reason)
            return;
    if (problem->reason)
        wm_problem_copy(WM_APPEND(probe->problems, probe->problem_count), problem);
}

/* "# R36 (release), REVISION: 4.3, GCID: ..." */
static void add_jetpack(struct wm_soc_probe *probe)
{
    char line[128], digits[4], revision[16];
    wm_sysroot_read("/etc/nv_tegra_release", line, sizeof(line));
    if (sscanf(line, "# R%3[0-9] (%*[^)]), REVISION: %15[0-9.]", digits, revision) != 2)
        return;
    unsigned long release = strtoul(digits, NULL, 10);
    for (size_t i = 0; i < WM_COUNT_OF(jetpacks); i++) {
        if (release < jetpacks[i].release)
            continue;
        add_fact(probe, "jetpack",
                 wm_format("%u (L4T %lu.%s)", jetpacks[i].jetpack, release, revision),
                 jetpacks[i].jetpack);
        return;
    }
}

static void add_board(struct wm_soc_probe *probe)
{
    const struct wm_board *board = &probe->board;
    add_fact(probe, "board", wm_strdup(board->name), NAN);
    if (board->bus_bits)
        add_fact(probe, "bus_bits", wm_format("%u", board->bus_bits), board->bus_bits);
    if (board->peak_bandwidth)
        add_quantity(probe, "peak_bandwidth", board->peak_bandwidth, "B/s");
    add_jetpack(probe);
}

static void add_sources(struct wm_soc_probe *probe, const struct wm_meter *meter)
{
    struct wm_strings pmus = {0};
    for (size_t i = 0; i < WM_COUNT_OF(meter->pmus); i++) {
        wm_strings_intern_all(&pmus, &meter->pmus[i].pmus);
        if (meter->pmus[i].pmus.count)
            add_problem(probe, &meter->pmus[i].problem);
    }
    if (meter->counts_total || meter->activity.path)
        add_fact(probe, "source",
                 wm_strdup(meter->counts_total ? meter->pmus->pmus.items[0] : meter->activity.path),
                 NAN);
    if (pmus.count)
        add_fact(probe, "memory_pmu", wm_strings_join(&pmus, ", "), NAN);
    wm_strings_clear(&pmus);
}

static bool reads_zero(const struct wm_soc_reading *reading)
{
    return reading->values[WM_SOC_DRAM_BANDWIDTH] == 0 ||
           reading->values[WM_SOC_EMC_UTILIZATION] == 0;
}

/* Reads until the counter moves, copying memory meanwhile. */
static void read_under_load(struct wm_meter *meter, struct wm_soc_reading *reading)
{
    uint64_t start = wm_now();
    if (meter->counts_total)
        wm_sleep(COUNTING_TIME);
    uint64_t last = wm_now();
    wm_meter_read(meter, (double)(last - start) / WM_SECOND, reading);
    char *volatile memory = wm_alloc(2, LOAD_BYTES);
    while (reads_zero(reading) && last - start < LOAD_TIME) {
        memcpy(memory, memory + LOAD_BYTES, LOAD_BYTES);
        uint64_t now = wm_now();
        wm_soc_reading_clear(reading);
        wm_meter_read(meter, (double)(now - last) / WM_SECOND, reading);
        last = now;
    }
    free(memory);
}

static void add_reading(struct wm_soc_probe *probe, struct wm_meter *meter)
{
    struct wm_soc_reading reading;
    struct wm_problem problem = {0};
    read_under_load(meter, &reading);
    bool stuck = reads_zero(&reading);
    for (size_t i = 0; i < WM_SOC_FIRST_PMU; i++) {
        bool of_activity = i <= WM_SOC_EMC_UTILIZATION;
        if (!isnan(reading.values[i]) && !(stuck && of_activity))
            add_quantity(probe, wm_soc_counters[i].name, reading.values[i],
                         wm_soc_counters[i].unit);
        if (of_activity)
            add_problem(probe, &meter->problems[i]);
        if (of_activity && reading.causes[i] && !problem.reason)
            wm_fail(&problem, WM_NO_SAMPLES, "%s", reading.causes[i]);
    }
    if (stuck) {
        wm_fail(&problem, WM_STUCK_AT_ZERO,
                "%s stayed at zero while memory was being copied, so its values are false",
                meter->counts_total ? "the memory PMU" : meter->activity.path);
        wm_soc_offer_other_sources(meter->board.chip, &problem);
    }
    add_problem(probe, &problem);
    wm_problem_clear(&problem);
    wm_soc_reading_clear(&reading);
}

bool wm_soc_probe(struct wm_soc_probe *probe)
{
    struct wm_meter meter;
    struct wm_problem error = {0};
    *probe = (struct wm_soc_probe){0};
    bool opened = wm_meter_open(&meter, &error);
    if (!opened && !error.reason)
        return false;
    probe->board = meter.board;
    add_problem(probe, &error);
    wm_problem_clear(&error);
    if (meter.is_board)
        add_board(probe);
    if (!opened)
        return true;
    if (meter.is_board)
        add_reading(probe, &meter);
    add_sources(probe, &meter);
    wm_meter_close(&meter);
    return true;
}

void wm_soc_probe_clear(struct wm_soc_probe *probe)
{
    for (size_t i = 0; i < probe->fact_count; i++)
        free(probe->facts[i].text);
    for (size_t i = 0; i < probe->problem_count; i++)
        wm_problem_clear(&probe->problems[i]);
    free(probe->facts);
    free(probe->problems);
    *probe = (struct wm_soc_probe){0};
}
