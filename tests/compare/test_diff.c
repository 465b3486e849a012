#include "compare/sketch.h"

#include "analysis/diff/diff_parts.h"

#define COUNTERS TIME " " BYTES " " HIT_RATE
#define DURATION "kernels/0/metrics/duration/"

static json_t *diff(const char *options, int status)
{
    const struct outcome *outcome = run("warpmeter diff old.db new.db --json %s", options);
    if (outcome->status != status)
        fail_msg("diff %s gave %d: %s%s", options, outcome->status, outcome->out, outcome->err);
    assert_non_null(outcome->json);
    return outcome->json;
}

static void one_kernel(const char *path, int count, double seconds, double bytes, double hit_rate)
{
    begin(path, H100, COUNTERS);
    launches("k", 1, count, seconds, bytes, hit_rate);
    end();
}

static void the_gate_knows_which_way_is_worse(void **state)
{
    (void)state;
    one_kernel("old.db", 3, 1.0, 100, 80);
    one_kernel("new.db", 3, 1.1, 50, 40);
    json_t *result = diff("", 0);
    assert_number(result, DURATION "change", 10);
    assert_text(result, DURATION "judgement", "worse");
    assert_text(result, "kernels/0/metrics/" BYTES "/judgement", "better");
    assert_text(diff("--fail-above 5%", 3), "gate/worse/0", "duration of k: +10.0%");
    diff("--fail-above 10%", 0);
    diff("--fail-above 5% -m dram_read_bytes", 0);
    diff("--fail-above 5% -m dram_read_bytes,duration", 3);
    diff("--fail-above 20% -m l2_hit_rate", 3);
    assert_int_equal(run("warpmeter diff new.db old.db --fail-above 0")->status, 0);
    assert_int_equal(run("warpmeter diff new.db old.db --fail-above 5 -m " BYTES)->status, 3);
}

static void a_rise_from_zero_has_no_percentage_and_fails(void **state)
{
    (void)state;
    one_kernel("old.db", 1, 1, 0, 80);
    one_kernel("new.db", 1, 1, 64, 80);
    json_t *result = diff("--fail-above 500% -m " BYTES, 3);
    assert_true(json_is_null(at(result, "kernels/0/metrics/" BYTES "/change")));
}

static void the_number_and_mix_of_launches_do_not_mislead(void **state)
{
    (void)state;
    one_kernel("old.db", 10, 1.0, 100, 80);
    one_kernel("new.db", 30, 1.0, 100, 80);
    assert_number(diff("--fail-above 0 -m duration," BYTES, 0), "kernels/0/new/launches", 30);
    one_kernel("new.db", 2, 1.2, 100, 80);
    assert_number(diff("--fail-above 5%", 3), DURATION "change", 20);

    begin("old.db", "", TIME);
    launches("k", 1, 9, 1);
    launches("k", 100, 1, 100);
    end();
    for (int percent = 0; percent <= 10; percent += 10) {
        begin("new.db", "", TIME);
        launches("k", 1, 2, 1 + percent / 100.0);
        launches("k", 100, 8, 100 + percent);
        end();
        assert_number(diff("--fail-above 5%", percent ? 3 : 0), DURATION "change", percent);
    }
}

static void a_retuned_launch_is_compared_all_the_same(void **state)
{
    (void)state;
    one_kernel("old.db", 4, 1.0, 100, 80);
    begin("new.db", "", TIME);
    launches("k", 1, 2, 1);
    launches("k", 2, 2, 2);
    end();
    assert_number(diff("--fail-above 5%", 3), DURATION "change", 50);
}

static void noise_is_shown_and_does_not_fail(void **state)
{
    (void)state;
    for (int repeats = 1; repeats <= 100; repeats *= 100) {
        for (int age = 0; age < 2; age++) {
            begin(age ? "new.db" : "old.db", "", TIME);
            for (int i = 0; i < 3; i++)
                launches("k", 1, repeats, 80 + 20 * i + 10 * age);
            end();
        }
        json_t *result = diff("--fail-above 5%", repeats == 1 ? 0 : 3);
        assert_text(result, DURATION "judgement", repeats == 1 ? "noise" : "worse");
        assert_number(result, DURATION "old/spread", sqrt(800.0 * repeats / (3 * repeats - 1)));
        assert_number(result, "gate/within_noise", repeats == 1);
    }
}

