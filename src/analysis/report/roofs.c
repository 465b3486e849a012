#include "analysis/report/roofs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "model/chip.h"
#include "platform/board.h"

static double positive(const char *text)
{
    double number = text ? strtod(text, NULL) : 0;
    return number > 0 && isfinite(number) ? number : NAN;
}

double wm_device_figure(const struct wm_recording *recording, const char *key)
{
    return positive(wm_recording_info(recording, key));
}

static double dram_roof(const struct wm_recording *recording, const struct wm_chip *chip)
{
    const char *name = wm_recording_info(recording, "board");
    if (!name && !wm_chip_has(chip, "soc")) {
        double peak = 2 * wm_device_figure(recording, "memory_clock_hz") *
                      wm_device_figure(recording, "memory_bus_bits") / 8;
        return isnan(peak) ? wm_device_figure(recording, "memory_bandwidth") : peak;
    }

    /* The driver's memory clock is not that of an SoC's memory controller. */
    double stated = wm_device_figure(recording, "board_peak_bandwidth");
    if (!isnan(stated))
        return stated;
    struct wm_board board;
    struct wm_problem unknown = {0};
    bool found = name && wm_board_find(name, &board, &unknown);
    wm_problem_clear(&unknown);
    return found && board.peak_bandwidth > 0 ? board.peak_bandwidth : NAN;
}

struct wm_roofs wm_roofs_of(const struct wm_recording *recording)
{
    const char *name = wm_recording_info(recording, "chip");
    const char *capability = wm_recording_info(recording, "compute_capability");
    const char *device = wm_recording_info(recording, "device");
    struct wm_chip chip;
    wm_chip_find(name ? name : "", &chip);
    struct wm_roofs roofs = {dram_roof(recording, &chip), NAN, NAN, NAN, NAN};
    double scale =
        2 * wm_device_figure(recording, "sm_count") * wm_device_figure(recording, "sm_clock_hz");

    const struct wm_table *table = wm_data(WM_DATA_ROOFS);
    for (size_t row = 0; capability && row < table->rows; row++) {
        const char *products = wm_table_cell(table, row, "products");
        if (strcmp(wm_table_cell(table, row, "capability"), capability) != 0 ||
            (*products && !(device && wm_is_product(device, products))) ||
            !wm_chip_matches(&chip, wm_table_cell(table, row, "where")))
            continue;
        roofs.fp16 = scale * positive(wm_table_cell(table, row, "fp16"));
        roofs.fp32 = scale * positive(wm_table_cell(table, row, "fp32"));
        roofs.fp64 = scale * positive(wm_table_cell(table, row, "fp64"));
        roofs.tensor = scale * positive(wm_table_cell(table, row, "tensor"));
        break;
    }
    return roofs;
}
