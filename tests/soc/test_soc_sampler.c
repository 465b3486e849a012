/* The back end alone, polled by hand so that each change to a file falls between two samples. */
#include <unistd.h>

#include "base/clock.h"
#include "platform/meter.h"
#include "soc/boards.h"
#include "sources/sampler.h"

static struct {
    struct wm_sampler *sampler;
    struct wm_strings rest;
    struct wm_problem error;
    struct wm_problem finding;
    size_t events;
    int64_t covered_ns;
    /* Of the last event: a gap's cause, or a sample's length and values. */
    char cause[256];
    double seconds;
    double values[WM_SOC_COUNTERS];
} soc;

static void take_sample(void *argument, int64_t start_ns, int64_t end_ns, const double *values)
{
    (void)argument;
    assert_true(!soc.events++ || start_ns == soc.covered_ns);
    soc.covered_ns = end_ns;
    soc.seconds = (double)(end_ns - start_ns) / 1e9;
    *soc.cause = '\0';
    memcpy(soc.values, values, soc.sampler->timeline.request.counter_count * sizeof(*values));
}

static void take_gap(void *argument, int64_t end_ns, const char *cause)
{
    (void)argument;
    soc.events++;
    soc.covered_ns = end_ns;
    snprintf(soc.cause, sizeof(soc.cause), "%s", cause);
}

static void take_finding(void *argument, const struct wm_problem *problem)
{
    (void)argument;
    wm_problem_copy(&soc.finding, problem);
}

static int close_soc(void **state)
{
    (void)state;
    set_privileged(true);
    if (soc.sampler)
        soc.sampler->close(soc.sampler, NULL);
    wm_strings_clear(&soc.rest);
    wm_problem_clear(&soc.error);
    wm_problem_clear(&soc.finding);
    memset(&soc, 0, sizeof(soc));
    return 0;
}

static bool open_soc(const char *list)
{
    struct wm_strings lists = {(char **)&list, list != NULL};
    soc.sampler =
        wm_soc_open(&(struct wm_sampler_options){.metrics = &lists, .interval_ns = WM_MICROSECOND},
                    &soc.rest, &soc.error);
    return soc.sampler;
}

/* Waits for the next sample or gap. A busy machine may hold the test up, which makes a gap. */
static void step(void)
{
    static const struct wm_sample_sink sink = {NULL, take_sample, take_gap, take_finding};
    for (size_t before = soc.events; soc.events == before || strstr(soc.cause, "held up");) {
        wm_sleep(soc.sampler->poll_ns);
        soc.sampler->poll(soc.sampler, &sink);
    }
}

static double value_of(const char *counter)
{
    ptrdiff_t index = wm_request_find_counter(&soc.sampler->timeline.request, counter);
    assert_true(index >= 0);
    assert_string_equal(soc.cause, "");
    return soc.values[index];
}

static const struct wm_metric *metric(size_t index)
{
    assert_true(index < soc.sampler->timeline.request.metric_count);
    return &soc.sampler->timeline.request.metrics[index];
}

static void assert_note(size_t index, const char *part)
{
    char *notes = wm_strings_join(&metric(index)->notes, "; ");
    assert_contains(notes, part);
    free(notes);
}

static const char *info(const char *key)
{
    return json_string_value(json_object_get(soc.sampler->info, key));
}

static void a_board_says_what_its_figure_covers(void **state)
{
    (void)state;
    use_board("orin-nano");
    assert_true(open_soc(NULL));
    step();
    assert_about(value_of("dram_bandwidth"), 32e9, 1e-12);
    assert_about(value_of("gpu_load"), 99.9, 1e-12);
    assert_int_equal(soc.sampler->timeline.interval_ns, 20 * WM_MILLISECOND);
    assert_note(0, "whole SoC");
    assert_note(0, "lags");
    assert_note(0, "every 20.0 ms");
    assert_string_equal(soc.sampler->chip, "GA10B");
    assert_string_equal(info("board"), "Jetson Orin Nano 8 GB");
    assert_string_equal(info("board_peak_bandwidth"), "68000000000");
}

static void another_machine_is_left_to_the_gpu(void **state)
{
    (void)state;
    use_board("nano");
    run("rm -r board/proc");
    assert_false(open_soc("dram_bandwidth"));
    assert_int_equal(soc.error.reason, WM_OK);
}

