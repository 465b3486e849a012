#include "model/formula_steps.h"

#include <math.h>

static double apply(enum wm_step_kind kind, double left, double right)
{
    switch (kind) {
    case WM_STEP_ADD:
        return left + right;
    case WM_STEP_SUBTRACT:
        return left - right;
    case WM_STEP_MULTIPLY:
        return left * right;
    default:
        return left / right;
    }
}

/* With no inputs each is NaN, which no test for zero matches. */
static bool run(const struct wm_formula *formula, const double *inputs, double *result)
{
    double below[WM_FORMULA_STACK] = {0};
    size_t depth = 0;
    double top = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct wm_step *step = &formula->steps[i];
        if (step->kind == WM_STEP_NUMBER) {
            below[depth++] = top;
            top = step->number;
        } else if (step->kind == WM_STEP_INPUT) {
            below[depth++] = top;
            top = inputs ? inputs[step->input] : NAN;
        } else if (step->kind == WM_STEP_NEGATE) {
            top = 0 - top;
        } else if (step->kind == WM_STEP_DIVIDE && top == 0) {
            return false;
        } else if (depth) {
            top = apply(step->kind, below[--depth], top);
        }
    }
    *result = top;
    return true;
}

bool wm_formula_evaluate(const struct wm_formula *formula, const double *inputs, double *result)
{
    return run(formula, inputs, result) && isfinite(*result);
}

bool wm_formula_always_divides_by_zero(const struct wm_formula *formula)
{
    double result;
    return !run(formula, NULL, &result);
}
