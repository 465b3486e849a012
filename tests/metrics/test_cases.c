/* Every row of ../shared/cases/metrics.tsv, through the command. */
#include "base/table.h"
#include "metrics/fixture.h"
#include "model/shell.h"

#define CASES WM_SOURCE_DIR "/../shared/cases/metrics.tsv"

static char *quoted_request(const char *escaped)
{
    char *literal = wm_format("\"%s\"", escaped);
    json_t *text = json_loads(literal, JSON_DECODE_ANY, NULL);
    assert_non_null(text);
    char *quoted = wm_shell_quote(json_string_value(text));
    json_decref(text);
    free(literal);
    return quoted;
}

static void assert_row(const struct wm_table *cases, size_t row)
{
    char *request = quoted_request(wm_table_cell(cases, row, "request"));
    print_message("%s\n", request);
    const struct outcome *outcome =
        run("warpmeter check --json --chip %s --mode %s -m %s", wm_table_cell(cases, row, "chip"),
            wm_table_cell(cases, row, "mode"), request);
    free(request);
    const json_t *metric = metric_at(outcome, 0);
    bool available = strcmp(wm_table_cell(cases, row, "available"), "yes") == 0;
    assert_int_equal(json_is_true(json_object_get(metric, "available")), available);
    assert_int_equal(outcome->status, available ? 0 : 3);
    if (!available)
        assert_contains(wm_table_cell(cases, row, "reason"), text_at(metric, "reason"));
    char *names = json_dumps(json_object_get(metric, available ? "counters" : "alternatives"), 0);
    const char *why = wm_table_cell(cases, row, "why");
    assert_contains(names, wm_table_cell(cases, row, "mentions"));
    if (strstr(why, "offer"))
        assert_contains(names, "\"metric\"");
    if (strstr(why, "add a note"))
        assert_true(json_array_size(json_object_get(metric, "notes")) > 0);
    free(names);
}

static void every_shared_case_holds(void **state)
{
    (void)state;
    const struct outcome *file = run("cat '" CASES "'");
    if (file->status != 0) {
        print_message("skipped: " CASES " is absent\n");
        skip();
    }
    struct wm_table cases;
    wm_table_parse(&cases, file->out);
    assert_true(cases.rows > 0);
    for (size_t row = 0; row < cases.rows; row++)
        assert_row(&cases, row);
    wm_table_clear(&cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_shared_case_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
