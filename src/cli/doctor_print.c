#include "cli/doctor_print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "model/shell.h"

#define INDENT "                 "

static const char *status_of(const struct wm_check *check)
{
    return check->problem_count ? "failed" : check->skipped ? "skipped" : "ok";
}

static void print_heading(FILE *out, const struct wm_check *check)
{
    const char *mark = check->problem_count ? "FAIL" : check->skipped ? "-" : "ok";
    if (wm_use_colour(out) && !check->skipped)
        fprintf(out, "\033[%dm%-4s\033[0m", check->problem_count ? 31 : 32, mark);
    else
        fprintf(out, "%-4s", mark);
    fprintf(out, "  %-10s ", check->name);
}

static void print_metric_fix(FILE *out, const struct wm_alternative *fix)
{
    char *metric = wm_shell_quote(fix->metric);
    bool sampled = fix->mode && strcmp(fix->mode, "sample") == 0;
    wm_print_line(out, INDENT "  warpmeter %s -m %s -- PROGRAM", sampled ? "record" : "stat",
                  metric);
    free(metric);
}

/* A command has a line to itself, so that it can be pasted. */
static void print_fixes(FILE *out, const struct wm_problem *problem)
{
    for (size_t i = 0; i < problem->alternative_count; i++) {
        const struct wm_alternative *fix = &problem->alternatives[i];
        if (*fix->note)
            wm_print_line(out, INDENT "  # %s", fix->note);
        if (fix->command)
            wm_print_line(out, INDENT "  %s", fix->command);
        else
            print_metric_fix(out, fix);
    }
}

static void print_check(FILE *out, const struct wm_check *check)
{
    print_heading(out, check);
    for (size_t i = 0; i < check->lines.count; i++)
        wm_print_line(out, "%s%s", i ? INDENT : "", check->lines.items[i]);
    for (size_t i = 0; i < check->problem_count; i++) {
        const struct wm_problem *problem = &check->problems[i];
        wm_print_line(out, "%s%s [%s]", i || check->lines.count ? INDENT : "", problem->message,
                      wm_reason_name(problem->reason));
        print_fixes(out, problem);
    }
}

static void print_trials(FILE *out, const struct wm_checkup *checkup)
{
    const char *layout = "%3s  %-7s  %-12s  %-16s  %11s  %11s  %7s%s\n";
    bool first = true;
    for (const struct wm_proof *proof = checkup->proofs;
         proof < checkup->proofs + checkup->proof_count; proof++) {
        for (const struct wm_trial *trial = proof->trials;
             trial < proof->trials + proof->trial_count; trial++, first = false) {
            if (first) {
                fputc('\n', out);
                fprintf(out, layout, "GPU", "COMMAND", "KERNEL", "METRIC", "RESULT", "TRUTH",
                        "ERROR", "");
            }
            bool missing = isnan(trial->value);
            char gpu[16], error[32];
            snprintf(gpu, sizeof(gpu), "%d", proof->device->ordinal);
            snprintf(error, sizeof(error), "%+.1f%%", 100 * (trial->value / trial->truth - 1));
            fprintf(out, layout, gpu, proof->command, trial->kernel, trial->metric,
                    missing ? "missing" : wm_format_quantity(trial->value, trial->unit).text,
                    wm_format_quantity(trial->truth, trial->unit).text, missing ? "" : error,
                    trial->passed ? "" : "  FAIL");
        }
    }
}

void wm_print_checkup(FILE *out, const struct wm_checkup *checkup)
{
    for (size_t i = 0; i < checkup->check_count; i++)
        print_check(out, checkup->checks[i]);
    print_trials(out, checkup);
    const struct wm_problem *works = &checkup->still_working;
    if (works->alternative_count)
        fputs("\nWhat still works:\n", out);
    for (size_t i = 0; i < works->alternative_count; i++)
        wm_print_line(out, "  %-44s %s", works->alternatives[i].command,
                      works->alternatives[i].note);
}

static json_t *check_to_json(const struct wm_check *check, json_t *findings)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < check->lines.count; i++)
        json_array_append_new(lines, wm_json_text(check->lines.items[i]));
    for (size_t i = 0; i < check->problem_count; i++) {
        json_t *finding = json_pack("{ss}", "check", check->name);
        wm_problem_to_json(&check->problems[i], finding);
        json_array_append_new(findings, finding);
    }
    return json_pack("{ss ss so}", "name", check->name, "status", status_of(check), "found", lines);
}

static json_t *trials_to_json(const struct wm_checkup *checkup)
{
    json_t *trials = json_array();
    for (const struct wm_proof *proof = checkup->proofs;
         proof < checkup->proofs + checkup->proof_count; proof++)
        for (const struct wm_trial *trial = proof->trials;
             trial < proof->trials + proof->trial_count; trial++)
            json_array_append_new(
                trials, json_pack("{si ss ss ss ss so sf sb}", "gpu", proof->device->ordinal,
                                  "command", proof->command, "kernel", trial->kernel, "metric",
                                  trial->metric, "unit", trial->unit, "value",
                                  isnan(trial->value) ? json_null() : json_real(trial->value),
                                  "truth", trial->truth, "passed", trial->passed));
    return trials;
}

json_t *wm_checkup_to_json(const struct wm_checkup *checkup)
{
    json_t *findings = json_array(), *checks = json_array();
    for (size_t i = 0; i < checkup->check_count; i++)
        json_array_append_new(checks, check_to_json(checkup->checks[i], findings));
    json_t *object = json_pack("{ss sb so so}", "version", WM_VERSION, "ok",
                               wm_checkup_passed(checkup), "findings", findings, "checks", checks);
    json_object_update(object, checkup->facts);
    json_object_set_new(object, "proof", trials_to_json(checkup));
    json_object_set_new(object, "still_works", wm_alternatives_to_json(&checkup->still_working));
    return object;
}