static void a_missing_value_is_no_zero_and_fails_the_gate(void **state)
{
    (void)state;
    one_kernel("old.db", 1, 1.0, 100, 80);
    one_kernel("new.db", 1, 1.0, NAN, 80);
    json_t *bytes = at(diff("", 0), "kernels/0/metrics/" BYTES);
    assert_text(bytes, "judgement", "not_compared");
    assert_true(json_is_null(at(bytes, "change")) && json_is_null(at(bytes, "new/value")));
    assert_text(diff("--fail-above 5%", 3), "gate/undecided/0",
                BYTES " of k is missing in the new file");
    assert_lacks(run("warpmeter diff old.db new.db")->out, "-100");
    diff("--strict", 3);
    diff("--fail-above 5% -m duration", 0);
    diff("--fail-above 5% -m duration,no_such_metric", 3);

    begin("new.db", "", BYTES);
    launches("k", 1, 1, 100);
    end();
    assert_contains(text_of(at(diff("--fail-above 5%", 3), DURATION "new"), "state"), "missing");
}

static void a_suspect_value_is_no_zero_and_fails_the_gate(void **state)
{
    (void)state;
    for (int age = 0; age < 2; age++) {
        begin(age ? "new.db" : "old.db", H100, TIME);
        traced("k", 0, 4);
        double load = age ? 0 : 90;
        series("sm__cycles_active" OF_PEAK, load, load, load, load);
        end();
    }
    json_t *result = diff("--fail-above 5% -m sm_active", 3);
    assert_text(result, "kernels/0/metrics/sm_active/new/state", "suspect");
    assert_text(result, "kernels/0/metrics/sm_active/judgement", "not_compared");
    assert_text(result, "series/0/judgement", "not_compared");
    diff("--fail-above 5%", 3);
}

static void a_run_that_broke_off_fails_the_gate(void **state)
{
    (void)state;
    one_kernel("old.db", 9, 1.0, 100, 80);
    static const char *const changes[] = {"INSERT INTO info VALUES ('signal', 11)",
                                          "DELETE FROM info WHERE key = 'complete'",
                                          "DELETE FROM launches"};
    for (size_t i = 0; i < WM_COUNT_OF(changes); i++) {
        run("cp old.db new.db; sqlite3 new.db \"%s\"", changes[i]);
        assert_int_equal(count_of(at(diff("--fail-above 5%", 3), "gate"), "undecided"), 1);
    }
}

static void kernels_come_and_go(void **state)
{
    (void)state;
    begin("old.db", "", TIME);
    launches("k", 1, 1, 10);
    launches("before", 1, 1, 2);
    end();
    for (int seconds = 2; seconds <= 4; seconds += 2) {
        begin("new.db", "", TIME);
        launches("k", 1, 3, 10);
        launches("after", 1, 3, seconds);
        end();
        json_t *result = diff("--fail-above 5%", seconds == 2 ? 0 : 3);
        assert_text(kernel_named(result, "after"), "status", "added");
        assert_text(kernel_named(result, "before"), "status", "removed");
        assert_text(kernel_named(result, "after"), "metrics/duration/judgement", "not_compared");
    }
    assert_contains(run("warpmeter diff old.db new.db")->out,
                    "Went (only in the old file):\n  before  (1 launch, 2 s)");
}

