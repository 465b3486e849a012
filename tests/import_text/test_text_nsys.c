#include "import_text/support.h"

static void each_kernel_is_counted_once_and_no_call_or_range(void **state)
{
    (void)state;
    json_t *answer = report(FILES "nsys-stats.txt");
    assert_string_equal(text_of(json_object_get(answer, "source"), "format"), "nsys-stats");
    assert_int_equal(count_of(answer, "kernels"), 2);
    assert_int_equal(launches_of(kernel(answer, "scale(float *, int)")), 2000);
    assert_int_equal(launches_of(kernel(answer, "shift")), 100);
    assert_measured(kernel(answer, "scale"), "duration", 3e-3, "s");
    assert_measured(json_array_get(json_object_get(answer, "copies"), 0), "duration", 30592e-9,
                    "s");
}

static void the_share_shows_the_decimal_mark_of_any_unit(void **state)
{
    (void)state;
    json_t *answer = report_on("Time (%),Total Time (ms),Instances,Avg (ms),Name\n"
                               "100.0,1.250,2,0.625,\"add(int, int)\"\n",
                               "");
    assert_measured(kernel(answer, "add(int, int)"), "duration", 1.25e-3, "s");
    answer = report_on("Time (%)  Total Time (ns)  Instances  Avg (ns)  Name\n"
                       "   100,0            1.250          2     625,0  add\n",
                       "");
    assert_measured(kernel(answer, "add"), "duration", 1250e-9, "s");
}

static void shares_that_fall_short_show_lost_rows(void **state)
{
    (void)state;
    run("grep -v shift " FILES "nsys-stats.txt > input");
    assert_non_null(finding(report("input"), "bad_file", "truncated"));
}

static void tables_traces_and_groups_of_four_are_read(void **state)
{
    (void)state;
    json_t *answer = report(FILES "nsys-stats-format-table.txt");
    assert_int_equal(count_of(answer, "kernels"), 2);
    assert_measured(kernel(answer, "scale(float *, int)"), "duration", 3e-4, "s");
    answer = report(FILES "nsys-stats-groups-of-four.txt");
    assert_measured(kernel(answer, "scale"), "duration", 0.12, "s");
    assert_measured(kernel(answer, "fill"), "duration", 0.03, "s");

    run("cat " FILES "nsys-stats-gpu-trace.txt " FILES "nsys-stats.txt > both");
    answer = report("both --per-launch");
    assert_int_equal(count_of(answer, "kernels"), 2);
    assert_measured(kernel_at(answer, 0), "duration", 2e-5, "s");
    assert_string_equal(text_of(json_object_get(answer, "source"), "chip"), "GA100");
    answer = report_on(
        "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,Device,Strm,Name\n"
        "10,500,1,,,,T4 (0),7,[CUDA memcpy HtoD]\n900,40,2,4,1,1,T4 (0),7,\"f(int, int)\"\n",
        "");
    assert_measured(kernel(answer, "f(int, int)"), "duration", 4e-8, "s");
    assert_int_equal(count_of(answer, "copies"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_is_counted_once_and_no_call_or_range),
        cmocka_unit_test(the_share_shows_the_decimal_mark_of_any_unit),
        cmocka_unit_test(shares_that_fall_short_show_lost_rows),
        cmocka_unit_test(tables_traces_and_groups_of_four_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
