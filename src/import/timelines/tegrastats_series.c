#include "import/timelines/tegrastats_series.h"

#include <math.h>
#include <stdlib.h>

#include "model/shell.h"

/* From this load on, zeros without a clock are kept, since data/zeros.tsv then calls them false. */
#define BUSY_PERCENT 50

#define EMC_NOTE                                                                                   \
    "the whole SoC's reads and writes, in whole percents of the current clock's peak, as a "       \
    "moving average that lags by a second or more"

struct field {
    const char *name;
    const char *unit;
    const char *note;
};

static const struct field fields[] = {
    [WM_TEGRA_MEMORY] = {"memory_used", "B", NULL},
    [WM_TEGRA_SWAP] = {"swap_used", "B", NULL},
    [WM_TEGRA_CPU_LOAD] = {"cpu_load", "%", NULL},
    [WM_TEGRA_EMC_LOAD] = {"emc_utilization", "%", EMC_NOTE},
    [WM_TEGRA_EMC_CLOCK] = {"emc_clock", "cycle/s", NULL},
    [WM_TEGRA_GPU_LOAD] = {"gpu_load", "%", NULL},
    [WM_TEGRA_GPU_CLOCK] = {"gpu_clock", "cycle/s", NULL},
};

static const struct field bandwidth = {"dram_bandwidth", "B/s", EMC_NOTE};

static bool has_sound_emc(const struct wm_tegra_record *record)
{
    double load = record->fields[WM_TEGRA_EMC_LOAD];
    return load > 0 || (load == 0 && !isnan(record->fields[WM_TEGRA_EMC_CLOCK]));
}

void wm_tegra_series_survey(struct wm_tegra_series *series, const struct wm_tegra_record *record)
{
    const double *values = record->fields;
    for (size_t i = 0; i < WM_TEGRA_FIELD_COUNT; i++)
        series->seen[i] += !isnan(values[i]);
    series->sound_emc += has_sound_emc(record);
    series->clocked_emc += !isnan(values[WM_TEGRA_EMC_LOAD] + values[WM_TEGRA_EMC_CLOCK]);
    series->gpu_peak = fmax(series->gpu_peak, values[WM_TEGRA_GPU_LOAD]);
    for (size_t i = 0; i < record->rail_count && series->rails.count < WM_TEGRA_MOST_RAILS; i++)
        wm_strings_intern(&series->rails, record->rails[i].name);
}

static struct wm_problem *add_missing(struct wm_request *request, const struct field *field)
{
    struct wm_metric *metric = WM_APPEND(request->metrics, request->metric_count);
    metric->request = wm_strdup(field->name);
    metric->unit = wm_strdup(field->unit);
    return &metric->problem;
}

static ptrdiff_t add_present(struct wm_request *request, const struct field *field)
{
    wm_add_series(request, &(struct wm_foreign_metric){.name = field->name,
                                                       .unit = field->unit,
                                                       .kind = WM_KIND_LEVEL,
                                                       .note = field->note});
    return (ptrdiff_t)request->counter_count - 1;
}

static void offer_record(struct wm_problem *problem)
{
    wm_offer_command(problem, "sudo warpmeter record -m dram_bandwidth,emc_utilization -- PROGRAM",
                     "reads the memory controller on the board");
}

static void needs_root(struct wm_problem *problem, const char *observation)
{
    wm_fail(problem, WM_NO_PERMISSION, "%s, as when tegrastats runs without root", observation);
    wm_offer_command(problem, "sudo tegrastats", "prints every field");
}

static void explain_emc(const struct wm_tegra_series *series, struct wm_problem *problem)
{
    if (series->seen[WM_TEGRA_EMC_LOAD])
        needs_root(problem, series->sound_emc ? "EMC_FREQ has no clock"
                                              : "EMC_FREQ is 0% with no clock on every line");
    else if (series->seen[WM_TEGRA_EMC_CLOCK])
        wm_fail(problem, WM_NOT_COLLECTED,
                "this tegrastats prints the clock of EMC_FREQ, but no load");
    else
        needs_root(problem, "the log has no EMC_FREQ");
    offer_record(problem);
}

