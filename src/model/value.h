/* A number with its state. */
#ifndef WM_MODEL_VALUE_H
#define WM_MODEL_VALUE_H

#include "base/problem.h"

enum wm_state {
    WM_MEASURED,
    WM_ESTIMATED,
    WM_SUSPECT,
    WM_MISSING,
};

struct wm_value {
    enum wm_state state;
    /* For a suspect value, the number that came back. */
    double number;
    double coverage;
    /* The 95% interval of a value that was solved from samples. */
    bool has_interval;
    double low;
    double high;
    /* For a suspect or missing value, and one estimated over lost samples. It lasts as long as the
     * report. */
    const struct wm_problem *problem;
    /* For any other estimated value, why it is. A constant. */
    const char *remark;
};

static inline bool wm_has_number(enum wm_state state)
{
    return state == WM_MEASURED || state == WM_ESTIMATED;
}

const char *wm_state_name(enum wm_state state);
/* A whole number that a double holds exactly, and that is written without an exponent. */
bool wm_is_whole(double number);

#endif
