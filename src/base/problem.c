#include "base/problem.h"

#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "base/text.h"

/* Any message may repeat a command line. */
static WM_PRINTF(1, 0) char *format_masked(const char *format, va_list arguments)
{
    char *text = wm_vformat(format, arguments), *masked = wm_mask_secrets(text);
    free(text);
    return masked;
}

bool wm_fail(struct wm_problem *problem, enum wm_reason reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_masked(format, arguments);
    va_end(arguments);
    wm_problem_clear(problem);
    problem->reason = reason;
    problem->message = message;
    return false;
}

void wm_add_cause(struct wm_problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = format_masked(format, arguments), *before = problem->message;
    va_end(arguments);
    problem->message = wm_format("%s; %s", before, cause);
    free(before);
    free(cause);
}

static void offer(struct wm_problem *problem, const char *metric, const char *mode,
                  const char *command, const char *note)
{
    *WM_APPEND(problem->alternatives, problem->alternative_count) = (struct wm_alternative){
        wm_strdup(metric), wm_strdup(mode), wm_mask_secrets(command), wm_strdup(note ? note : "")};
}

void wm_offer_metric(struct wm_problem *problem, const char *metric, const char *mode,
                     const char *note)
{
    offer(problem, metric, mode, NULL, note);
}

void wm_offer_command(struct wm_problem *problem, const char *command, const char *note)
{
    offer(problem, NULL, NULL, command, note);
}

void wm_problem_copy(struct wm_problem *to, const struct wm_problem *from)
{
    wm_problem_clear(to);
    to->reason = from->reason;
    to->message = wm_strdup(from->message);
    for (size_t i = 0; i < from->alternative_count; i++) {
        const struct wm_alternative *each = &from->alternatives[i];
        offer(to, each->metric, each->mode, each->command, each->note);
    }
}

bool wm_problem_repeats(const struct wm_problem *one, const struct wm_problem *other)
{
    return one->reason && one->reason == other->reason && strcmp(one->message, other->message) == 0;
}

void wm_problem_clear(struct wm_problem *problem)
{
    for (size_t i = 0; i < problem->alternative_count; i++) {
        struct wm_alternative *each = &problem->alternatives[i];
        free(each->metric);
        free(each->mode);
        free(each->command);
        free(each->note);
    }
    free(problem->alternatives);
    free(problem->message);
    memset(problem, 0, sizeof(*problem));
}

json_t *wm_alternatives_to_json(const struct wm_problem *problem)
{
    json_t *array = json_array();
    for (size_t i = 0; i < problem->alternative_count; i++) {
        const struct wm_alternative *each = &problem->alternatives[i];
        json_t *object = json_object();
        if (each->metric) {
            json_object_set_new(object, "metric", wm_json_text(each->metric));
            json_object_set_new(object, "mode", wm_json_text(each->mode));
        } else {
            json_object_set_new(object, "command", wm_json_text(each->command));
        }
        json_object_set_new(object, "note", wm_json_text(each->note));
        json_array_append_new(array, object);
    }
    return array;
}

void wm_alternatives_from_json(struct wm_problem *problem, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        const char *metric = json_string_value(json_object_get(object, "metric"));
        const char *command = json_string_value(json_object_get(object, "command"));
        if (metric || command)
            offer(problem, metric, json_string_value(json_object_get(object, "mode")), command,
                  json_string_value(json_object_get(object, "note")));
    }
}

void wm_problem_to_json(const struct wm_problem *problem, json_t *object)
{
    json_object_set_new(object, "reason", wm_json_text(wm_reason_name(problem->reason)));
    json_object_set_new(object, "message", wm_json_text(problem->message));
    json_object_set_new(object, "alternatives", wm_alternatives_to_json(problem));
}

void wm_problem_print(FILE *out, const char *subject, const struct wm_problem *problem)
{
    wm_print_line(out, "%s: %s [%s]", subject, problem->message, wm_reason_name(problem->reason));
    for (size_t i = 0; i < problem->alternative_count; i++) {
        const struct wm_alternative *each = &problem->alternatives[i];
        const char *what = each->metric ? each->metric : each->command;
        if (*each->note)
            wm_print_line(out, "    try %s  (%s)", what, each->note);
        else
            wm_print_line(out, "    try %s", what);
    }
}
