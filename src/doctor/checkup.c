#include "doctor/checkup.h"

#include <stdlib.h>
#include <string.h>

#include "nvidia/explain.h"

struct wm_check *wm_checkup_add(struct wm_checkup *checkup, const char *name)
{
    struct wm_check *check = wm_alloc(1, sizeof(*check));
    check->name = name;
    return *WM_APPEND(checkup->checks, checkup->check_count) = check;
}

void wm_check_say(struct wm_check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = wm_vformat(format, arguments);
    va_end(arguments);
    wm_strings_intern(&check->lines, line);
    free(line);
}

struct wm_check *wm_checkup_begin(struct wm_checkup *checkup, const char *name, bool possible,
                                  const char *otherwise)
{
    struct wm_check *check = wm_checkup_add(checkup, name);
    check->skipped = !possible;
    if (!possible)
        wm_check_say(check, "not checked: %s", otherwise);
    return check;
}

bool wm_check_take(struct wm_check *check, struct wm_problem *problem)
{
    if (!problem->reason)
        return true;
    if (!problem->alternative_count)
        wm_offer_fixes("report", problem);
    size_t i = 0;
    while (i < check->problem_count && !wm_problem_repeats(&check->problems[i], problem))
        i++;
    if (i == check->problem_count)
        wm_problem_copy(WM_APPEND(check->problems, check->problem_count), problem);
    wm_problem_clear(problem);
    return false;
}

bool wm_checkup_passed(const struct wm_checkup *checkup)
{
    for (size_t i = 0; i < checkup->check_count; i++)
        if (checkup->checks[i]->problem_count)
            return false;
    return true;
}

void wm_checkup_clear(struct wm_checkup *checkup)
{
    for (size_t i = 0; i < checkup->check_count; i++) {
        struct wm_check *check = checkup->checks[i];
        for (size_t each = 0; each < check->problem_count; each++)
            wm_problem_clear(&check->problems[each]);
        wm_strings_clear(&check->lines);
        free(check->problems);
        free(check);
    }
    for (size_t i = 0; i < checkup->proof_count; i++)
        wm_proof_clear(&checkup->proofs[i]);
    wm_problem_clear(&checkup->still_working);
    json_decref(checkup->facts);
    free(checkup->checks);
    free(checkup->devices);
    free(checkup->proofs);
    *checkup = (struct wm_checkup){0};
}
