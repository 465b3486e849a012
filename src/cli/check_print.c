#include "cli/check_print.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "catalog/plain.h"
#include "cli/browse.h"

enum {
    SHOWN_REQUEST_BYTES = 400
};

/* A command line of ncu can ask for both modes; it counts as sampling if that is all it does. */
static enum wm_mode overall_mode(const struct wm_catalog *catalog, const struct wm_ruling *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->items[i].mode == WM_MODE_KERNEL)
            return WM_MODE_KERNEL;
    return verdict->count ? WM_MODE_SAMPLE : catalog->mode;
}

static char *added_passes_note(const struct wm_judged *judged)
{
    if (judged->added_passes == 1)
        return wm_strdup("forces an extra pass");
    return wm_format("forces %zu extra passes", judged->added_passes);
}

static json_t *judged_json(const struct wm_judged *judged)
{
    const struct wm_metric *metric = &judged->metric;
    json_t *object = json_pack("{s:o, s:b}", "request", wm_json_text(metric->request), "available",
                               !metric->problem.reason);
    wm_problem_to_json(&metric->problem, object);
    json_t *notes = wm_json_strings(&metric->notes);
    if (judged->added_passes) {
        char *note = added_passes_note(judged);
        json_array_append_new(notes, json_string(note));
        free(note);
    }
    json_object_update_new(object, json_pack("{s:o, s:o, s:o, s:s, s:s, s:b, s:I}", "formula",
                                             wm_json_text(metric->formula), "counters",
                                             wm_json_strings(&metric->counters), "notes", notes,
                                             "unit", metric->unit, "mode",
                                             wm_mode_name(judged->mode), "proxy", metric->proxy,
                                             "extra_passes", (json_int_t)judged->added_passes));
    return object;
}

json_t *wm_verdict_json(const struct wm_catalog *catalog, const char *tool,
                        const struct wm_ruling *verdict)
{
    json_t *metrics = json_array();
    for (size_t i = 0; i < verdict->count; i++)
        json_array_append_new(metrics, judged_json(&verdict->items[i]));
    json_t *answer = json_pack("{s:s, s:s, s:I, s:o}", "chip", catalog->chip.name, "mode",
                               wm_mode_name(overall_mode(catalog, verdict)), "passes",
                               (json_int_t)verdict->passes, "metrics", metrics);
    if (tool)
        json_object_update_new(
            answer, json_pack("{s:s, s:o, s:o, s:o}", "tool", tool, "corrected_command",
                              wm_json_text(verdict->corrected_command), "warpmeter_command",
                              wm_json_text(verdict->warpmeter_command), "notes",
                              wm_json_strings(&verdict->notes)));
    return answer;
}

static void print_request(const struct wm_metric *metric)
{
    bool available = !metric->problem.reason;
    const char *mark = available ? "ok" : "no";
    if (wm_use_colour(stdout))
        printf("\033[%dm%s\033[0m  ", available ? 32 : 31, mark);
    else
        printf("%s  ", mark);
    char *request = wm_plain_text(metric->request);
    for (char *at = request; (at = strchr(at, '\n'));)
        *at = ' ';
    bool has_unit = available && *metric->unit;
    wm_print_line(stdout, "%.*s%s%s%s%s", SHOWN_REQUEST_BYTES, request,
                  strlen(request) > SHOWN_REQUEST_BYTES ? "..." : "", has_unit ? "  [" : "",
                  has_unit ? metric->unit : "", has_unit ? "]" : "");
    if (available && metric->formula && strcmp(metric->formula, request) != 0)
        wm_print_line(stdout, "    = %s", metric->formula);
    free(request);
}

static void print_problem(const struct wm_judged *judged)
{
    const struct wm_problem *problem = &judged->metric.problem;
    wm_print_line(stdout, "    %s [%s]", problem->message, wm_reason_name(problem->reason));
    for (size_t i = 0; i < problem->alternative_count; i++) {
        const struct wm_alternative *each = &problem->alternatives[i];
        if (each->metric && strcmp(each->mode, wm_mode_name(judged->mode)) != 0)
            wm_print_line(stdout, "    try %s with --mode %s  (%s)", each->metric, each->mode,
                          each->note);
        else
            wm_print_line(stdout, "    try %s  (%s)", each->metric ? each->metric : each->command,
                          each->note);
    }
}

static void print_summary(const struct wm_catalog *catalog, const char *tool,
                          const struct wm_ruling *verdict)
{
    size_t available = 0;
    for (size_t i = 0; i < verdict->count; i++)
        available += !verdict->items[i].metric.problem.reason;
    printf("%s, %s mode: %zu of %zu available%s%s", catalog->chip.name,
           wm_mode_name(overall_mode(catalog, verdict)), available, verdict->count,
           tool ? " to " : "", tool ? tool : "");
    if (verdict->passes)
        printf(", in %zu pass%s", verdict->passes, verdict->passes == 1 ? "" : "es");
    putchar('\n');
}

void wm_print_verdict(const struct wm_catalog *catalog, const char *tool,
                      const struct wm_ruling *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        const struct wm_judged *judged = &verdict->items[i];
        print_request(&judged->metric);
        if (judged->metric.problem.reason)
            print_problem(judged);
        for (size_t note = 0; note < judged->metric.notes.count; note++)
            wm_print_line(stdout, "    note: %s", judged->metric.notes.items[note]);
        if (judged->added_passes) {
            char *note = added_passes_note(judged);
            printf("    %s\n", note);
            free(note);
        }
    }
    if (verdict->count) {
        putchar('\n');
        print_summary(catalog, tool, verdict);
    }
    for (size_t i = 0; i < verdict->notes.count; i++)
        wm_print_line(stdout, "note: %s", verdict->notes.items[i]);
    if (verdict->corrected_command) {
        puts("\nCorrected command:");
        wm_print_line(stdout, "  %s", verdict->corrected_command);
    }
    if (verdict->warpmeter_command) {
        puts("\nWith warpmeter:");
        wm_print_line(stdout, "  %s", verdict->warpmeter_command);
    }
}
