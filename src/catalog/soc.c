#include "catalog/soc.h"

#include <string.h>

#include "base/data.h"
#include "catalog/translate.h"
#include "model/name.h"

/* The row that makes a name one of the SoC's own counters on this chip, or NULL. */
static const struct wm_variant *own_variant(const struct wm_definition *definition,
                                            const struct wm_chip *chip)
{
    for (size_t i = 0; definition->portable && i < definition->variant_count; i++)
        if (strcmp(definition->variants[i].formula, definition->name) == 0 &&
            wm_chip_matches(chip, definition->variants[i].where))
            return &definition->variants[i];
    return NULL;
}

void wm_soc_hold_counters(struct wm_catalog *catalog)
{
    if (catalog->mode != WM_MODE_SAMPLE || catalog->source == WM_SOURCE_RECORDING)
        return;
    for (const struct wm_definition *each = wm_definitions(); each->name; each++) {
        if (!own_variant(each, &catalog->chip))
            continue;
        enum wm_combine combine = strcmp(each->unit, "B") == 0 ? WM_COMBINE_SUM : WM_COMBINE_MEAN;
        wm_catalog_vouch(catalog,
                         &(struct wm_counter){(char *)each->name, (char *)each->unit, 1, combine});
        wm_strings_add(&catalog->from_soc, each->name);
    }
    /* Every sample has a length, even where CUPTI samples nothing. */
    if (catalog->from_soc.count && !catalog->host)
        wm_catalog_vouch(catalog,
                         &(struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM});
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

static void add_witnesses(struct wm_catalog *catalog, struct wm_metric *metric)
{
    struct wm_metric witness = {0};
    if (wm_translate(catalog, "dram_bandwidth", NULL, &witness, NULL))
        wm_strings_intern_all(&metric->counters, &witness.counters);
    wm_metric_clear(&witness);
    wm_strings_intern(&metric->notes, "mcc__ counters read zero on some boards, so L2's traffic "
                                      "is counted too, and they are held against it");
}

bool wm_soc_complete(struct wm_catalog *catalog, struct wm_metric *metric)
{
    bool of_gpu = false, of_soc = false, doubtful = false;
    for (size_t i = 0; i < metric->counters.count; i++) {
        const char *name = metric->counters.items[i];
        doubtful |= wm_is_memory_controller_counter(name);
        if (!wm_soc_samples(catalog, name)) {
            of_gpu |= strcmp(name, WM_DURATION_COUNTER) != 0;
            continue;
        }
        of_soc = true;
        const char *note = own_variant(wm_definition_find(name), &catalog->chip)->note;
        if (*note)
            wm_strings_intern(&metric->notes, note);
    }
    if (doubtful && catalog->host)
        add_witnesses(catalog, metric);
    if (of_gpu && of_soc)
        wm_soc_refuse_mixture(&metric->problem);
    return !metric->problem.reason;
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
