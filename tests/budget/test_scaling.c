/* Windows are scaled up rightly, for programs whose truth is known. */
#include <inttypes.h>
#include <math.h>

#include "budget/simulated.h"
#include "store/thinning.h"
#include "store/windows.h"

static void a_steady_program_is_scaled_up_within_its_budget(void **state)
{
    (void)state;
    json_t *report = simulated(host_bound, 1);
    assert_int_equal(check_totals(report, &host_bound, 0.05), STEP_KERNELS);
    /* Of so small a budget, windows get a quarter. */
    double allowed = host_bound.budget / 4 * truth.seconds;
    assert_true(truth.cost < allowed);
    assert_true(truth.cost > allowed / 3);
    assert_near(in_summary(report, "busy"), 100 * truth.busy, 1);
    assert_near(in_summary(report, "step_seconds"), truth.seconds / truth.steps, 3e-4);
    assert_near(number_of(kernel_named(report, "start"), "launches"), 1, 0);
    assert_int_equal(count_of(report, "findings"), 1);
    assert_contains(finding_of(report, "not_collected"), "between the windows is not listed");

    report = report_of("--from 5s --to 10s");
    double launches = truth.launches[0] * 5 / truth.seconds;
    assert_near(number_of(kernel_named(report, "k0"), "launches"), launches, 0.1 * launches);
}

static void the_last_hole_counts_though_the_program_ends_in_an_empty_window(void **state)
{
    (void)state;
    struct workload brief = host_bound;
    brief.seconds = 3;
    brief.budget = 0.001;
    brief.ends_in_window = true;
    for (unsigned seed = 0; seed < 3; seed++)
        assert_int_equal(check_totals(simulated(brief, seed), &brief, 0.03), STEP_KERNELS);
}

/* Steps of 3.6 ms, or 4.5 ms in a window. */
static const struct workload decoding = {.seconds = 9,
                                         .budget = 0.01,
                                         .notes_sites = true,
                                         .launches = 86,
                                         .kernel_ns = 2000,
                                         .call_ns = 14000,
                                         .trace_ns = 3500,
                                         .stall_ns = MS / 10,
                                         .queue_ns = 4 * MS,
                                         .sample_ns = MS};

static void a_hole_counts_whole_though_the_next_window_ends_early(void **state)
{
    (void)state;
    struct workload ending = decoding;
    ending.ends_in_window = true;
    for (unsigned seed = 4; seed < 6; seed++)
        assert_int_equal(check_totals(simulated(ending, seed), &ending, 0.01), STEP_KERNELS);
}

static void the_hole_before_a_long_rest_counts(void **state)
{
    (void)state;
    struct workload resting = host_bound;
    resting.seconds = 8;
    resting.budget = 0.001;
    resting.hang_ns = 40000 * MS;
    for (unsigned seed = 0; seed < 3; seed++)
        assert_int_equal(check_totals(simulated(resting, seed), &resting, 0.02), STEP_KERNELS);
}

static void only_whole_steps_stand_for_a_hole(void **state)
{
    (void)state;
    struct workload training = decoding;
    training.launches = 400;
    /* A window holds five steps and most of another. */
    for (unsigned seed = 0; seed < 3; seed++) {
        assert_int_equal(check_totals(simulated(training, seed), &training, 0.01), STEP_KERNELS);
        json_t *detail = report_of("--from 0s --to 99s");
        assert_int_equal(check_totals(detail, &training, 0.01), STEP_KERNELS);
    }
}

static void tiny_kernels_that_the_trace_swells_and_slows_are_scaled(void **state)
{
    (void)state;
    struct workload tiny = host_bound;
    tiny.seconds = 6;
    tiny.budget = 0.007;
    tiny.kernel_ns = 2000;
    tiny.is_narrow = true;
    tiny.inflation = 1.3;
    tiny.trace_ns = 3 * tiny.call_ns;
    assert_int_equal(check_totals(simulated(tiny, 1), &tiny, 0.03), STEP_KERNELS);
}

static void launches_are_scaled_though_every_later_window_is_idle(void **state)
{
    (void)state;
    struct workload brief = stalling;
    brief.seconds = 8;
    assert_int_equal(check_totals(simulated(brief, 0), &brief, 0.1), STEP_KERNELS);
}

