/* Examples, and properties over formulas drawn from a fixed seed. */
#include <math.h>

#include "metrics/fixture.h"
#include "model/formula.h"

static const char *const names[] = {"a", "b__c.sum", "d2", "e"};
static const double values[] = {3, 0.5, -7, 0};
static unsigned short seed[3] = {1, 2, 3};

static unsigned draw(unsigned below)
{
    return (unsigned)nrand48(seed) % below;
}

/* Writes a random formula, and works out its value apart from the code under test. */
static double generate(FILE *out, int depth, bool *defined)
{
    unsigned kind = depth ? draw(8) : draw(2);
    fputs(draw(4) ? "" : " ", out);
    if (kind == 0) {
        unsigned number = draw(50);
        fprintf(out, draw(2) ? "%u" : "%u.0e0", number);
        return number;
    }
    if (kind == 1) {
        unsigned index = draw(WM_COUNT_OF(names));
        fputs(names[index], out);
        return values[index];
    }
    fputs(kind == 2 ? "-(" : "(", out);
    double left = generate(out, depth - 1, defined), right = 0;
    char symbol = "+-*/"[draw(4)];
    if (kind != 2) {
        fputc(symbol, out);
        right = generate(out, depth - 1, defined);
    }
    fputc(')', out);
    if (kind == 2)
        return -left;
    *defined &= symbol != '/' || right != 0;
    return symbol == '+'   ? left + right
           : symbol == '-' ? left - right
           : symbol == '*' ? left * right
                           : left / (right != 0 ? right : 1);
}

static bool evaluate(const char *text, double *result)
{
    struct wm_problem error = {0};
    struct wm_formula *formula = wm_formula_parse(text, &error);
    assert_non_null(formula);
    const struct wm_strings *inputs = wm_formula_inputs(formula);
    double given[WM_COUNT_OF(names)] = {0};
    for (size_t i = 0; i < inputs->count; i++)
        for (size_t n = 0; n < WM_COUNT_OF(names); n++)
            if (strcmp(inputs->items[i], names[n]) == 0)
                given[i] = values[n];
    bool defined = wm_formula_evaluate(formula, given, result);
    wm_formula_free(formula);
    return defined;
}

static char *rewritten(const char *text, char *const *inputs)
{
    struct wm_problem error = {0};
    struct wm_formula *formula = wm_formula_parse(text, &error);
    assert_non_null(formula);
    char *result =
        wm_formula_substitute(formula, inputs ? inputs : wm_formula_inputs(formula)->items);
    wm_formula_free(formula);
    return result;
}

static void random_formulas_keep_their_value_when_rewritten(void **state)
{
    (void)state;
    for (int round = 0; round < 5000; round++) {
        char *text;
        size_t length;
        FILE *out = wm_open_text(&text, &length);
        bool defined = true;
        double expected = generate(out, 1 + round % 6, &defined), value;
        fclose(out);
        char *once = rewritten(text, NULL), *twice = rewritten(once, NULL);
        assert_string_equal(once, twice);
        const char *forms[] = {text, once};
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(evaluate(forms[i], &value), defined);
            assert_true(!defined || value == expected);
        }
        free(text);
        free(once);
        free(twice);
    }
}

static void random_text_parses_or_is_explained(void **state)
{
    (void)state;
    size_t parsed = 0;
    for (int round = 0; round < 50000; round++) {
        char text[12] = {0};
        for (unsigned i = draw(sizeof(text)); i--;)
            text[i] = "ab1.e_+-*/(() ,\xff"[draw(16)];
        struct wm_problem error = {0};
        struct wm_formula *formula = wm_formula_parse(text, &error);
        parsed += formula != NULL;
        assert_int_equal(error.reason, formula ? WM_OK : WM_BAD_EXPRESSION);
        if (!formula)
            assert_contains(error.message, "at column");
        wm_formula_free(formula);
        wm_problem_clear(&error);
    }
    assert_in_range(parsed, 1000, 49000);
}

static void operators_bind_as_in_arithmetic(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double value;
    } cases[] = {{"1+2*a", 7}, {"10-a-2", 5}, {"12/a/2", 2}, {"-a*-2", 6}, {"1e3/.5", 2000}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        double value;
        assert_true(evaluate(cases[i].text, &value));
        assert_near(value, cases[i].value);
    }
}

static void no_value_is_nan_or_infinite(void **state)
{
    (void)state;
    double value;
    assert_false(evaluate("e/e", &value));
    assert_false(evaluate("1/(1/e)", &value));
    assert_false(evaluate("1e308*1e308", &value));
}

static void substitutes_keep_their_brackets(void **state)
{
    (void)state;
    char *text = rewritten("a/b-a", (char *[]){"x + y", "2 * z"});
    assert_string_equal(text, "(x + y) / (2 * z) - (x + y)");
    free(text);
}

static void assert_refused(char *text, const char *message)
{
    struct wm_problem error = {0};
    assert_null(wm_formula_parse(text, &error));
    assert_contains(error.message, message);
    wm_problem_clear(&error);
    free(text);
}

static char *nested(int levels)
{
    char *text = wm_strdup("a+a*a");
    while (levels--) {
        char *outer = wm_format("a+a*(%s)", text);
        free(text);
        text = outer;
    }
    return text;
}

static void limits_are_exact(void **state)
{
    (void)state;
    double value;
    char *text = nested(WM_MAX_FORMULA_DEPTH);
    assert_true(evaluate(text, &value));
    assert_near(value, (pow(3, WM_MAX_FORMULA_DEPTH + 3) - 3) / 2);
    free(text);
    assert_refused(nested(WM_MAX_FORMULA_DEPTH + 1), "limit of 32 levels");
    text = wm_format("%*s", WM_MAX_FORMULA_BYTES, "a");
    assert_true(evaluate(text, &value));
    free(text);
    assert_refused(wm_format("%*s", WM_MAX_FORMULA_BYTES + 1, "a"), "limit of 8192 bytes");
}

static void errors_point_at_the_place(void **state)
{
    (void)state;
    assert_refused(wm_strdup("a/("), "column 4, after 'a/('");
    assert_refused(wm_strdup("a**b"), "column 3, where it reads '*b'");
    assert_refused(wm_strdup("a)"), "nothing opens");
    assert_refused(wm_strdup("0x10*a"), "decimal number");
    assert_refused(wm_strdup("1e999"), "too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_formulas_keep_their_value_when_rewritten),
        cmocka_unit_test(random_text_parses_or_is_explained),
        cmocka_unit_test(operators_bind_as_in_arithmetic),
        cmocka_unit_test(no_value_is_nan_or_infinite),
        cmocka_unit_test(substitutes_keep_their_brackets),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(errors_point_at_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