static void explain_gpu(const struct wm_tegra_series *series, struct wm_problem *problem)
{
    if (!series->seen[WM_TEGRA_GPU_CLOCK]) {
        needs_root(problem, "the log has no GR3D_FREQ");
        return;
    }
    wm_fail(problem, WM_NOT_COLLECTED,
            "this tegrastats prints the clocks of GR3D_FREQ, but no load");
    wm_offer_command(problem, "sudo warpmeter record -m sm_active -- PROGRAM",
                     "samples the GPU on the board");
}

static void ask_for_board(const char *name, struct wm_problem *problem)
{
    wm_fail(problem, WM_NOT_COLLECTED,
            "bytes need the width of the memory bus, and the log does not name its board");
    char *quoted = wm_shell_quote(name);
    char *command = wm_format("warpmeter report %s --board BOARD", quoted);
    wm_offer_command(problem, command, "such as orin-nano, agx-orin, xavier-nx or 128-bit");
    free(command);
    free(quoted);
}

static void add_bandwidth(struct wm_tegra_series *series, const char *name,
                          struct wm_request *request)
{
    series->bandwidth = -1;
    if (!series->clocked_emc)
        explain_emc(series, add_missing(request, &bandwidth));
    else if (!series->board.bus_bits)
        ask_for_board(name, add_missing(request, &bandwidth));
    else
        series->bandwidth = add_present(request, &bandwidth);
}

void wm_tegra_series_request(struct wm_tegra_series *series, const char *name,
                             struct wm_request *request)
{
    for (size_t i = 0; i < WM_TEGRA_FIELD_COUNT; i++) {
        if (i == WM_TEGRA_EMC_LOAD)
            add_bandwidth(series, name, request);
        bool kept = series->seen[i] && (i != WM_TEGRA_EMC_LOAD || series->sound_emc ||
                                        series->gpu_peak >= BUSY_PERCENT);
        series->counters[i] = kept ? add_present(request, &fields[i]) : -1;
        if (!kept && i == WM_TEGRA_EMC_LOAD)
            explain_emc(series, add_missing(request, &fields[i]));
        if (!kept && i == WM_TEGRA_GPU_LOAD)
            explain_gpu(series, add_missing(request, &fields[i]));
    }
    series->first_rail = request->counter_count;
    for (size_t i = 0; i < series->rails.count; i++) {
        char *rail = wm_format("power_%s", series->rails.items[i]);
        add_present(request, &(struct field){rail, "W", NULL});
        free(rail);
    }
}

void wm_tegra_series_values(const struct wm_tegra_series *series,
                            const struct wm_tegra_record *record, double *values)
{
    for (size_t i = 0; i < WM_TEGRA_FIELD_COUNT; i++)
        if (series->counters[i] >= 0)
            values[series->counters[i]] = record->fields[i];
    /* Lines from a run without root must not pull the mean of the others down. */
    if (series->clocked_emc && !has_sound_emc(record))
        values[series->counters[WM_TEGRA_EMC_LOAD]] = NAN;
    if (series->bandwidth >= 0)
        values[series->bandwidth] =
            wm_board_bandwidth(&series->board, record->fields[WM_TEGRA_EMC_LOAD] / 100 *
                                                   record->fields[WM_TEGRA_EMC_CLOCK]);
    for (size_t i = 0; i < series->rails.count; i++)
        values[series->first_rail + i] = NAN;
    for (size_t i = 0; i < record->rail_count; i++) {
        ptrdiff_t rail = wm_strings_find(&series->rails, record->rails[i].name);
        if (rail >= 0)
            values[series->first_rail + (size_t)rail] = record->rails[i].watts;
    }
}
