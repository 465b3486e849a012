/* Folds a formula into text: the formula with other inputs, or its unit. */
#include "model/formula_steps.h"

#include <stdlib.h>
#include <string.h>

#include "model/unit.h"

#define LEAST_CONVERSION 8.0

/* Each function returns new text. `state` is the caller's. */
struct folding {
    char *(*number)(const struct wm_step *step);
    char *(*negate)(const char *operand);
    char *(*combine)(enum wm_step_kind kind, const char *left, const char *right, void *state);
    void *state;
};

static char *fold(const struct wm_formula *formula, char *const *inputs, const struct folding *how)
{
    struct wm_strings stack = {0};
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct wm_step *step = &formula->steps[i];
        size_t used = 0;
        char *text;
        if (step->kind == WM_STEP_NUMBER) {
            text = how->number(step);
        } else if (step->kind == WM_STEP_INPUT) {
            text = wm_strdup(inputs[step->input]);
        } else if (step->kind == WM_STEP_NEGATE && stack.count) {
            used = 1;
            text = how->negate(stack.items[stack.count - 1]);
        } else if (stack.count >= 2) {
            used = 2;
            text = how->combine(step->kind, stack.items[stack.count - 2],
                                stack.items[stack.count - 1], how->state);
        } else {
            abort();
        }
        while (used--)
            free(stack.items[--stack.count]);
        wm_strings_take(&stack, text);
    }
    char *result = wm_strings_join(&stack, "");
    wm_strings_clear(&stack);
    return result;
}

enum binding {
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
    BINDS_AS_OPERAND,
};

/* In folded text a binary operator, and nothing else, follows a space. */
static enum binding binding_of(const char *text)
{
    enum binding loosest = BINDS_AS_OPERAND;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth || *at != ' ' || !at[1] || at[2] != ' ')
            continue;
        if (at[1] == '+' || at[1] == '-')
            return BINDS_AS_SUM;
        if (at[1] == '*' || at[1] == '/')
            loosest = BINDS_AS_PRODUCT;
    }
    return loosest;
}

static char *number_text(const struct wm_step *step)
{
    return wm_strdup(step->digits);
}

static char *negate_text(const char *operand)
{
    return wm_format(binding_of(operand) == BINDS_AS_OPERAND ? "-%s" : "-(%s)", operand);
}

static char *combine_text(enum wm_step_kind kind, const char *left, const char *right, void *state)
{
    (void)state;
    bool sum = kind == WM_STEP_ADD || kind == WM_STEP_SUBTRACT;
    bool wrap_left = !sum && binding_of(left) == BINDS_AS_SUM;
    bool wrap_right = binding_of(right) <= (sum ? BINDS_AS_SUM : BINDS_AS_PRODUCT);
    /* One byte past the limit is enough for the parser to refuse it, and bounds the work. */
    return wm_format("%s%.*s%s %c %s%.*s%s", wrap_left ? "(" : "", WM_MAX_FORMULA_BYTES + 1, left,
                     wrap_left ? ")" : "", (char)kind, wrap_right ? "(" : "",
                     WM_MAX_FORMULA_BYTES + 1, right, wrap_right ? ")" : "");
}

char *wm_formula_substitute(const struct wm_formula *formula, char *const *inputs)
{
    return fold(formula, inputs, &(struct folding){number_text, negate_text, combine_text, NULL});
}

/* A small factor counts things, as in 2 * FMAs. A larger one converts, as in / 1e9, and is kept
 * as a unit of its own, so that it can cancel. */
static char *number_unit(const struct wm_step *step)
{
    bool converts = step->number >= LEAST_CONVERSION ||
                    (step->number > 0 && step->number <= 1 / LEAST_CONVERSION);
    return converts ? wm_format(WM_CONVERSION "%g", step->number) : wm_strdup("");
}

static bool is_plain_number(const char *unit)
{
    return !*unit || (wm_starts_with(unit, WM_CONVERSION) && !strpbrk(unit, "*/"));
}

static char *combine_units(enum wm_step_kind kind, const char *left, const char *right, void *state)
{
    if (kind == WM_STEP_MULTIPLY || kind == WM_STEP_DIVIDE)
        return wm_unit_product(left, right, kind == WM_STEP_MULTIPLY ? 1 : -1);
    if (!is_plain_number(left) && !is_plain_number(right) && strcmp(left, right) != 0)
        *(bool *)state = true;
    return wm_strdup(is_plain_number(left) ? right : left);
}

char *wm_formula_unit(const struct wm_formula *formula, char *const *inputs, bool *unlike)
{
    *unlike = false;
    char *unit =
        fold(formula, inputs, &(struct folding){number_unit, wm_strdup, combine_units, unlike});
    if (*unlike)
        *unit = '\0';
    return unit;
}
