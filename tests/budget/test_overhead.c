/* --overhead, from the command line to the agent and back. */
#include "record/series.h"

#define STEPS 3000
/* The fake's launches are few, so only a small budget leaves holes. */
#define WINDOWED "--overhead 0.12%% -m duration," READS

static void assert_holds(json_t *value, double right)
{
    assert_string_equal(text_of(value, "state"), "estimated");
    assert_true(number_of(value, "coverage") < 0.9);
    /* A busy machine is not the steady one that the interval allows for. */
    double margin = number_of(value, "high") - number_of(value, "value");
    assert_near(number_of(value, "value"), right, 2 * margin);
}

static void assert_scaled(json_t *report, double times)
{
    json_t *large = kernel_named(report, "large");
    assert_holds(json_object_get(large, "scaled_launches"), times * STEPS);
    assert_holds(metric_of(large, "duration"), times * STEPS * 51e-6);
    assert_holds(metric_of(item_named(report, "ranges", "step"), READS), times * STEPS * 80000);
}

static void totals_are_scaled_and_the_devices_are_measured(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("warpmeter record " WINDOWED " --by line --prometheus run.prom -- " PROGRAM
            " steps %d say done",
            STEPS);
    assert_string_equal(outcome->out, "done\n");
    assert_contains(outcome->err, "About ");
    json_t *report = report_of("--by line");
    assert_scaled(report, 1);
    assert_holds(json_object_get(first_of(report, "sites"), "scaled_launches"), 4 * STEPS);
    json_t *reads = item_named(report, "series", READS);
    assert_string_equal(text_of(reads, "state"), "measured");
    assert_near(number_of(reads, "total"), STEPS * 80000.0, 1);
    assert_near(number_of(json_object_get(report, "summary"), "steps"), STEPS, 64);

    double launches = number_of(kernel_named(report, "large"), "launches");
    const char *page = run("cat run.prom")->out, *label = "kernel=\"large\"} ";
    assert_contains(page, "warpmeter_run_traced_percent{");
    assert_near(strtod(strstr(page, label) + strlen(label), NULL), launches, 0.2 * launches);
    run("mv warpmeter.db first.db");
}

static void windows_go_on_after_a_pause(void **state)
{
    (void)state;
    assert_string_equal(
        run("warpmeter stat " WINDOWED " -- " PROGRAM
            " steps %d profile pytorch steps 100 end-profile flush sleep 300 steps %d profiled",
            STEPS / 2, STEPS / 2)
            ->out,
        "400\n");
    assert_scaled(report_of(""), 1);
    assert_scaled(report_of("first.db warpmeter.db"), 2);
}

static long heard_of(const char *settings, const char *script)
{
    const struct outcome *outcome =
        run("%s warpmeter stat --overhead 0.04%% -m duration -- " PROGRAM " %s heard", settings,
            script);
    assert_int_equal(outcome->status, 0);
    return strtol(outcome->out, NULL, 10);
}

static void cupti_is_muted_between_windows_or_its_cost_is_told(void **state)
{
    (void)state;
    assert_in_range(heard_of("", "steps 2000 threads 4000"), 1, 40000 / 2);
    assert_lacks(run("warpmeter report")->out, "unsupported_platform");
    assert_int_equal(heard_of("FAKE_OTHER_TABLES=1", "steps 1000"), 4000);
    assert_contains(finding_of(report_of(""), "unsupported_platform"), "between the windows too");
}

#define GRAPH "stream 0 capture launch a 10 2 end-capture "

static void graphs_are_muted_once_they_write_no_times(void **state)
{
    (void)state;
    assert_in_range(heard_of("", GRAPH "replay 2500"), 1, 2500 / 2);
    assert_lacks(run("warpmeter report")->out, "unsupported_platform");
    static const char *const scripts[] = {GRAPH "graph 1 steps 1500 graph 2",
                                          GRAPH "steps 1500 graph 2",
                                          GRAPH "replay 1500 set-node 0 1 20 replay 2"};
    for (size_t i = 0; i < WM_COUNT_OF(scripts); i++)
        assert_in_range(heard_of("", scripts[i]), 1, 5000);
}

static void cupti_hears_nothing_of_a_launch_that_began_muted(void **state)
{
    (void)state;
    assert_string_equal(run("warpmeter stat --overhead 0.8%% -m duration -- " PROGRAM
                            " steps 700 slow-launches 9000 launch slow 10 400 say done")
                            ->out,
                        "done\n");
    assert_string_equal(
        run("sqlite3 warpmeter.db 'SELECT count(*) > 1 FROM windows WHERE hole_ns > 0'")->out,
        "1\n");
}

static void a_thread_that_waits_while_the_trace_goes_off_keeps_its_calls(void **state)
{
    (void)state;
    static const char *const scripts[] = {
        "two-waiters 2500", "stream 0 capture launch a 10 20 end-capture replay 2500"};
    for (size_t i = 0; i < WM_COUNT_OF(scripts); i++) {
        run("warpmeter record --overhead 0.7%% -m duration," READS " -- " PROGRAM " %s",
            scripts[i]);
        assert_string_equal(
            run("sqlite3 warpmeter.db 'SELECT (SELECT max(hole_ns) > 0 FROM windows), "
                "count(DISTINCT called_ns) > 0.99 * count(*) FROM launches'")
                ->out,
            "1|1\n");
    }
}

static void the_trace_is_switched_only_while_no_launch_is_under_way(void **state)
{
    (void)state;
    static const char *const scripts[] = {
        "slow-launches 100 threads 3000",
        "steps 300 slow-launches 230000 launch slow 10 8 slow-launches 0 steps 500"};
    for (size_t i = 0; i < WM_COUNT_OF(scripts); i++) {
        assert_string_equal(run("FAKE_FRAGILE_TRACE=1 FAKE_OTHER_TABLES=1 warpmeter stat "
                                "--overhead 1%% -m duration -- " PROGRAM " %s say done",
                                scripts[i])
                                ->out,
                            "done\n");
        assert_string_equal(run("sqlite3 warpmeter.db 'SELECT max(hole_ns) > 0 FROM windows'")->out,
                            "1\n");
    }
}

static void what_cannot_go_with_it_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"stat --overhead 1", "such as 1%"},
                                           {"stat --overhead 0%", "from 0.01%"},
                                           {"stat --overhead 101%", "to 100%"},
                                           {"stat --overhead nan%", "such as 1%"},
                                           {"stat --overhead 1% --exact", "--exact"},
                                           {"stat --overhead 1% -c 5", "--launch-count"},
                                           {"record --overhead 1% --no-trace", "traces nothing"}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        const struct outcome *outcome = run("warpmeter %s -- echo ran", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_string_equal(outcome->out, "");
        assert_contains(outcome->err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_scaled_and_the_devices_are_measured),
        cmocka_unit_test(windows_go_on_after_a_pause),
        cmocka_unit_test(cupti_is_muted_between_windows_or_its_cost_is_told),
        cmocka_unit_test(graphs_are_muted_once_they_write_no_times),
        cmocka_unit_test(cupti_hears_nothing_of_a_launch_that_began_muted),
        cmocka_unit_test(a_thread_that_waits_while_the_trace_goes_off_keeps_its_calls),
        cmocka_unit_test(the_trace_is_switched_only_while_no_launch_is_under_way),
        cmocka_unit_test(what_cannot_go_with_it_is_refused),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