static void bursts_within_one_sample_are_not_scaled_twice(void **state)
{
    (void)state;
    struct workload serving = host_bound;
    serving.budget = 0.0008;
    serving.call_ns = 20000;
    serving.kernel_ns = 5000;
    serving.stall_ns = 150 * MS;
    serving.sample_ns = MS;
    assert_int_equal(check_totals(simulated(serving, 0), &serving, 0.03), STEP_KERNELS);
    /* Samples this long tell nothing of each kernel's bytes. */
    serving.sample_ns = 10 * MS;
    json_t *kernel = kernel_named(simulated(serving, 0), "k0");
    assert_near(number_of(kernel, "launches"), truth.launches[0], 0.03 * truth.launches[0]);
}

static void a_hang_keeps_its_detail_and_holes_do_not_pass_for_one(void **state)
{
    (void)state;
    if (!is_full_run())
        skip();
    struct workload hanging = host_bound;
    hanging.seconds = 1500;
    hanging.budget = 0.0008;
    hanging.call_ns = 2 * MS;
    hanging.sample_ns = 10 * MS;
    hanging.most_bytes = 800000;
    /* It is shorter than many holes. */
    hanging.hang_ns = 3000 * MS;
    simulated(hanging, 9);
    assert_string_equal(run("sqlite3 warpmeter.db 'SELECT count(*) > 1, sum(%" PRId64
                            " BETWEEN start_ns AND end_ns) FROM thinned'",
                            truth.hung_at_ns)
                            ->out,
                        "1|0\n");
}

static void a_stall_that_outlasts_the_windows_is_still_idle(void **state)
{
    (void)state;
    json_t *report = simulated(stalling, 5);
    assert_near(in_summary(report, "busy"), 100 * truth.busy, 2);
    json_t *steps = json_object_get(json_object_get(report, "summary"), "step_seconds");
    assert_true(json_is_null(steps) || json_number_value(steps) > 0.3);
}

static void intervals_hold_for_unlike_programs(void **state)
{
    (void)state;
    if (!is_full_run())
        skip();
    struct workload kinds[] = {host_bound, host_bound, host_bound, host_bound, host_bound};
    kinds[0].is_unsampled = true;
    /* It ends before the second window. */
    kinds[1].seconds = 1;
    /* Bound by the GPU, half a second behind its calls, with steps of 60 ms and of a second. */
    for (size_t i = 2; i < WM_COUNT_OF(kinds); i++) {
        kinds[i].call_ns = 20000;
        kinds[i].kernel_ns = 250000;
        kinds[i].queue_ns = 500 * MS;
        kinds[i].launches = i == 3 ? 667 : 40;
    }
    kinds[3].seconds = 40;
    /* Its step is exactly as long as a window. */
    kinds[4].stall_ns = 40 * MS - 21000;
    for (size_t i = 0; i < WM_COUNT_OF(kinds); i++) {
        int held = 0, seeds = 10;
        for (int seed = 0; seed < seeds; seed++)
            held += check_totals(simulated(kinds[i], (unsigned)seed), &kinds[i], 3);
        assert_in_range(held, seeds * STEP_KERNELS * 5 / 6, seeds * STEP_KERNELS);
    }
}

static void a_long_run_is_scaled_as_it_is_added_up(void **state)
{
    (void)state;
    if (!is_full_run())
        skip();
    struct workload hours = host_bound;
    hours.seconds = 1200;
    hours.budget = 0.0004;
    hours.call_ns = 2 * MS;
    hours.sample_ns = 10 * MS;
    hours.most_bytes = 8000000;
    json_t *report = simulated(hours, 6);
    assert_int_equal(check_totals(report, &hours, 0.01), STEP_KERNELS);
    assert_true(truth.longest_hole_ns < 60000 * MS);
    for (size_t i = 0; i < count_of(report, "findings"); i++)
        assert_string_equal(
            text_of(json_array_get(json_object_get(report, "findings"), i), "reason"),
            "not_collected");
}

