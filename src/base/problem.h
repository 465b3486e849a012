/* Why something did not work, and what to do instead. It serves errors, findings and missing
 * values alike. A zeroed struct means that all is well. Secrets in its messages and commands are
 * masked. */
#ifndef WM_BASE_PROBLEM_H
#define WM_BASE_PROBLEM_H

#include <jansson.h>
#include <stdbool.h>

#include "base/alloc.h"
#include "base/reason.h"

/* Either metric and mode are set, or command is. */
struct wm_alternative {
    char *metric;
    char *mode;
    char *command;
    char *note;
};

struct wm_problem {
    enum wm_reason reason;
    char *message;
    struct wm_alternative *alternatives;
    size_t alternative_count;
};

/* Replaces the problem. Returns false, so that a function can `return wm_fail(...)`. */
bool wm_fail(struct wm_problem *problem, enum wm_reason reason, const char *format, ...)
    WM_PRINTF(3, 4);
void wm_add_cause(struct wm_problem *problem, const char *format, ...) WM_PRINTF(2, 3);
void wm_offer_metric(struct wm_problem *problem, const char *metric, const char *mode,
                     const char *note);
void wm_offer_command(struct wm_problem *problem, const char *command, const char *note);
void wm_problem_copy(struct wm_problem *to, const struct wm_problem *from);
/* Whether telling of both would say one thing twice. */
bool wm_problem_repeats(const struct wm_problem *one, const struct wm_problem *other);
void wm_problem_clear(struct wm_problem *problem);

/* Sets "reason", "message" and "alternatives" on a JSON object. */
void wm_problem_to_json(const struct wm_problem *problem, json_t *object);
json_t *wm_alternatives_to_json(const struct wm_problem *problem);
void wm_alternatives_from_json(struct wm_problem *problem, const json_t *array);

/* Prints "SUBJECT: message [reason]", then an indented line for each alternative. */
void wm_problem_print(FILE *out, const char *subject, const struct wm_problem *problem);

#endif
