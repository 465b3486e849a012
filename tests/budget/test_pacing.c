/* Windows come as often as the budget allows, for programs whose truth is known. */
#include <math.h>

#include "budget/simulated.h"
#include "collect/pacer.h"

static void windows_have_their_share_and_no_rhythm(void **state)
{
    (void)state;
    enum {
        WINDOWS = 1 << 16,
        LONGEST_PERIOD = 64
    };
    struct wm_cadence pace = {.skipped = 0xE000};
    static int by_phase[LONGEST_PERIOD + 1][LONGEST_PERIOD];
    int64_t first = INT64_C(17000000000), last = first, traced = 0;
    for (int64_t window = first; window < first + WINDOWS; window++) {
        if (!wm_is_traced_at(pace, window * WM_SHORTEST_WINDOW_NS))
            continue;
        assert_true(wm_is_traced_at((struct wm_cadence){.skipped = 0xC000},
                                    window * WM_SHORTEST_WINDOW_NS));
        assert_true(window - last < 16);
        last = window;
        traced++;
        for (int period = 2; period <= LONGEST_PERIOD; period++)
            by_phase[period][window % period]++;
    }
    assert_int_equal(traced, WINDOWS / 8);
    for (int period = 2; period <= LONGEST_PERIOD; period++)
        for (int phase = 0; phase < period; phase++)
            assert_near(by_phase[period][phase], (double)traced / period,
                        5 * sqrt((double)traced / period));
}

static void a_trace_that_costs_more_is_measured_and_cut_back(void **state)
{
    (void)state;
    struct workload costly = host_bound;
    costly.seconds = 30;
    costly.budget = 0.01;
    costly.trace_ns = 50000;
    /* Scaled by time alone, the launches would be 9% short. */
    assert_int_equal(check_totals(simulated(costly, 2), &costly, 0.03), STEP_KERNELS);
    assert_true(truth.cost < 0.75 * costly.budget * truth.seconds);
    assert_near(number_of(json_object_get(report_of(""), "trace"), "overhead"), 0.5, 0.3);
}

static void a_gpu_that_is_never_idle_does_not_hide_the_cost(void **state)
{
    (void)state;
    struct workload slowed = gpu_bound;
    slowed.seconds = 20;
    slowed.gpu_trace_ns = 1000;
    simulated(slowed, 1);
    /* The rest of the budget is the sampler's. */
    assert_near(truth.cost / truth.seconds, 0.002, 0.001);
}

static void launches_far_ahead_of_the_gpu_leave_room_for_more_windows(void **state)
{
    (void)state;
    struct workload ahead = host_bound;
    ahead.seconds = 3;
    ahead.budget = 0.004;
    ahead.notes_sites = true;
    ahead.call_ns = 20000;
    ahead.kernel_ns = 100000;
    ahead.queue_ns = 5 * MS;
    struct workload close_behind = ahead;
    close_behind.queue_ns = MS / 2;
    simulated(close_behind, 1);
    double cost = truth.cost;
    simulated(ahead, 1);
    assert_true(truth.cost > 1.5 * cost);
}

static void an_affordable_trace_is_whole(void **state)
{
    (void)state;
    struct workload cheap = host_bound;
    cheap.seconds = 1;
    cheap.budget = 0.02;
    json_t *report = simulated(cheap, 3), *kernel = kernel_named(report, "k0");
    assert_near(number_of(kernel, "launches"), truth.launches[0], 0);
    assert_value(kernel, "duration", "measured", truth.launches[0] * 50e-6);
    assert_int_equal(count_of(report, "findings"), 0);
}

static void what_an_unmuted_graph_loses_between_windows_is_told(void **state)
{
    (void)state;
    struct workload graph = host_bound;
    graph.seconds = 30;
    graph.is_graph = true;
    /* Its 2,000 nodes a second lose 0.006%. */
    graph.budget = 0.00002;
    assert_int_equal(count_of(simulated(graph, 1), "findings"), 1);
    graph.is_unmuted = true;
    assert_contains(finding_of(simulated(graph, 1), "unsupported_platform"), "graph node");
}

static void a_program_that_rests_between_steps_does_not_hide_the_cost(void **state)
{
    (void)state;
    struct workload resting = {.seconds = 20,
                               .budget = 0.008,
                               .notes_sites = true,
                               .launches = 20,
                               .kernel_ns = 10000,
                               .call_ns = 80000,
                               .trace_ns = 20000,
                               .stall_ns = 25 * MS,
                               .sample_ns = MS};
    simulated(resting, 0);
    /* A whole trace would cost 4%. */
    assert_true(truth.cost < 0.01 * truth.seconds);
}

/* Shows it a window in each second. Gives the share of the time that it then traces. */
static double share_after(struct wm_pacer *pacer, int seconds, double rate, double speedup)
{
    for (int second = 0; second < seconds; second++) {
        if (pacer->pace.skipped)
            wm_pacer_compare(pacer, speedup, rate);
        wm_pacer_steer(pacer, rate, 0.5, pacer->now_ns + 1000 * MS);
    }
    return 1 - pacer->pace.skipped / 65536.0;
}

static void a_trace_that_was_free_is_measured_again_in_the_next_phase(void **state)
{
    (void)state;
    struct wm_pacer pacer;
    wm_pacer_open(&pacer, 0.015, true, 0);
    assert_near(share_after(&pacer, 100, 10000, 1), 1, 0);
    assert_near(share_after(&pacer, 100, 11000, 1), 1, 0);
    double loss = 1 - 1 / 1.08;
    assert_near(share_after(&pacer, 100, 15000, 1.08) * loss, 0.006, 0.002);
}

static void other_work_in_the_holes_is_not_taken_for_the_cost(void **state)
{
    (void)state;
    struct wm_pacer pacer;
    wm_pacer_open(&pacer, 0.01, true, 0);
    for (int window = 0; window < 40; window++) {
        wm_pacer_compare(&pacer, window % 2 ? 4 : 0.5, 500);
        wm_pacer_compare(&pacer, window % 3 ? 0.3 : 1.5, 20000);
    }
    assert_near(pacer.cost, pacer.first_guess, pacer.first_guess / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_have_their_share_and_no_rhythm),
        cmocka_unit_test(a_trace_that_costs_more_is_measured_and_cut_back),
        cmocka_unit_test(a_gpu_that_is_never_idle_does_not_hide_the_cost),
        cmocka_unit_test(launches_far_ahead_of_the_gpu_leave_room_for_more_windows),
        cmocka_unit_test(an_affordable_trace_is_whole),
        cmocka_unit_test(what_an_unmuted_graph_loses_between_windows_is_told),
        cmocka_unit_test(a_program_that_rests_between_steps_does_not_hide_the_cost),
        cmocka_unit_test(a_trace_that_was_free_is_measured_again_in_the_next_phase),
        cmocka_unit_test(other_work_in_the_holes_is_not_taken_for_the_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