static void portable_names_compare_across_tools(void **state)
{
    (void)state;
    begin("old.db", "format=nvprof chip=GP104", "dram_read_transactions flop_count_sp");
    launches("void add<float>(float const *)", 0, 2, 10, 7);
    end();
    begin("new.db", H100, TIME " dram_read_bytes=" BYTES);
    launches("add<float>(float const*)", 1, 5, 1, 480);
    end();
    json_t *result = diff("", 0);
    assert_number(result, "kernels/0/metrics/dram_read_bytes/old/value", 320);
    assert_number(result, "kernels/0/metrics/dram_read_bytes/change", 50);
    assert_text(result, "old/unshared_metrics/0", "flop_count_sp");
    diff("-m dram_read_bytes --fail-above 60%", 0);
}

static void series_are_compared(void **state)
{
    (void)state;
    begin("old.db", "", "");
    series(BYTES, 10, 10, 10, 10);
    series(HIT_RATE, 80, 80);
    end();
    begin("new.db", "", "");
    series(BYTES, 20, 20);
    series(BYTES, 5, 5);
    series(HIT_RATE, NAN, NAN);
    end();
    json_t *result = diff("--fail-above 30%", 3);
    assert_number(result, "series/0/change", 25);
    assert_text(result, "series/1/judgement", "not_compared");
    diff("--fail-above 30% -m " BYTES, 0);
    diff("--fail-above 20% -m " BYTES, 3);
}

static void wrong_use_is_refused(void **state)
{
    (void)state;
    one_kernel("old.db", 1, 1, 1, 1);
    static const char *const limits[] = {"", "x", "-5%", "5%%", "0.05", "nan", "inf%", "5,5%"};
    for (size_t i = 0; i < WM_COUNT_OF(limits); i++)
        assert_int_equal(run("warpmeter diff old.db old.db --fail-above='%s'", limits[i])->status,
                         2);
    assert_int_equal(run("warpmeter diff old.db")->status, 2);
    assert_int_equal(run("warpmeter diff old.db old.db old.db")->status, 2);
    const struct outcome *outcome = run("warpmeter diff old.db gone.db --fail-above 5%%");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "gone.db");
}

static void warmed_up(const char *path, int slow, double first, int count, double later)
{
    begin(path, "", TIME);
    launches("k", 1, slow, first);
    for (int i = 0; i < count; i++)
        launches("k", 1, 1, later * (1 + i % 3 / 100.0));
    end();
}

static void outliers_hide_no_change(void **state)
{
    (void)state;
    static const struct {
        int slow, count;
        double first[2];
    } runs[] = {{1, 99, {50, 50}}, {1, 99, {1e6, 1e6}},  {1, 99, {900, 50}},
                {1, 3, {50, 50}},  {12, 87, {400, 400}}, {1, 999, {5e3, 5e3}}};
    for (size_t i = 0; i < WM_COUNT_OF(runs); i++) {
        warmed_up("old.db", runs[i].slow, runs[i].first[0], runs[i].count, 1);
        warmed_up("new.db", runs[i].slow, runs[i].first[1], runs[i].count, 2);
        json_t *result = diff("--fail-above 5%", 3);
        assert_text(result, DURATION "judgement", "worse");
        assert_number(result, DURATION "typical_change", 100);
        assert_true(number_of(at(result, DURATION "old"), "spread") < 0.02);
    }
    assert_contains(run("warpmeter diff old.db new.db")->out, "+100.0% without the outlying");

    /* One stray launch is noise, and many are a change. */
    warmed_up("old.db", 0, 0, 99, 1);
    warmed_up("new.db", 1, 50, 99, 1);
    assert_text(diff("--fail-above 5%", 0), DURATION "judgement", "noise");
    warmed_up("new.db", 15, 50, 99, 1);
    diff("--fail-above 5%", 3);
}

static void time_in_a_new_shape_counts(void **state)
{
    (void)state;
    static const struct {
        int went, came, status;
        double seconds;
    } runs[] = {{0, 5, 3, 90}, {1, 400, 3, 0.5}, {0, 5, 0, 0.01}, {1, 2, 0, 0.5}};
    for (size_t i = 0; i < WM_COUNT_OF(runs); i++) {
        begin("old.db", "", TIME);
        launches("k", 1, 10, 1);
        launches("k", 3, runs[i].went, 1);
        end();
        begin("new.db", "", TIME);
        launches("k", 1, 10, 1);
        launches("k", 2, runs[i].came, runs[i].seconds);
        end();
        assert_text(diff("--fail-above 5%", runs[i].status), DURATION "judgement", "same");
    }
}

