/* A libFuzzer target for lists, formulas and pasted command lines. It needs no CUPTI; see
 * docs/metrics.md. Whatever resolves must have a formula that parses and reads its counters. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "advice/verdict.h"
#include "model/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void examine(const struct wm_metric *metric)
{
    require(!metric->formula == (metric->problem.reason != WM_OK) && metric->unit);
    if (!metric->formula)
        return;
    struct wm_problem error = {0};
    struct wm_formula *formula = wm_formula_parse(metric->formula, &error);
    require(formula && wm_formula_inputs(formula)->count == metric->counters.count);
    double result;
    wm_formula_evaluate(formula, (const double[]){1, 0, -2}, &result);
    wm_formula_free(formula);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct wm_counter stored[] = {
        {WM_DURATION_COUNTER, "s", 1e-9, WM_COMBINE_SUM},
        {"dram__bytes_read.sum", "B", 1, WM_COMBINE_SUM},
        {"a", "B/s", 1, WM_COMBINE_MEAN},
    };
    char *text = wm_strndup((const char *)data, size);
    /* @PATH would read this machine's files. */
    for (char *at = strchr(text, '@'); at && (at = strpbrk(at, "./"));)
        *at = '_';
    struct wm_catalog *catalog =
        wm_catalog_of_counters("GH100", WM_MODE_KERNEL, stored, WM_COUNT_OF(stored));
    struct wm_problem error = {0};
    struct wm_tool_line line = {0};
    struct wm_ruling verdict = {0};
    if (wm_tool_line_parse((char *[]){text, NULL}, &line, &error)) {
        wm_judge_line(catalog, &line, &verdict);
    } else {
        wm_judge_lists(catalog, &(struct wm_strings){&text, 1}, &verdict);
        for (size_t i = 0; i < verdict.count; i++)
            examine(&verdict.items[i].metric);
    }
    wm_verdict_clear(&verdict);
    wm_tool_line_clear(&line);
    wm_problem_clear(&error);
    wm_catalog_close(catalog);
    free(text);
    return 0;
}
