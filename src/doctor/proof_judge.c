#include "doctor/proof.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/strings.h"
#include "base/units.h"
#include "doctor/child.h"
#include "model/chip.h"
#include "model/shell.h"
#include "nvidia/explain.h"

static bool applies(const struct wm_proof *proof, const struct wm_table *table, size_t row)
{
    struct wm_chip chip;
    wm_chip_find(proof->device->chip, &chip);
    return strcmp(wm_table_cell(table, row, "command"), proof->command) == 0 &&
           wm_chip_matches(&chip, wm_table_cell(table, row, "where"));
}

char *wm_proof_metrics(const struct wm_proof *proof)
{
    const struct wm_table *table = wm_data(WM_DATA_PROOFS);
    struct wm_strings metrics = {0};
    for (size_t row = 0; row < table->rows; row++)
        if (applies(proof, table, row))
            wm_strings_intern(&metrics, wm_table_cell(table, row, "metric"));
    char *list = wm_strings_join(&metrics, ",");
    wm_strings_clear(&metrics);
    return list;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const json_t *find_in(const json_t *array, const char *key, const char *wanted)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = text_of(json_array_get(array, i), key);
        if (text && strcmp(text, wanted) == 0)
            return json_array_get(array, i);
    }
    return NULL;
}

static struct wm_problem *add_problem(struct wm_proof *proof)
{
    return WM_APPEND(proof->problems, proof->problem_count);
}

/* A fix such as sudo ends in the run's own command line, which is no use without doctor. */
static void repeat_doctor_instead(struct wm_alternative *fix)
{
    char *own = wm_own_command(), *path = wm_own_path(), *program = wm_shell_quote(path);
    const char *start = fix->command ? strstr(fix->command, program) : NULL;
    if (start) {
        char *command = wm_format("%.*s%s", (int)(start - fix->command), fix->command, own);
        free(fix->command);
        fix->command = command;
    }
    free(program);
    free(path);
    free(own);
}

static void take_problem(struct wm_proof *proof, const json_t *object)
{
    struct wm_problem *problem = add_problem(proof);
    wm_fail(problem, wm_reason_from_name(text_of(object, "reason")), "%s",
            text_of(object, "message"));
    wm_alternatives_from_json(problem, json_object_get(object, "alternatives"));
    for (size_t i = 0; i < problem->alternative_count; i++)
        repeat_doctor_instead(&problem->alternatives[i]);
}

/* The first is worded afresh, since the run suspects its own sibling. */
static bool was_kept_from_counters(struct wm_proof *proof, const json_t *report)
{
    const json_t *findings = json_object_get(report, "findings");
    const json_t *forbidden = find_in(findings, "reason", "no_permission");
    if (find_in(findings, "reason", "counters_busy"))
        wm_explain_result("CUPTI_ERROR_HARDWARE_BUSY", add_problem(proof));
    else if (forbidden)
        take_problem(proof, forbidden);
    else if (find_in(json_object_get(report, "timelines"), "source", "gpm"))
        take_problem(proof, json_array_get(findings, 0));
    return proof->problem_count > 0;
}

static bool chip_lacks(const json_t *value)
{
    enum wm_reason reason = wm_reason_from_name(text_of(value, "reason"));
    return reason == WM_NOT_ON_CHIP || reason == WM_WRONG_MODE || reason == WM_NOT_SCHEDULABLE ||
           reason == WM_SOC_COUNTER;
}

static void explain_miss(struct wm_proof *proof, const struct wm_trial *trial)
{
    struct wm_problem *problem = add_problem(proof);
    char *facts = wm_format("%s in the kernel %s, whose true value is %s",
                            wm_format_quantity(trial->value, trial->unit).text, trial->kernel,
                            wm_format_quantity(trial->truth, trial->unit).text);
    if (trial->value == 0) {
        wm_fail(problem, WM_STUCK_AT_ZERO, "%s stays at %s", trial->metric, facts);
    } else if (trial->value > trial->truth) {
        wm_fail(problem, WM_OTHER_CONTEXT, "%s is %s; other work on the GPU is the usual cause",
                trial->metric, facts);
        wm_offer_command(problem, "nvidia-smi", "lists the GPU's processes");
    } else {
        wm_fail(problem, WM_SAMPLES_LOST, "%s is only %s", trial->metric, facts);
    }
    free(facts);
}

static void explain_absence(struct wm_proof *proof, const struct wm_trial *trial,
                            const json_t *value, const json_t *report)
{
    const json_t *cause = value ? value : json_array_get(json_object_get(report, "findings"), 0);
    if (text_of(cause, "reason"))
        take_problem(proof, cause);
    else
        wm_fail(add_problem(proof), WM_NO_SAMPLES, "the kernel %s is not in the recording",
                trial->kernel);
}

static void judge_row(struct wm_proof *proof, const struct wm_table *table, size_t row,
                      const json_t *truths, const json_t *report)
{
    const char *name = wm_table_cell(table, row, "kernel");
    const char *request = wm_table_cell(table, row, "metric");
    const char *key = wm_table_cell(table, row, "truth");
    char *metric = wm_strndup(request, strcspn(request, "="));
    const json_t *kernel = find_in(json_object_get(report, "kernels"), "name", name);
    const json_t *value = json_object_get(json_object_get(kernel, "metrics"), metric);
    if (chip_lacks(value)) {
        free(metric);
        return;
    }
    const json_t *per_launch = json_object_get(json_object_get(truths, name), key);
    const json_t *number = json_object_get(value, json_object_get(value, "raw") ? "raw" : "value");
    struct wm_trial *trial = WM_APPEND(proof->trials, proof->trial_count);
    *trial = (struct wm_trial){
        .kernel = wm_strdup(name),
        .metric = metric,
        .unit = wm_strdup(wm_table_cell(table, row, "unit")),
        .value = json_is_number(number) ? json_number_value(number) : NAN,
        .truth = per_launch ? json_number_value(per_launch) *
                                  json_number_value(json_object_get(truths, "launches"))
                            : strtod(key, NULL)};
    double error = 100 * (trial->value / trial->truth - 1);
    trial->passed = error >= -strtod(wm_table_cell(table, row, "below"), NULL) &&
                    error <= strtod(wm_table_cell(table, row, "above"), NULL);
    if (isnan(trial->value))
        explain_absence(proof, trial, value, report);
    else if (!trial->passed)
        explain_miss(proof, trial);
}

void wm_proof_judge(struct wm_proof *proof, const json_t *truth, const json_t *report)
{
    if (was_kept_from_counters(proof, report))
        return;
    const struct wm_table *table = wm_data(WM_DATA_PROOFS);
    for (size_t row = 0; row < table->rows; row++)
        if (applies(proof, table, row))
            judge_row(proof, table, row, truth, report);
    /* A run that could only trace has proved nothing. */
    const json_t *cause = json_array_get(json_object_get(report, "findings"), 0);
    if (!proof->trial_count && cause)
        take_problem(proof, cause);
}

void wm_proof_clear(struct wm_proof *proof)
{
    for (size_t i = 0; i < proof->trial_count; i++) {
        free(proof->trials[i].kernel);
        free(proof->trials[i].metric);
        free(proof->trials[i].unit);
    }
    for (size_t i = 0; i < proof->problem_count; i++)
        wm_problem_clear(&proof->problems[i]);
    free(proof->trials);
    free(proof->problems);
}