static void a_symptom_is_neither_better_nor_worse(void **state)
{
    (void)state;
    one_kernel("old.db", 3, 1, 100, 40);
    one_kernel("new.db", 3, 3, 100, 80);
    assert_text(diff("", 0), "kernels/0/metrics/" HIT_RATE "/judgement", "changed");
    assert_text(diff("-m l2_hit_rate", 0), "kernels/0/metrics/l2_hit_rate/judgement", "changed");
    one_kernel("new.db", 3, 0.5, 100, 20);
    assert_text(diff("", 0), "kernels/0/metrics/" HIT_RATE "/judgement", "changed");
    diff("-m l2_hit_rate --fail-above 5%", 3);
    one_kernel("new.db", 3, 1, 100, 80);
    assert_text(diff("", 0), "kernels/0/metrics/" HIT_RATE "/judgement", "better");
}

static void a_solved_values_interval_counts_as_noise(void **state)
{
    (void)state;
    static const struct wm_diff_metric bytes = {.better = WM_BETTER_LOWER};
    for (int reach = 2; reach <= 20; reach *= 10) {
        struct wm_change change = {.metric = &bytes};
        for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++) {
            double number = 100 + 10 * age;
            change.readings[age] = (struct wm_reading){.value = {.state = WM_ESTIMATED,
                                                                 .number = number,
                                                                 .has_interval = true,
                                                                 .low = number - reach,
                                                                 .high = number + reach},
                                                       .all = {number, age ? 1 : NAN, 1e6}};
        }
        wm_judge_change(&change, NAN);
        assert_int_equal(change.judgement, reach == 2 ? WM_WORSE : WM_NOISE);
    }
}

static void a_sampled_run_is_told_from_a_counted_one(void **state)
{
    (void)state;
    one_kernel("old.db", 1, 4e-3, 400, 80);
    for (int length = 4; length <= 8; length += 4) {
        begin("new.db", H100 " stat=sampled", TIME);
        for (int start = 0; start < length; start += 4)
            traced("k", start, start + 4);
        add_series(BYTES, length, (double[]){100, 100, 100, 100, 100, 100, 100, 100});
        end();
        /* The first time against a counted run, and then against a shorter sampled one. */
        json_t *result = diff("--fail-above 5% -m dram_read_bytes", 0);
        assert_int_equal(json_is_true(at(result, "methods_differ")), length == 4);
        assert_int_equal(!!strstr(run("warpmeter diff old.db new.db")->out, "new one sampled"),
                         length == 4);
        run("mv new.db old.db");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gate_knows_which_way_is_worse),
        cmocka_unit_test(a_rise_from_zero_has_no_percentage_and_fails),
        cmocka_unit_test(the_number_and_mix_of_launches_do_not_mislead),
        cmocka_unit_test(a_retuned_launch_is_compared_all_the_same),
        cmocka_unit_test(noise_is_shown_and_does_not_fail),
        cmocka_unit_test(a_missing_value_is_no_zero_and_fails_the_gate),
        cmocka_unit_test(a_suspect_value_is_no_zero_and_fails_the_gate),
        cmocka_unit_test(a_run_that_broke_off_fails_the_gate),
        cmocka_unit_test(kernels_come_and_go),
        cmocka_unit_test(portable_names_compare_across_tools),
        cmocka_unit_test(series_are_compared),
        cmocka_unit_test(wrong_use_is_refused),
        cmocka_unit_test(outliers_hide_no_change),
        cmocka_unit_test(time_in_a_new_shape_counts),
        cmocka_unit_test(a_symptom_is_neither_better_nor_worse),
        cmocka_unit_test(a_solved_values_interval_counts_as_noise),
        cmocka_unit_test(a_sampled_run_is_told_from_a_counted_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
