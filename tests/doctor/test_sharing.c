/* Programs that use CUPTI themselves. */
#include "base/alloc.h"
#include "record/series.h"

#define LAZY_PROGRAM PROGRAM "_lazy"

static const char *const ways[] = {"subscribe", "dlsym", "trace"};

static void assert_unharmed(const struct outcome *outcome, const char *output)
{
    assert_int_equal(outcome->status, 0);
    assert_string_equal(outcome->out, output);
    assert_contains(outcome->err, "counters_busy");
}

static void stat_keeps_what_came_before(void **state)
{
    (void)state;
    for (size_t i = 0; i < WM_COUNT_OF(ways); i++) {
        assert_unharmed(run("warpmeter stat --exact -m " BYTES " -- " PROGRAM
                            " launch before 500 4 profile %s launch after 500 3 profiled",
                            ways[i]),
                        "3\n");
        json_t *report = report_of("");
        assert_int_equal(count_of(report, "kernels"), 1);
        assert_int_equal(count_of(report, "findings"), 1);
        assert_contains(finding_of(report, "counters_busy"), "from then on are not recorded");
        assert_value(kernel_named(report, "before"), BYTES, "measured", 2000);
    }
}

static void record_keeps_sampling(void **state)
{
    (void)state;
    for (size_t i = 0; i < WM_COUNT_OF(ways); i++) {
        char *script = wm_format("launch before 1000000 1 sleep 20 profile %s sleep 300 "
                                 "launch after 1000000 3 profiled",
                                 ways[i]);
        assert_unharmed(record_of("FAKE_SWITCHES=1", "", script), "3\n");
        free(script);
        json_t *report = report_of("");
        assert_int_equal(count_of(report, "kernels"), 1);
        assert_near(number_of(kernel_named(report, "before"), "launches"), 1, 0);
        json_t *reads = item_named(report, "series", READS);
        assert_near(number_of(reads, "total") + number_of(reads, "set_apart"), 4e6, 1);
        assert_near(number_of(reads, "removed"), 0, 0);
    }
}

static void a_profiler_that_came_first_is_left_alone(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"subscribe", PROGRAM}, {"trace", LAZY_PROGRAM}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        const char *way = cases[i][0], *program = cases[i][1];
        assert_unharmed(
            run("FAKE_PROFILE=%s warpmeter stat -- %s launch k 9 3 profiled", way, program), "3\n");
        assert_unharmed(run("FAKE_PROFILE=%s warpmeter record -m " READS
                            " -- %s launch k 1000000 3 profiled",
                            way, program),
                        "3\n");
        assert_near(number_of(item_named(report_of(""), "series", READS), "total"), 3e6, 1e-3);
    }
}

static void a_call_that_is_not_yet_bound_is_seen(void **state)
{
    (void)state;
    assert_unharmed(run("warpmeter stat --exact -m " BYTES " -- " LAZY_PROGRAM
                        " launch k 500 4 profile trace launch k 500 3 profiled"),
                    "3\n");
    assert_value(kernel_named(report_of(""), "k"), BYTES, "measured", 2000);
}

static void the_counters_go_free(void **state)
{
    (void)state;
    assert_unharmed(run("warpmeter stat --exact -m " BYTES " -- sh -c '" PROGRAM
                        " launch first 500 1 profile subscribe say now sleep 3000 | "
                        "(read line; " PROGRAM " launch second 700 1)'"),
                    "");
    assert_value(kernel_named(report_of(""), "second"), BYTES, "measured", 700);
}

static void launching_threads_do_not_hang(void **state)
{
    (void)state;
    assert_unharmed(run("warpmeter stat -m " BYTES " -- " PROGRAM
                        " profile-in 30 subscribe threads 20000 say done"),
                    "done\n");
}

static void a_capture_waits_until_warpmeter_has_given_way(void **state)
{
    (void)state;
    assert_unharmed(
        run("warpmeter stat -m " BYTES " -- " PROGRAM
            " stream 0 wait-for-other-stream launch k 5 1 profile-in 10 subscribe sleep 300 "
            "stream 1 capture sleep 100 end-capture say done"),
        "done\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stat_keeps_what_came_before),
        cmocka_unit_test(record_keeps_sampling),
        cmocka_unit_test(a_profiler_that_came_first_is_left_alone),
        cmocka_unit_test(a_call_that_is_not_yet_bound_is_seen),
        cmocka_unit_test(the_counters_go_free),
        cmocka_unit_test(launching_threads_do_not_hang),
        cmocka_unit_test(a_capture_waits_until_warpmeter_has_given_way),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
