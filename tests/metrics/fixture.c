#include "metrics/fixture.h"

#include <math.h>

#include "model/formula.h"

static struct wm_catalog *last_catalog;
static struct wm_request last_request;

/* The developer's own sets must not change the answers. */
__attribute__((constructor)) static void hide_user_sets(void)
{
    unsetenv("WARPMETER_SETS");
    setenv("XDG_CONFIG_HOME", "config", 1);
}

struct wm_catalog *catalog_for(const char *chip, enum wm_mode mode)
{
    wm_catalog_close(last_catalog);
    struct wm_problem error = {0};
    last_catalog = wm_catalog_browse(chip, mode, &error);
    if (last_catalog)
        return last_catalog;
    print_message("%s\n", error.message);
    enum wm_reason reason = error.reason;
    wm_problem_clear(&error);
    assert_int_equal(reason, WM_TOOLKIT_TOO_OLD);
    skip();
    return NULL;
}

const struct wm_request *resolve_in(struct wm_catalog *catalog, const char *list)
{
    wm_request_clear(&last_request);
    wm_resolve(catalog, list, &last_request);
    return &last_request;
}

const struct wm_request *resolve_list(const char *chip, enum wm_mode mode, const char *list)
{
    return resolve_in(catalog_for(chip, mode), list);
}

const struct wm_metric *resolve_one(const char *chip, enum wm_mode mode, const char *text)
{
    const struct wm_request *request = resolve_list(chip, mode, text);
    assert_int_equal(request->metric_count, 1);
    return request->metrics;
}

double value_of(const struct wm_metric *metric, const double *counters, size_t count)
{
    assert_non_null(metric->formula);
    struct wm_problem error = {0};
    struct wm_formula *formula = wm_formula_parse(metric->formula, &error);
    assert_non_null(formula);
    assert_int_equal(wm_formula_inputs(formula)->count, count);
    double value = 0;
    assert_true(wm_formula_evaluate(formula, counters, &value));
    wm_formula_free(formula);
    return value;
}

bool is_near(double value, double expected)
{
    if (fabs(value - expected) <= 1e-12 * fabs(expected))
        return true;
    print_error("%.17g is not %.17g\n", value, expected);
    return false;
}

const char *first_alternative(const struct wm_metric *metric)
{
    assert_true(metric->problem.alternative_count > 0);
    const struct wm_alternative *first = metric->problem.alternatives;
    return first->metric ? first->metric : first->command;
}

bool has_note(const struct wm_metric *metric, const char *part)
{
    for (size_t i = 0; i < metric->notes.count; i++)
        if (strstr(metric->notes.items[i], part))
            return true;
    return false;
}

size_t assert_alternatives_work(struct wm_catalog *catalogs[2], const struct wm_metric *metric)
{
    size_t count = 0;
    for (size_t i = 0; i < metric->problem.alternative_count; i++) {
        const struct wm_alternative *each = &metric->problem.alternatives[i];
        if (!each->metric)
            continue;
        struct wm_request request = {0};
        wm_resolve(catalogs[strcmp(each->mode, "sample") == 0], each->metric, &request);
        for (size_t m = 0; m < request.metric_count; m++)
            if (request.metrics[m].problem.reason)
                fail_msg("%s is offered for %s, but %s", each->metric, metric->request,
                         request.metrics[m].problem.message);
        wm_request_clear(&request);
        count++;
    }
    return count;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const json_t *metric_at(const struct outcome *outcome, size_t index)
{
    const json_t *metric = json_array_get(json_object_get(outcome->json, "metrics"), index);
    assert_non_null(metric);
    return metric;
}
