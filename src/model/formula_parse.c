#include "model/formula_steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/name.h"

enum {
    CONTEXT_BYTES = 40
};

struct parser {
    const char *text;
    const char *at;
    int depth;
    struct wm_formula *formula;
    struct wm_problem *error;
};

static bool fail_here(struct parser *parser, const char *what)
{
    size_t offset = (size_t)(parser->at - parser->text);
    if (!*parser->at)
        return wm_fail(parser->error, WM_BAD_EXPRESSION, "%s at column %zu, after '%s%s'", what,
                       offset + 1, offset > CONTEXT_BYTES ? "..." : "",
                       offset > CONTEXT_BYTES ? parser->at - CONTEXT_BYTES : parser->text);
    return wm_fail(parser->error, WM_BAD_EXPRESSION, "%s at column %zu, where it reads '%.*s'",
                   what, offset + 1, CONTEXT_BYTES, parser->at);
}

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t");
    return *parser->at;
}

static struct wm_step *emit(struct parser *parser, enum wm_step_kind kind)
{
    struct wm_step *step = WM_APPEND(parser->formula->steps, parser->formula->step_count);
    step->kind = kind;
    return step;
}

static bool parse_number(struct parser *parser)
{
    char *end;
    double number = strtod(parser->at, &end);
    size_t length = (size_t)(end - parser->at);
    if (!length || length > strspn(parser->at, "0123456789.eE+-") || wm_is_name_character(*end))
        return fail_here(parser, "expected a decimal number");
    if (!isfinite(number))
        return fail_here(parser, "the number is too large");
    struct wm_step *step = emit(parser, WM_STEP_NUMBER);
    step->number = number;
    step->digits = wm_strndup(parser->at, length);
    parser->at = end;
    return true;
}

static void parse_name(struct parser *parser)
{
    const char *start = parser->at;
    while (wm_is_name_character(*parser->at))
        parser->at++;
    char *name = wm_strndup(start, (size_t)(parser->at - start));
    emit(parser, WM_STEP_INPUT)->input = wm_strings_intern(&parser->formula->inputs, name);
    free(name);
}

static bool parse_sum(struct parser *parser);
static bool parse_operand(struct parser *parser);

static bool parse_nested(struct parser *parser)
{
    if (++parser->depth > WM_MAX_FORMULA_DEPTH)
        return wm_fail(parser->error, WM_BAD_EXPRESSION,
                       "the expression is nested deeper than the limit of %d levels",
                       WM_MAX_FORMULA_DEPTH);
    if (*parser->at++ == '-') {
        if (!parse_operand(parser))
            return false;
        emit(parser, WM_STEP_NEGATE);
    } else {
        if (!parse_sum(parser))
            return false;
        if (peek(parser) != ')')
            return fail_here(parser, "expected ')'");
        parser->at++;
    }
    parser->depth--;
    return true;
}

static bool parse_operand(struct parser *parser)
{
    char first = peek(parser);
    if (first == '(' || first == '-')
        return parse_nested(parser);
    if ((first >= '0' && first <= '9') || first == '.')
        return parse_number(parser);
    if (!wm_is_name_character(first) || first == ':')
        return fail_here(parser, "expected a metric, a number or '('");
    parse_name(parser);
    return true;
}

static bool parse_chain(struct parser *parser, const char *operators,
                        bool (*parse_part)(struct parser *))
{
    if (!parse_part(parser))
        return false;
    while (peek(parser) && strchr(operators, *parser->at)) {
        enum wm_step_kind kind = (enum wm_step_kind)parser->at[0];
        parser->at++;
        if (!parse_part(parser))
            return false;
        emit(parser, kind);
    }
    return true;
}

static bool parse_product(struct parser *parser)
{
    return parse_chain(parser, "*/", parse_operand);
}

static bool parse_sum(struct parser *parser)
{
    return parse_chain(parser, "+-", parse_product);
}

static bool parse_whole(struct parser *parser)
{
    if (strnlen(parser->text, WM_MAX_FORMULA_BYTES + 1) > WM_MAX_FORMULA_BYTES)
        return wm_fail(parser->error, WM_BAD_EXPRESSION,
                       "the expression is longer than the limit of %d bytes", WM_MAX_FORMULA_BYTES);
    if (!parse_sum(parser))
        return false;
    if (peek(parser) == ')')
        return fail_here(parser, "nothing opens the ')'");
    return !*parser->at || fail_here(parser, "expected one of + - * / or a comma");
}

struct wm_formula *wm_formula_parse(const char *text, struct wm_problem *error)
{
    struct parser parser = {text, text, 0, wm_alloc(1, sizeof(struct wm_formula)), error};
    if (parse_whole(&parser))
        return parser.formula;
    wm_formula_free(parser.formula);
    return NULL;
}

const struct wm_strings *wm_formula_inputs(const struct wm_formula *formula)
{
    return &formula->inputs;
}

void wm_formula_free(struct wm_formula *formula)
{
    if (!formula)
        return;
    for (size_t i = 0; i < formula->step_count; i++)
        free(formula->steps[i].digits);
    free(formula->steps);
    wm_strings_clear(&formula->inputs);
    free(formula);
}
