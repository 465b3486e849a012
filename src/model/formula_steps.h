/* A parsed formula, as steps for a stack machine. Only the formula*.c files see it. */
#ifndef WM_MODEL_FORMULA_STEPS_H
#define WM_MODEL_FORMULA_STEPS_H

#include "model/formula.h"

/* Each level of nesting can leave one operand of a sum and one of a product waiting. */
#define WM_FORMULA_STACK (2 * WM_MAX_FORMULA_DEPTH + 4)

enum wm_step_kind {
    WM_STEP_NUMBER,
    WM_STEP_INPUT,
    WM_STEP_NEGATE,
    WM_STEP_ADD = '+',
    WM_STEP_SUBTRACT = '-',
    WM_STEP_MULTIPLY = '*',
    WM_STEP_DIVIDE = '/',
};

struct wm_step {
    enum wm_step_kind kind;
    double number;
    /* The number as it was written. */
    char *digits;
    size_t input;
};

struct wm_formula {
    struct wm_step *steps;
    size_t step_count;
    struct wm_strings inputs;
};

#endif