static void the_kernel_knows_the_bus_better_than_the_table(void **state)
{
    use_board("orin-nano");
    run("cd " BOARD_DEBUG " && mkdir tegra_mc_utils && echo 4 >tegra_mc_utils/num_channel");
    assert_true(open_soc(NULL));
    step();
    assert_about(value_of("dram_bandwidth"), 16e9, 1e-12);
    assert_string_equal(info("board_peak_bandwidth"), "34000000000");

    close_soc(state);
    use_board("orin-nano");
    put(ORIN_CLOCK, "3199000000");
    assert_true(open_soc(NULL));
    assert_string_equal(info("board_peak_bandwidth"), "102368000000");
}

static void metrics_are_shared_out_between_the_soc_and_the_gpu(void **state)
{
    (void)state;
    use_board("orin-nano");
    assert_true(open_soc("gb=dram_bandwidth/1e9,sm_active,DRAM_BYTES,a=l2_bytes*2,b=a+1,twice=2*gb,"
                         "gb/sm_active,dram_read_bytes,pmsampling:mcc__dram_throughput_op_read,"
                         "dram__bytes.sum,cpu_read_bytes,dram_bandwith,1+("));
    char *rest = wm_strings_join(&soc.rest, ",");
    assert_string_equal(rest, "sm_active,a=l2_bytes*2,b=a+1");
    free(rest);
    const enum wm_reason reasons[] = {
        WM_OK,          WM_OK,          WM_OK,          WM_NOT_SCHEDULABLE, WM_WRONG_MODE,
        WM_SOC_COUNTER, WM_NOT_ON_CHIP, WM_NOT_ON_CHIP, WM_UNKNOWN_METRIC,  WM_BAD_EXPRESSION};
    assert_int_equal(soc.sampler->timeline.request.metric_count, WM_COUNT_OF(reasons));
    for (size_t i = 0; i < WM_COUNT_OF(reasons); i++)
        assert_int_equal(metric(i)->problem.reason, reasons[i]);
    assert_string_equal(metric(1)->formula, "dram_bandwidth * " WM_DURATION_COUNTER);
    assert_note(2, "whole SoC");
}

static void an_unknown_board_gives_percentages_until_its_width_is_given(void **state)
{
    use_board("unknown-orin");
    assert_true(open_soc("dram_bandwidth"));
    step();
    assert_contains(metric(0)->problem.message, "WARPMETER_BOARD");
    assert_string_equal(metric(1)->request, "emc_utilization");
    assert_about(value_of("emc_utilization"), 50, 1e-12);
    assert_null(info("board_peak_bandwidth"));

    close_soc(state);
    setenv("WARPMETER_BOARD", "256-bit", 1);
    assert_true(open_soc("dram_bandwidth"));
    step();
    assert_about(value_of("dram_bandwidth"), 64e9, 1e-12);
    assert_string_equal(soc.sampler->chip, "GA10B");

    close_soc(state);
    setenv("WARPMETER_BOARD", "orin", 1);
    assert_false(open_soc(NULL));
    assert_contains(soc.error.message, "WARPMETER_BOARD: 'orin'");
}

static void a_closed_debugfs_is_no_permission(void **state)
{
    use_board("orin-nano");
    run("chmod 0 " BOARD_DEBUG);
    set_privileged(false);
    assert_false(open_soc("dram_bandwidth"));
    assert_int_equal(soc.error.reason, WM_NO_PERMISSION);
    assert_contains(soc.error.alternatives->command, "sudo warpmeter");
    assert_true(open_soc(NULL));
    step();
    assert_int_equal(metric(1)->problem.reason, WM_NO_PERMISSION);
    assert_about(value_of("gpu_load"), 99.9, 1e-12);

    /* JetPack 4 and 5 show the activity to everyone, and the clock only to root. */
    close_soc(state);
    use_board("nano");
    run("chmod 0 " BOARD_DEBUG);
    set_privileged(false);
    assert_true(open_soc(NULL));
    step();
    assert_about(value_of("dram_bandwidth"), 6.4e9, 1e-12);
    assert_int_equal(metric(1)->problem.reason, WM_NO_PERMISSION);

    close_soc(state);
    use_board("orin-nano");
    run("rm -r " BOARD_DEBUG "/*");
    assert_false(open_soc("dram_bandwidth"));
    assert_int_equal(soc.error.reason, WM_NO_PERMISSION);
    assert_contains(soc.error.alternatives->command, "mount -t debugfs");
    run("mkdir " BOARD_DEBUG "/clk");
    assert_false(open_soc("dram_bandwidth"));
    assert_int_equal(soc.error.reason, WM_UNSUPPORTED_PLATFORM);
}

