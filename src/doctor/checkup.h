/* What `doctor` found, step by step. */
#ifndef WM_DOCTOR_CHECKUP_H
#define WM_DOCTOR_CHECKUP_H

#include "base/strings.h"
#include "doctor/proof.h"

struct wm_check {
    /* A constant, such as "driver". */
    const char *name;
    /* It could not be made, because of an earlier one. */
    bool skipped;
    /* What was found, a line each. */
    struct wm_strings lines;
    /* It passed if there is none. */
    struct wm_problem *problems;
    size_t problem_count;
};

struct wm_checkup {
    struct wm_check **checks;
    size_t check_count;
    struct wm_device *devices;
    size_t device_count;
    struct wm_proof *proofs;
    size_t proof_count;
    /* The same findings for programs, as members of the JSON. */
    json_t *facts;
    /* Where something failed, the commands that work all the same. */
    struct wm_problem still_working;
};

/* Checks this machine, and changes nothing on it. */
void wm_check_machine(struct wm_checkup *checkup);
/* Answers for another machine, from the tables. cuda may be 0. Fails for a chip that is unknown. */
bool wm_check_pairing(const char *chip, int cuda, struct wm_checkup *checkup,
                      struct wm_problem *error);
bool wm_checkup_passed(const struct wm_checkup *checkup);
void wm_checkup_clear(struct wm_checkup *checkup);

struct wm_check *wm_checkup_add(struct wm_checkup *checkup, const char *name);
/* Adds a check, which is skipped with those words unless `possible`. */
struct wm_check *wm_checkup_begin(struct wm_checkup *checkup, const char *name, bool possible,
                                  const char *otherwise);
void wm_check_say(struct wm_check *check, const char *format, ...) WM_PRINTF(2, 3);
/* Takes over the problem, if there is one that the check lacks. Gives whether all was well. */
bool wm_check_take(struct wm_check *check, struct wm_problem *problem);

#endif