static void prometheus_has_the_untraced_step_though_windows_are_rare(void **state)
{
    (void)state;
    struct workload slowed = host_bound;
    slowed.seconds = 300;
    slowed.budget = 0.01;
    slowed.notes_sites = true;
    slowed.call_ns = 300000;
    slowed.trace_ns = 90000;
    slowed.sample_ns = 10 * MS;
    simulated(slowed, 0);
    const char *seconds = run("warpmeter report --prometheus now.prom >/dev/null && "
                              "sed -n 's/^warpmeter_run_step_seconds.* //p' now.prom")
                              ->out;
    assert_near(strtod(seconds, NULL) * truth.steps / truth.seconds, 1, 0.02);
}

static void timelines_and_diff_tell_what_was_not_traced(void **state)
{
    (void)state;
    struct workload brief = host_bound;
    brief.seconds = 2;
    simulated(brief, 8);
    assert_string_equal(run("warpmeter report --html page.html && warpmeter report --perfetto "
                            "trace && grep -lc 'not "
                            "traced: between windows' page.html trace")
                            ->out,
                        "page.html\ntrace\n");
    run("mv warpmeter.db windows.db");
    brief.budget = 1;
    simulated(brief, 8);
    run("sqlite3 warpmeter.db \"UPDATE kernels SET name = 'other', symbol = 'other' WHERE name = "
        "'start'\"");
    const char *text = run("warpmeter diff windows.db warpmeter.db")->out;
    assert_contains(strstr(text, "Came"), "may have had it too");
    assert_lacks(strstr(text, "Went"), "may have had it too");
}

static void windows_without_detail_are_joined(void **state)
{
    (void)state;
    enum {
        WINDOWS = 600
    };
    struct wm_problem error = {0};
    char *path = path_of_recording();
    struct wm_writer *writer = wm_writer_create_scratch(path, &(struct wm_request){0}, &error);
    wm_writer_add_context(writer, &(struct wm_context){0});
    for (int i = 0; i < WINDOWS; i++) {
        int64_t start_ns = (i + 1) * (1000 * MS);
        wm_writer_set_window(writer, &(struct wm_window){.context = 1,
                                                         .period = {start_ns, start_ns + 100 * MS},
                                                         .extra = 9,
                                                         .hand = (unsigned)i % WM_HANDS,
                                                         .count = 1,
                                                         .length_ns = 100 * MS,
                                                         .hole_ns = 900 * MS,
                                                         .stood_ns = 9e8,
                                                         .hole_work = i,
                                                         .stood_work = 1});
        if (i != WINDOWS / 2 && i != WINDOWS - 1)
            continue;
        wm_writer_add_thinned(writer, (struct wm_period){10500 * MS, start_ns - 10000 * MS});
        wm_writer_join_windows(writer);
    }
    assert_true(wm_writer_close(writer, &error));
    /* Ten come before the thinned time, and sixteen after it or near its end. */
    assert_string_equal(
        run("sqlite3 %s 'SELECT count(*), sum(count), sum(hole_ns), sum(hole_work), "
            "sum(stood_work) FROM windows'",
            path)
            ->out,
        "41|600|540000000000|179700.0|600.0\n");
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_program_is_scaled_up_within_its_budget),
        cmocka_unit_test(launches_are_scaled_though_every_later_window_is_idle),
        cmocka_unit_test(the_last_hole_counts_though_the_program_ends_in_an_empty_window),
        cmocka_unit_test(a_hole_counts_whole_though_the_next_window_ends_early),
        cmocka_unit_test(only_whole_steps_stand_for_a_hole),
        cmocka_unit_test(the_hole_before_a_long_rest_counts),
        cmocka_unit_test(tiny_kernels_that_the_trace_swells_and_slows_are_scaled),
        cmocka_unit_test(bursts_within_one_sample_are_not_scaled_twice),
        cmocka_unit_test(a_hang_keeps_its_detail_and_holes_do_not_pass_for_one),
        cmocka_unit_test(a_stall_that_outlasts_the_windows_is_still_idle),
        cmocka_unit_test(intervals_hold_for_unlike_programs),
        cmocka_unit_test(a_long_run_is_scaled_as_it_is_added_up),
        cmocka_unit_test(prometheus_has_the_untraced_step_though_windows_are_rare),
        cmocka_unit_test(timelines_and_diff_tell_what_was_not_traced),
        cmocka_unit_test(windows_without_detail_are_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
