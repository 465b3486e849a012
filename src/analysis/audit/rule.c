#include "analysis/audit/rule.h"

#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "catalog/offer.h"
#include "catalog/soc.h"

void wm_rules_load(struct wm_rules *rules, const char *chip)
{
    *rules = (struct wm_rules){.chip = chip};
    rules->zeros = wm_data(WM_DATA_ZEROS);
    rules->roles = wm_data(WM_DATA_EVIDENCE);
    struct wm_chip found;
    wm_chip_find(chip ? chip : "", &found);

    const struct wm_table *table = rules->zeros;
    for (size_t row = 0; row < table->rows; row++) {
        if (!wm_chip_matches(&found, wm_table_cell(table, row, "where")))
            continue;
        const char *kernels = wm_table_cell(table, row, "kernels");
        *WM_APPEND(rules->items, rules->count) = (struct wm_rule){
            .source = wm_table_cell(table, row, "source"),
            .counters = wm_table_cell(table, row, "counters"),
            .with = wm_table_cell(table, row, "with"),
            .when = wm_table_cell(table, row, "when"),
            .least = strtod(wm_table_cell(table, row, "least"), NULL),
            .kernels = !*kernels                     ? WM_KERNELS_NONE
                       : strcmp(kernels, "any") == 0 ? WM_KERNELS_ANY
                                                     : WM_KERNELS_LONG,
            .cause = wm_table_cell(table, row, "cause"),
            .metrics = wm_table_cell(table, row, "metrics"),
            .commands = wm_table_cell(table, row, "commands"),
        };
    }
}

void wm_rules_clear(struct wm_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        wm_problem_clear(&rules->items[i].offers);
    free(rules->items);
}

/* Without the chip or CUPTI nothing can be proved, so no metric is offered. */
static void offer_metrics(const char *chip, const char *metrics, struct wm_problem *problem)
{
    if (!chip || !*metrics)
        return;
    struct wm_problem error = {0};
    struct wm_catalog *catalog = wm_catalog_browse(chip, WM_MODE_KERNEL, &error);
    wm_problem_clear(&error);
    struct wm_strings offers = {0};
    wm_strings_split(&offers, metrics, " ");
    for (size_t i = 0; catalog && i < offers.count; i++) {
        char *request = offers.items[i];
        if (strcmp(strsep(&request, ":"), wm_mode_name(WM_MODE_KERNEL)) == 0)
            wm_offer_proved(catalog, request, "for each kernel, with warpmeter stat --exact",
                            problem);
        else
            wm_offer_proved(wm_catalog_other_mode(catalog), request,
                            "over time, with warpmeter record", problem);
    }
    wm_strings_clear(&offers);
    wm_catalog_close(catalog);
}

static void offer_commands(const char *chip, const char *commands, struct wm_problem *problem)
{
    struct wm_strings offers = {0};
    wm_strings_split(&offers, commands, "|");
    for (size_t i = 0; i < offers.count; i++) {
        char *note = offers.items[i];
        const char *command = strsep(&note, "#");
        if (strcmp(command, "@soc") != 0)
            wm_offer_command(problem, command, note);
        else if (chip)
            wm_soc_offer_other_sources(chip, problem);
    }
    wm_strings_clear(&offers);
}

void wm_rule_doubt(const struct wm_rules *rules, struct wm_rule *rule, const char *observation,
                   struct wm_problem *doubt)
{
    if (!rule->offers.reason) {
        rule->offers.reason = WM_STUCK_AT_ZERO;
        offer_metrics(rules->chip, rule->metrics, &rule->offers);
        offer_commands(rules->chip, rule->commands, &rule->offers);
    }
    wm_problem_copy(doubt, &rule->offers);
    doubt->message = wm_format("%s: %s", observation, rule->cause);
}

struct wm_counter_choice wm_select_counters(const struct wm_request *request, const char *patterns)
{
    struct wm_counter_choice selection = {0};
    for (size_t i = 0; i < request->counter_count; i++)
        if (wm_cell_matches(patterns, request->counters[i].name))
            *WM_APPEND(selection.indices, selection.count) = i;
    return selection;
}

const char *wm_counter_label(const struct wm_request *request, size_t counter)
{
    const char *name = request->counters[counter].name;
    for (size_t i = 0; i < request->metric_count; i++)
        if (request->metrics[i].formula && strcmp(request->metrics[i].formula, name) == 0)
            return request->metrics[i].request;
    return name;
}
