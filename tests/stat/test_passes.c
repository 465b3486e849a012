#include "stat/stat.h"

static void a_kernel_launched_once_gets_every_metric(void **state)
{
    (void)state;
    assert_string_equal(
        stat_of("-m " BYTES "," ADDS "," HIT_RATE, "launch busy 1 3000 launch once 7 1 runs")->out,
        "3\n");
    json_t *kernel = kernel_named(report_of(""), "once");
    assert_value(kernel, BYTES, "measured", 7);
    assert_value(kernel, ADDS, "measured", 7);
    assert_value(kernel, HIT_RATE, "estimated", 50);
}

static void later_launches_take_turns_and_are_scaled_by_shape(void **state)
{
    (void)state;
    const struct outcome *outcome =
        stat_of("-m " BYTES "," ADDS, "grid 9 launch k 1000 20 grid 1 launch k 2 5000 runs");
    assert_in_range(strtol(outcome->out, NULL, 10), 5001, 5010);
    json_t *kernel = kernel_named(report_of(""), "k");
    assert_value(kernel, BYTES, "estimated", 30000);
    assert_value(kernel, ADDS, "estimated", 30000);
    assert_in_range(100 * number_of(metric_of(kernel, ADDS), "coverage"), 10, 90);
    assert_contains(run("warpmeter report")->out, "~30.0 kB");
}

static void replay_measures_every_launch(void **state)
{
    (void)state;
    assert_string_equal(stat_of("--passes replay -m " BYTES "," ADDS, "launch k 2 100 runs")->out,
                        "200\n");
    assert_value(kernel_named(report_of(""), "k"), ADDS, "measured", 200);
}

static void one_pass_is_never_replayed(void **state)
{
    (void)state;
    assert_string_equal(stat_of("--passes replay -m " BYTES, "launch k 2 100 runs")->out, "100\n");
}

static void kernels_that_communicate_or_print_are_never_replayed(void **state)
{
    (void)state;
    static const char *const modes[] = {"auto", "replay"};
    for (size_t i = 0; i < WM_COUNT_OF(modes); i++) {
        char *options = wm_format("--passes %s -k . -m " ADDS, modes[i]);
        const struct outcome *outcome = stat_of(
            options, "load-module launch greet 1 4 runs launch quiet 1 1 runs "
                     "launch ncclDevKernel_AllReduce 3 10 runs launch nvshmemi_barrier 1 1 runs");
        free(options);
        assert_string_equal(outcome->out, "4\n2\n10\n1\n");
        json_t *report = report_of("-m " ADDS);
        assert_value(kernel_named(report, "ncclDevKernel_AllReduce"), ADDS, "estimated", 30);
        assert_contains(run("warpmeter report")->out,
                        "never replayed [not_collected]\n    try warpmeter stat --passes rerun");
    }
}

static void rerun_runs_the_program_once_for_each_pass(void **state)
{
    (void)state;
    const struct outcome *outcome =
        stat_of("--passes rerun --batch 64 -k . -m " BYTES "," ADDS "," HIT_RATE,
                "launch ncclKernel 3 200 runs launch b 5 1");
    assert_string_equal(outcome->out, "200\n200\n200\n200\n");
    json_t *report = report_of("");
    assert_int_equal(count_of(report, "findings"), 0);
    json_t *kernel = kernel_named(report, "ncclKernel");
    assert_int_equal(number_of(kernel, "launches"), 200);
    assert_value(kernel, BYTES, "measured", 600);
    assert_value(kernel, ADDS, "measured", 600);
    assert_value(kernel, HIT_RATE, "estimated", 50);
}

static void reruns_that_differ_are_not_mixed(void **state)
{
    (void)state;
    run("rm -f n; warpmeter stat --passes rerun -m " HIT_RATE " -- sh -c 'echo >>n; exec " PROGRAM
        " launch a 1 $(wc -l <n) launch b 1 1'");
    json_t *report = report_of("");
    assert_contains(finding_of(report, "samples_lost"),
                    "repeating the launches of the previous run");
    assert_missing(kernel_named(report, "b"), HIT_RATE, "samples_lost");
    assert_value(kernel_named(report, "b"), "duration", "estimated", 1001e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_launched_once_gets_every_metric),
        cmocka_unit_test(later_launches_take_turns_and_are_scaled_by_shape),
        cmocka_unit_test(replay_measures_every_launch),
        cmocka_unit_test(one_pass_is_never_replayed),
        cmocka_unit_test(kernels_that_communicate_or_print_are_never_replayed),
        cmocka_unit_test(rerun_runs_the_program_once_for_each_pass),
        cmocka_unit_test(reruns_that_differ_are_not_mixed),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
