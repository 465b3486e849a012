/* The trace gives way to a program's own profiler and comes back, and follows new workers. */
#include "record/series.h"

/* Long enough for the trace to come back on a busy machine. */
#define REST " sleep 700 "

static const struct outcome *sampled(const char *settings, const char *options, const char *script)
{
    const struct outcome *outcome =
        run("%s warpmeter stat %s -- " PROGRAM " %s", settings, options, script);
    assert_lacks(outcome->err, "fake GPU:");
    assert_int_equal(outcome->status, 0);
    return outcome;
}

static double launches_of(json_t *report, const char *list, const char *name)
{
    return number_of(item_named(report, list, name), "launches");
}

static double value_of(json_t *report, const char *kernel, const char *metric)
{
    return number_of(metric_of(kernel_named(report, kernel), metric), "value");
}

static void both_profiles_are_whole_when_they_take_turns(void **state)
{
    (void)state;
    const struct outcome *outcome = sampled(
        "FAKE_SWITCHES=1", "-m duration," READS,
        "launch before 1000000 2 profile pytorch launch theirs 9000 3 end-profile flush" REST
        "push between launch between 1000000 4 pop profile pytorch launch theirs 9000 5 "
        "end-profile flush" REST "launch after 1000000 6 profiled destroy");
    assert_string_equal(outcome->out, "8\nthe profiler saw a context end\n");
    json_t *report = report_of("");
    assert_int_equal(count_of(report, "kernels"), 3);
    assert_int_equal(count_of(report, "findings"), 1);
    assert_contains(finding_of(report, "counters_busy"), "while that profiler runs");
    assert_near(launches_of(report, "kernels", "before"), 2, 0);
    assert_near(launches_of(report, "ranges", "between"), 4, 0);
    assert_near(value_of(report, "after", READS), 6e6, 6e4);
    assert_near(number_of(json_object_get(report, "trace"), "pauses"), 2, 0);
}

static void a_thread_that_waits_as_a_second_profile_begins_keeps_its_ranges(void **state)
{
    (void)state;
    sampled("", "-m duration",
            "profile pytorch end-profile flush" REST
            "profile-in 50 pytorch wait 500 end-profile flush" REST
            "push first launch k 9 3 pop push second launch k 9 5 pop");
    json_t *report = report_of("");
    assert_near(launches_of(report, "ranges", "first"), 3, 0);
    assert_near(launches_of(report, "ranges", "second"), 5, 0);
}

static void times_are_right_under_the_profilers_clock(void **state)
{
    (void)state;
    sampled("", "-m duration",
            "launch k 999000 1 profile pytorch end-profile flush" REST "launch after 999000 3");
    json_t *report = report_of("");
    assert_near(value_of(report, "after", "duration"), 3e-3, 3e-6);
    assert_near(number_of(json_object_get(report, "summary"), "end"), 30, 29.5);
}

static void a_pause_is_not_idle_time(void **state)
{
    (void)state;
    sampled("", "-m duration",
            "launch k 5000000 1 profile pytorch sleep 500 end-profile flush" REST
            "launch after 9 1");
    json_t *summary = json_object_get(report_of(""), "summary");
    assert_true(number_of(summary, "end") - number_of(summary, "start") > 1);
    assert_int_equal(count_of(summary, "idle"), 0);
}

static void each_way_of_ending_is_seen(void **state)
{
    (void)state;
    static const char *const ways[][2] = {{"subscribe", "subscribe"}, {"pytorch", "finalize"}};
    for (size_t i = 0; i < WM_COUNT_OF(ways); i++) {
        char *script =
            wm_format("profile %s launch theirs 9 3 end-profile %s" REST
                      "push r launch after 9 2 pop profile %s launch theirs 9 1 profiled",
                      ways[i][0], ways[i][1], ways[i][0]);
        assert_string_equal(sampled("", "-m duration", script)->out, "4\n");
        free(script);
        assert_near(launches_of(report_of(""), "ranges", "r"), 2, 0);
    }
}