static void a_bad_file_makes_a_gap_until_it_recovers(void **state)
{
    (void)state;
    use_board("orin-nano");
    assert_true(open_soc(NULL));
    const char *const cases[][4] = {
        {ORIN_ACTIVITY, NULL, "cactmon/mc_all vanished", "1000000"},
        {ORIN_ACTIVITY, "busy\n", "held no number", "1000000"},
        {ORIN_ACTIVITY, "4294967295\n", "impossible", "1000000"},
        {ORIN_CLOCK, "0\n", "emc/rate held an impossible", "2000000000"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        step();
        assert_about(value_of("emc_utilization"), 50, 1e-12);
        if (cases[i][1])
            put(cases[i][0], cases[i][1]);
        else
            unlink(cases[i][0]);
        step();
        assert_contains(soc.cause, cases[i][2]);
        put(cases[i][0], cases[i][3]);
    }
    unlink(ORIN_LOAD);
    put(ORIN_CLOCK, "204000000");
    step();
    assert_true(isnan(value_of("gpu_load")));
    assert_about(value_of("emc_utilization"), 100, 1e-12);
    assert_contains(soc.finding.message, "lack gpu_load");
}

static void a_gap_before_the_first_sample_is_a_finding(void **state)
{
    (void)state;
    use_board("nano");
    put("board/sys/kernel/actmon_avg_activity/mc_all", "?");
    assert_true(open_soc(NULL));
    step();
    assert_int_equal(soc.finding.reason, WM_SAMPLES_LOST);
}

/* The counters and the clock are read one after the other, so a busy machine can spoil a sample. */
static void await_rate(const char *counter, double expected, bool is_count)
{
    double rate = NAN;
    for (int tries = 0; tries < 200 && !(fabs(rate - expected) <= 0.02 * expected); tries++) {
        step();
        rate = value_of(counter) / (is_count ? soc.seconds : 1);
    }
    assert_about(rate, expected, 0.02);
}

static void thor_counts_bytes_by_source(void **state)
{
    (void)state;
    need_perf_events();
    use_board("thor-pmu");
    assert_true(open_soc("dram_bandwidth,dram_read_bytes"));
    await_rate("dram_bandwidth", 2e9, false);
    await_rate("emc_utilization", 100 * 2e9 / (4266e6 * 64), false);
    await_rate("cpu_read_bytes", 1e9, true);
    await_rate("gpu_write_bytes", 0, true);
    assert_note(0, "does not lag");
    assert_string_equal(metric(1)->formula, "soc_read_bytes");
}

static void thor_without_its_pmu_invents_no_split(void **state)
{
    (void)state;
    use_board("thor-pmu");
    put("board/sys/bus/event_source/devices/nvidia_ucf_pmu_0/type", "2000000000");
    assert_true(open_soc("dram_bandwidth,dram_read_bytes"));
    step();
    assert_about(value_of("dram_bandwidth"), 136.512e9, 1e-12);
    assert_note(0, "unconfirmed on Thor");
    assert_contains(metric(1)->problem.message, "nvidia_ucf_pmu_0");
}

static void grace_leaves_dram_to_the_gpu(void **state)
{
    need_perf_events();
    use_board("grace");
    assert_true(open_soc("dram_bandwidth,cpu_read_bytes,dram_read_bytes"));
    assert_int_equal(soc.rest.count, 2);
    assert_null(soc.sampler->info);
    await_rate("cpu_read_bytes", 32e9, true);
    await_rate("gpu_read_bytes", 2e9, true);

    close_soc(state);
    if (strtol(run("cat /proc/sys/kernel/perf_event_paranoid")->out, NULL, 10) < 1)
        return;
    set_privileged(false);
    assert_false(open_soc(NULL));
    assert_int_equal(soc.error.reason, WM_OK);
    assert_false(open_soc("cpu_read_bytes"));
    assert_int_equal(soc.error.reason, WM_NO_PERMISSION);
}

#define TEST(name) cmocka_unit_test_teardown(name, close_soc)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_board_says_what_its_figure_covers),
        TEST(another_machine_is_left_to_the_gpu),
        TEST(the_kernel_knows_the_bus_better_than_the_table),
        TEST(metrics_are_shared_out_between_the_soc_and_the_gpu),
        TEST(an_unknown_board_gives_percentages_until_its_width_is_given),
        TEST(a_closed_debugfs_is_no_permission),
        TEST(a_bad_file_makes_a_gap_until_it_recovers),
        TEST(a_gap_before_the_first_sample_is_a_finding),
        TEST(thor_counts_bytes_by_source),
        TEST(thor_without_its_pmu_invents_no_split),
        TEST(grace_leaves_dram_to_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
