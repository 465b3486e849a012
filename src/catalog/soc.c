#include "catalog/soc.h"

#include <string.h>

#include "base/data.h"
#include "model/name.h"

const struct wm_variant *wm_soc_variant(const struct wm_definition *definition,
                                        const struct wm_chip *chip)
{
    for (size_t i = 0; definition->portable && i < definition->variant_count; i++)
        if (strcmp(definition->variants[i].formula, definition->name) == 0 &&
            wm_chip_matches(chip, definition->variants[i].where))
            return &definition->variants[i];
    return NULL;
}

bool wm_soc_samples(const struct wm_catalog *catalog, const char *counter)
{
    return wm_strings_find(&catalog->from_soc, counter) >= 0;
}

bool wm_soc_samples_any(const struct wm_catalog *catalog, const struct wm_strings *counters)
{
    for (size_t i = 0; i < counters->count; i++)
        if (wm_soc_samples(catalog, counters->items[i]))
            return true;
    return false;
}

bool wm_is_memory_controller_counter(const char *name)
{
    return wm_starts_with(wm_name_without_group(name), "mcc__");
}

void wm_soc_refuse_mixture(struct wm_problem *problem)
{
    wm_fail(problem, WM_NOT_SCHEDULABLE,
            "the SoC and the GPU are sampled apart, so one expression cannot use the counters of "
            "both; request them as separate metrics");
}

static void offer_commands(const char *chip, const char *except, struct wm_problem *problem)
{
    const struct wm_table *table = wm_data(WM_DATA_SOC_COMMANDS);
    struct wm_chip found;
    wm_chip_find(chip, &found);
    for (size_t row = 0; row < table->rows; row++)
        if (wm_chip_matches(&found, wm_table_cell(table, row, "where")) &&
            strcmp(wm_table_cell(table, row, "reads"), except) != 0)
            wm_offer_command(problem, wm_table_cell(table, row, "command"),
                             wm_table_cell(table, row, "note"));
}

void wm_soc_offer_commands(const char *chip, struct wm_problem *problem)
{
    offer_commands(chip, "", problem);
}

void wm_soc_offer_other_sources(const char *chip, struct wm_problem *problem)
{
    offer_commands(chip, "kernel", problem);
}