static void a_graph_that_was_traced_outlives_the_profilers_teardown(void **state)
{
    (void)state;
    assert_string_equal(
        sampled(
            "", "-m duration",
            "stream 0 capture launch k 9 1 end-capture graph 1 profile pytorch launch theirs 9 3 "
            "end-profile finalize" REST "graph 2 profile pytorch launch theirs 9 1 profiled")
            ->out,
        "4\n");
    assert_near(launches_of(report_of(""), "kernels", "node"), 3, 0);
}

static void a_profiler_keeps_its_records_and_its_buffers(void **state)
{
    (void)state;
    assert_string_equal(sampled("", "-m duration",
                                "profile trace launch theirs 9 3 end-profile without-flush" REST
                                "launch unseen 9 1 profiled" REST
                                "launch ours 9 1 profile again launch theirs 9 2 profiled")
                            ->out,
                        "3\n5\n");
    json_t *report = report_of("");
    assert_int_equal(count_of(report, "kernels"), 1);
    assert_near(launches_of(report, "kernels", "ours"), 1, 0);
}

static void wrapped_ids_keep_their_own_ranges_and_sites(void **state)
{
    (void)state;
    /* The ids go round in leaps, and 5 is used twice. */
    sampled("", "-m duration --by line",
            "next-correlation 5 push first launch inside 9 3 pop sleep 400 "
            "next-correlation 2000000100 launch leap 9 1 sleep 400 "
            "next-correlation 4294967294 push across launch across 9 5 pop "
            "next-correlation 5 launch outside 9 1 launch-unseen");
    json_t *report = report_of("");
    assert_near(launches_of(report, "ranges", "first"), 3, 0);
    assert_near(launches_of(report, "ranges", "across"), 5, 0);
    assert_near(launches_of(report, "kernels", "outside"), 2, 0);
    assert_string_equal(run("sqlite3 warpmeter.db 'SELECT count(site), count(called_ns) FROM "
                            "per_launch WHERE kernel_name = \"outside\"'")
                            ->out,
                        "1|1\n");
}

static void a_graph_that_is_only_timed_keeps_its_time_past_the_wrap(void **state)
{
    (void)state;
    sampled("FAKE_MPS=1", "--exact -m duration",
            "stream 0 capture launch k 1000 1 end-capture next-correlation 5 graph 1" REST
            "next-correlation 2000000000 launch leap 9 1 next-correlation 5 launch-unseen");
    assert_value(kernel_named(report_of(""), "CUDA graph 1 (1 node)"), "duration", "measured",
                 2e-6);
}

static void forked_and_restarted_workers_are_followed(void **state)
{
    (void)state;
    sampled("FAKE_WORKERS=3 FAKE_SWITCHES=1", "-m " READS,
            "push work launch k 1000000 2 pop fork" REST "raise 9");
    json_t *report = report_of("");
    assert_near(launches_of(report, "ranges", "work"), 6, 0);
    assert_near(value_of(report, "k", READS), 6e6, 6e4);
    assert_int_equal(count_of(report, "findings"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_profiles_are_whole_when_they_take_turns),
        cmocka_unit_test(a_thread_that_waits_as_a_second_profile_begins_keeps_its_ranges),
        cmocka_unit_test(times_are_right_under_the_profilers_clock),
        cmocka_unit_test(a_pause_is_not_idle_time),
        cmocka_unit_test(each_way_of_ending_is_seen),
        cmocka_unit_test(a_graph_that_was_traced_outlives_the_profilers_teardown),
        cmocka_unit_test(a_profiler_keeps_its_records_and_its_buffers),
        cmocka_unit_test(wrapped_ids_keep_their_own_ranges_and_sites),
        cmocka_unit_test(a_graph_that_is_only_timed_keeps_its_time_past_the_wrap),
        cmocka_unit_test(forked_and_restarted_workers_are_followed),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
