/* What one phase of a program does between windows is not given to another. */
#include <math.h>

#include "budget/simulated.h"

static void work_that_no_window_saw_is_nobodys_and_not_idle(void **state)
{
    (void)state;
    struct workload with_rare = host_bound;
    with_rare.rare_ns = 900 * MS;
    json_t *report = simulated(with_rare, 4);
    assert_int_equal(check_totals(report, &with_rare, 0.05), STEP_KERNELS);
    assert_contains(finding_of(report, "samples_lost"), "in no kernel's totals");
    assert_true(in_summary(report, "busy") > 100 * truth.busy);
}

static void what_follows_the_last_window_is_not_taken_for_start_up(void **state)
{
    (void)state;
    struct workload brief = host_bound;
    brief.seconds = 3;
    brief.budget = 0.001;
    brief.has_busy_start = true;
    assert_int_equal(check_totals(simulated(brief, 13), &brief, 0.1), STEP_KERNELS);
}

static void a_phase_that_ends_in_the_first_hole_may_have_filled_it(void **state)
{
    (void)state;
    struct workload phased = host_bound;
    phased.seconds = 6;
    phased.budget = 0.0004;
    phased.has_busy_start = true;
    for (unsigned seed = 0; seed < 4; seed++) {
        json_t *start = kernel_named(simulated(phased, seed), "start");
        assert_true(holds(json_object_get(start, "scaled_launches"), truth.starts));
        assert_true(holds(metric_of(start, "duration"), truth.starts * 50e-6));
    }
}

static void steps_allow_for_a_start_up_that_goes_on_at_their_pace(void **state)
{
    (void)state;
    struct workload alike = gpu_bound;
    alike.has_busy_start = true;
    json_t *report = simulated(alike, 4);
    assert_true(
        holds(json_object_get(kernel_named(report, "k0"), "scaled_launches"), truth.launches[0]));
}

static void a_shift_shows_through_the_windows(void **state)
{
    (void)state;
    if (!is_full_run())
        skip();
    struct workload slowing = host_bound;
    slowing.seconds = 1200;
    slowing.call_ns = 2 * MS;
    slowing.budget = 0.0008;
    slowing.slower_from = 12000;
    const char *finding = finding_of(simulated(slowing, 7), "step_time_shift");
    assert_near(strtod(finding + strlen("from about "), NULL), 600, 60);
    assert_near(strtod(strstr(finding, "took ") + strlen("took "), NULL), 2, 0.2);
}

static void a_dense_start_does_not_swell_sparse_steps(void **state)
{
    (void)state;
    struct workload sparse = host_bound;
    sparse.budget = 0.007;
    sparse.call_ns = 200000;
    sparse.stall_ns = 80 * MS;
    sparse.has_busy_start = true;
    for (unsigned seed = 0; seed < 3; seed++) {
        json_t *report = simulated(sparse, seed);
        assert_int_equal(check_totals(report, &sparse, 0.05), STEP_KERNELS);
        assert_near(number_of(kernel_named(report, "start"), "launches"), truth.starts,
                    0.1 * truth.starts);
    }
}

static void steps_that_begin_in_a_hole_have_their_own_time(void **state)
{
    (void)state;
    struct workload late = host_bound;
    late.seconds = 10;
    late.budget = 0.0008;
    late.has_busy_start = true;
    json_t *report = simulated(late, 2);
    assert_near(in_summary(report, "step_seconds"), truth.seconds / truth.steps, 3e-4);
    assert_near(in_summary(report, "busy"), 100 * truth.busy, 1);
}

static void dense_interludes_keep_their_work_through_a_long_run(void **state)
{
    (void)state;
    if (!is_full_run())
        skip();
    struct workload epochs = {.seconds = 600,
                              .budget = 0.007,
                              .notes_sites = true,
                              .launches = 8,
                              .kernel_ns = 20000,
                              .call_ns = 200000,
                              .trace_ns = 1000,
                              .stall_ns = 176 * MS,
                              .epoch_ns = 9000 * MS,
                              .interlude_ns = 1500 * MS,
                              .sample_ns = 10 * MS,
                              .most_bytes = 1500000};
    json_t *report = simulated(epochs, 1);
    assert_int_equal(check_totals(report, &epochs, 0.15), STEP_KERNELS);
    assert_near(number_of(kernel_named(report, "start"), "launches"), truth.starts,
                0.1 * truth.starts);
}

static void steps_that_windows_often_miss_show_no_shift(void **state)
{
    (void)state;
    if (!is_full_run())
        skip();
    struct workload steady = stalling;
    steady.seconds = 250;
    steady.stall_ns = 1300 * MS;
    steady.sample_ns = 20 * MS;
    for (unsigned seed = 0; seed < 8; seed++) {
        simulated(steady, seed);
        assert_lacks(run("warpmeter report")->out, "step_time_shift");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_that_no_window_saw_is_nobodys_and_not_idle),
        cmocka_unit_test(what_follows_the_last_window_is_not_taken_for_start_up),
        cmocka_unit_test(a_phase_that_ends_in_the_first_hole_may_have_filled_it),
        cmocka_unit_test(steps_allow_for_a_start_up_that_goes_on_at_their_pace),
        cmocka_unit_test(a_shift_shows_through_the_windows),
        cmocka_unit_test(a_dense_start_does_not_swell_sparse_steps),
        cmocka_unit_test(steps_that_begin_in_a_hole_have_their_own_time),
        cmocka_unit_test(dense_interludes_keep_their_work_through_a_long_run),
        cmocka_unit_test(steps_that_windows_often_miss_show_no_shift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
