/* The finding that steps took longer from some moment on. */
#include "budget/simulation.h"
#include "long/made_run.h"

static const char *shift_in(const char *files)
{
    const char *message = finding_of(report_of(files), "step_time_shift");
    assert_near(strtod(message + strlen("from about "), NULL), 5, 0.4);
    assert_contains(message, "1.50 times as long");
    return message;
}

static void a_shift_in_step_time_is_found_with_its_cause(void **state)
{
    (void)state;
    make((struct plan){.path = "slow.db", .shift_step = 5000});
    const char *message = shift_in("slow.db");
    assert_contains(message, "100% of that is idle time (");
    assert_lacks(message, "throttled");

    make((struct plan){
        .path = "slow.db", .shift_step = 5000, .shift = IN_THE_IDLER, .is_throttled = true});
    message = shift_in("slow.db");
    assert_contains(message, "100% in idler");
    const char *words = "throttled by its temperature for ";
    assert_contains(message, words);
    assert_near(strtod(strstr(message, words) + strlen(words), NULL), 200.0 / 3, 2);
    assert_true(ask("slow.db", "SELECT count(*) FROM throttling") < 1500);
    assert_near(ask("slow.db", "SELECT sum(seconds) FROM throttling"), 3, 1e-6);
}

static void many_shapes_or_a_restart_hide_no_shift(void **state)
{
    (void)state;
    make((struct plan){.path = "slow.db", .shift_step = 5000, .shapes = 100, .restarts = true});
    assert_in_range(ask("slow.db", "SELECT count(DISTINCT period) FROM totals"), 1, 7);
    shift_in("slow.db");

    /* Shapes that must be folded anyway give way to periods. */
    make((struct plan){.path = "slow.db", .shift_step = 5000, .shapes = STEPS});
    assert_true(size_of("slow.db") <= SMALL_SIZE);
    assert_in_range(ask("slow.db", "SELECT count(DISTINCT period) FROM totals"), 15, 128);
    shift_in("slow.db");
    assert_whole("slow.db");
}

static void a_slow_spell_is_found_after_it_has_ended(void **state)
{
    (void)state;
    make((struct plan){
        .path = "spell.db", .shift_step = 2700, .shift_end = 4500, .size = WM_ANY_SIZE});
    const char *message = finding_of(report_of("spell.db"), "step_time_shift");
    char *rest;
    assert_near(strtod(message + strlen("from about "), &rest), 2.7, 0.3);
    assert_near(strtod(rest + strlen("s to "), NULL), 5.4, 0.3);
    assert_contains(message, "1.50 times as long");
}

/* Neither run is long enough to have totals. */
static void a_shift_names_the_rank_that_the_others_wait_for(void **state)
{
    (void)state;
    struct plan plan = {.shift_step = 5000, .size = WM_ANY_SIZE};
    for (int rank = 0; rank < 2; rank++) {
        plan.path = rank ? "r1.db" : "r0.db";
        plan.rank = rank ? "1" : "0";
        plan.shift = rank ? IN_A_NEW_KERNEL : IN_COMMUNICATION;
        make(plan);
    }
    const char *message = shift_in("r0.db r1.db");
    assert_contains(message, "on rank 1: 100% of that is in kernels, with 100% in newcomer");
    assert_contains(message, "1 more followed it in communication");
}

static void the_windows_of_a_budget_are_no_shift(void **state)
{
    (void)state;
    struct workload steady = {.budget = 0.0004,
                              .launches = 8,
                              .kernel_ns = 50000,
                              .call_ns = 1000000,
                              .trace_ns = 1000,
                              .queue_ns = 1000000000,
                              .sample_ns = 10000000,
                              .most_bytes = 256000000};
    struct truth truth;
    for (unsigned seed = 1; seed <= (is_full_run() ? 9 : 3); seed++) {
        steady.seconds = seed < 3 ? 15 * seed * seed * seed : 400;
        run("rm -f steady.db");
        truth = simulate(&steady, seed, "steady.db");
        assert_lacks(run("warpmeter report steady.db")->out, "step_time_shift");
    }
    /* Its totals count more launches than have ids. */
    double launches = truth.launches[0] * 300 / truth.seconds;
    assert_near(launches_of(report_of("steady.db --from 50s --to 350s"), "k0"), launches,
                0.03 * launches);
}

static void throttling_is_read_from_nvml(void **state)
{
    (void)state;
    assert_int_equal(record_of("FAKE_CLOCK_REASONS=5", "", "launch k 1 1 sleep 700")->status, 0);
    assert_string_equal(
        run("sqlite3 warpmeter.db 'SELECT reason, sum(seconds) >= 0.49 FROM throttling GROUP BY 1'")
            ->out,
        "power_cap|1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shift_in_step_time_is_found_with_its_cause),
        cmocka_unit_test(many_shapes_or_a_restart_hide_no_shift),
        cmocka_unit_test(a_slow_spell_is_found_after_it_has_ended),
        cmocka_unit_test(a_shift_names_the_rank_that_the_others_wait_for),
        cmocka_unit_test(the_windows_of_a_budget_are_no_shift),
        cmocka_unit_test(throttling_is_read_from_nvml),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
