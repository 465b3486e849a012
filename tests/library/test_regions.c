#include "library/fixture.h"

#include <math.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define PERCENT "dram__bytes_read.sum.pct_of_peak_sustained_elapsed"
#define SESSION(...)                                                                               \
    (&(struct warpmeter_session_options){sizeof(struct warpmeter_session_options), __VA_ARGS__})
#define READING(...)                                                                               \
    (&(struct warpmeter_read_options){sizeof(struct warpmeter_read_options), __VA_ARGS__})

static struct warpmeter_session *session;
static struct warpmeter_results *results;

static void open_with(const char *metrics, const struct warpmeter_session_options *options)
{
    session = warpmeter_open(metrics, options);
    if (!session)
        fail_msg("%s", warpmeter_error()->message);
}

static void region(const char *name, uint64_t work)
{
    assert_int_equal(warpmeter_begin(session, name), 0);
    launch(work);
    assert_int_equal(warpmeter_end(session), 0);
}

static size_t read_rows(const struct warpmeter_read_options *options)
{
    warpmeter_free(results);
    results = warpmeter_read(session, options);
    assert_non_null(results);
    return warpmeter_summary_of(results)->row_count;
}

static void assert_measured(const char *row, const char *metric, double expected)
{
    const struct warpmeter_value *value = warpmeter_find(results, row, metric);
    if (value->state != WARPMETER_MEASURED || fabs(value->number - expected) > 1e-9 * expected)
        fail_msg("%s of %s is %g, not %g: %s", metric, row, value->number, expected,
                 value->problem ? value->problem->message : warpmeter_state_name(value->state));
}

static const struct warpmeter_problem *assert_missing(const char *row, const char *metric,
                                                      const char *reason, const char *words)
{
    const struct warpmeter_value *value = warpmeter_find(results, row, metric);
    assert_string_equal(warpmeter_state_name(value->state), "missing");
    assert_true(isnan(value->number));
    assert_string_equal(value->problem->reason, reason);
    assert_contains(value->problem->message, words);
    return value->problem;
}

static void assert_error(bool failed, const char *reason, const char *words)
{
    assert_true(failed);
    assert_string_equal(warpmeter_error()->reason, reason);
    assert_contains(warpmeter_error()->message, words);
}

static int clean_up(void **context)
{
    static const char *const variables[] = {"FAKE_FAIL", "FAKE_CALLS", "FAKE_GPUS",
                                            "WARPMETER_RUN"};
    for (size_t i = 0; i < WM_COUNT_OF(variables); i++)
        unsetenv(variables[i]);
    warpmeter_free(results);
    warpmeter_close(session);
    results = NULL;
    session = NULL;
    fake_context_use(*context);
    return 0;
}

static void test_a_region_holds_its_own_launches(void **state)
{
    (void)state;
    open_with("dram_read_bytes,twice=2*" BYTES ",dram__bytes_reed.sum", NULL);
    launch(1000);
    warpmeter_begin(session, "two");
    launch(30);
    fake_launch(&(struct fake_kernel){.work = 12}, 1, &(struct fake_stream){0});
    warpmeter_end(session);
    launch(1000);
    region("empty", 0);
    assert_int_equal(read_rows(NULL), 2);
    assert_measured("two", "dram_read_bytes", 42);
    assert_measured("two", "twice", 84);
    assert_measured("two", "duration", 1042e-9);
    assert_measured("empty", "dram_read_bytes", 0);
    const struct warpmeter_problem *typo =
        assert_missing("two", "dram__bytes_reed.sum", "unknown_metric", "no chip");
    assert_string_equal(typo->alternatives[0].metric, BYTES);
    assert_missing("three", "twice", "not_collected", "no row");
    assert_missing("two", "thrice", "not_collected", "no metric");
    assert_int_equal(read_rows(NULL), 0);
}

static void test_regions_share_passes(void **state)
{
    (void)state;
    setenv("FAKE_CALLS", "calls", 1);
    open_with(BYTES, SESSION(.batch = 10));
    for (uint64_t i = 0; i < 25; i++)
        region("step", i);
    assert_int_equal(read_rows(READING(.per_launch = 1, .output = "saved.db")), 25);
    for (size_t i = 0; i < 25; i++)
        assert_true(warpmeter_value_at(results, i, 1)->number == (double)i);
    assert_string_equal(run("grep -c 'BeginPass\\|RangeProfilerStart' calls")->out, "3\n");
    assert_contains(run("unset FAKE_CALLS; warpmeter report saved.db --csv")->out, ",300,");
}

static void test_nested_regions_count_towards_those_around_them(void **state)
{
    (void)state;
    open_with(BYTES "," PERCENT, SESSION(.batch = 3));
    warpmeter_begin(session, "step");
    launch(1);
    region("layer", 10);
    region("layer", 100);
    launch(1000);
    warpmeter_end(session);
    assert_int_equal(read_rows(NULL), 2);
    assert_measured("step", BYTES, 1111);
    assert_measured("step", PERCENT, 50);
    assert_measured("step/layer", BYTES, 110);
    assert_int_equal(warpmeter_row_at(results, 1)->launches, 2);
}

static void test_measure_repeats_for_each_pass(void **state)
{
    (void)state;
    open_with(BYTES "," ADDS, NULL);
    struct fake_kernel kernel = {.work = 7};
    region("once", 5);
    for (int i = 0; i < 2; i++)
        assert_int_equal(warpmeter_measure(session, "repeated", launch_kernel, &kernel), 0);
    region("once", 5);
    read_rows(NULL);
    assert_int_equal(warpmeter_summary_of(results)->passes, 2);
    assert_int_equal(kernel.runs, 4);
    assert_measured("repeated", BYTES, 14);
    assert_measured("repeated", ADDS, 14);
    assert_measured("once", BYTES, 10);
    const struct warpmeter_problem *why = assert_missing("once", ADDS, "not_collected", "passes");
    assert_contains(why->alternatives[0].command, "warpmeter_measure");
}

static void test_the_first_metric_gets_the_one_pass(void **state)
{
    static const char *const lists[] = {ADDS, (ADDS "," BYTES), ("duration," ADDS)};
    for (size_t i = 0; i < WM_COUNT_OF(lists); i++) {
        open_with(lists[i], NULL);
        warpmeter_begin(session, "outer");
        region("inner", 5);
        warpmeter_end(session);
        read_rows(NULL);
        assert_measured("outer", ADDS, 5);
        assert_int_equal(warpmeter_summary_of(results)->passes, i ? 2 : 1);
        clean_up(state);
    }
}

static void test_a_counter_of_several_passes_needs_measure(void **state)
{
    (void)state;
    open_with("lts__t_sector_hit_rate.pct", NULL);
    region("once", 5);
    warpmeter_measure(session, "repeated", launch_kernel, &(struct fake_kernel){.work = 7});
    read_rows(NULL);
    assert_missing("once", "lts__t_sector_hit_rate.pct", "not_collected", "several passes");
    assert_measured("repeated", "lts__t_sector_hit_rate.pct", 50);
}

static int launch_graph(void *argument)
{
    (void)argument;
    fake_graph_launch(&(struct fake_kernel){.work = 8}, NULL);
    return 0;
}

static void test_a_graph_leaves_sass_counters_missing(void **state)
{
    open_with(BYTES "," ADDS, NULL);
    warpmeter_measure(session, "graph", launch_graph, NULL);
    launch_graph(NULL);
    warpmeter_measure(session, "kernel", launch_kernel, &(struct fake_kernel){.work = 2});
    read_rows(NULL);
    assert_measured("graph", BYTES, 8);
    assert_missing("graph", ADDS, "not_collected", "CUDA graph");
    assert_measured("kernel", ADDS, 2);
    clean_up(state);

    setenv("FAKE_FAIL", "cuptiSubscribe:39:0", 1);
    open_with(ADDS, NULL);
    region("kernel", 2);
    read_rows(NULL);
    assert_measured("kernel", ADDS, 2);
    assert_contains(warpmeter_finding_at(results, 0)->message, "would go unnoticed");
}

static int misbehave(void *argument)
{
    (void)argument;
    assert_error(warpmeter_begin(session, "inside") != 0, "bad_usage", "must not use the session");
    return 9;
}

static void test_work_that_fails_costs_only_its_own_region(void **state)
{
    static const char *const lists[] = {BYTES, BYTES "," ADDS};
    for (size_t i = 0; i < WM_COUNT_OF(lists); i++) {
        open_with(lists[i], NULL);
        region("before", 1);
        assert_error(warpmeter_measure(session, "bad", misbehave, NULL) != 0, "not_collected",
                     "returned 9 in pass 1");
        warpmeter_measure(session, "after", launch_kernel, &(struct fake_kernel){.work = 2});
        read_rows(NULL);
        assert_measured("before", BYTES, 1);
        assert_missing("bad", BYTES, "not_collected", "returned 9");
        assert_measured("after", BYTES, 2);
        clean_up(state);
    }
}

static void test_any_failed_call_leaves_values_right_or_explained(void **state)
{
    static const char *const range_calls[] = {"cuptiRangeProfilerEnable",
                                              "cuptiRangeProfilerGetCounterDataSize",
                                              "cuptiRangeProfilerCounterDataImageInitialize",
                                              "cuptiRangeProfilerSetConfig",
                                              "cuptiRangeProfilerStart",
                                              "cuptiRangeProfilerStop",
                                              "cuptiRangeProfilerPushRange",
                                              "cuptiRangeProfilerPopRange",
                                              "cuptiRangeProfilerDecodeData",
                                              NULL};
    static const char *const legacy_calls[] = {"cuCtxSynchronize",
                                               "cuptiProfilerBeginSession",
                                               "cuptiProfilerSetConfig",
                                               "cuptiProfilerBeginPass",
                                               "cuptiProfilerEndPass",
                                               "cuptiProfilerEnableProfiling",
                                               "cuptiProfilerPushRange",
                                               "cuptiProfilerPopRange",
                                               "cuptiProfilerDisableProfiling",
                                               "NVPW_CounterData_GetNumRanges",
                                               "cuptiProfilerFlushCounterData",
                                               NULL};
    bool is_rubin = getenv("FAKE_RUBIN");
    const char *const *calls = is_rubin ? range_calls : legacy_calls;
    open_with(BYTES "," ADDS, NULL);
    for (size_t i = 0; calls[i]; i++) {
        char *plan = wm_format("%s:999:0", calls[i]);
        setenv("FAKE_FAIL", plan, 1);
        free(plan);
        struct fake_kernel kernel = {.work = 3};
        assert_int_equal(warpmeter_measure(session, "measured", launch_kernel, &kernel), 0);
        assert_true(kernel.runs > 0);
        region("begun", 3);
        read_rows(NULL);
        assert_missing("measured", ADDS, "not_collected", calls[i]);
        assert_missing("begun", BYTES, "not_collected", calls[i]);

        unsetenv("FAKE_FAIL");
        region("later", 4);
        read_rows(NULL);
        assert_measured("later", BYTES, 4);
    }
    clean_up(state);
    setenv("FAKE_FAIL", "cuptiProfilerSetConfig:35:0,cuptiRangeProfilerSetConfig:35:0", 1);
    assert_error(!warpmeter_open(NULL, NULL), "no_permission", "ProfilerSetConfig");
    assert_true(warpmeter_error()->alternative_count > 0);
}

static void test_misuse_is_refused(void **state)
{
    (void)state;
    assert_error(!warpmeter_open(BYTES, SESSION(.batch = 5000)), "bad_usage", "at most 4096");
    assert_error(warpmeter_begin(NULL, "x") && warpmeter_end(NULL) && !warpmeter_read(NULL, NULL),
                 "bad_usage", "at most 4096");
    open_with(BYTES, NULL);
    assert_error(!warpmeter_open(BYTES, NULL), "counters_busy", "close that one first");
    assert_error(warpmeter_end(session), "bad_usage", "no region is open");
    assert_error(warpmeter_begin(session, NULL), "bad_usage", "needs a name");
    assert_error(warpmeter_measure(session, "x", NULL, NULL), "bad_usage", "NULL");
    region("kept", 1);
    assert_error(!warpmeter_read(session, READING(.rows = 7)), "bad_usage", "warpmeter_rows");
    assert_int_equal(read_rows(NULL), 1);
    for (int depth = 0; depth < 64; depth++)
        assert_int_equal(warpmeter_begin(session, "deep"), 0);
    assert_error(warpmeter_begin(session, "deep"), "bad_usage", "warpmeter_end lacking");
    assert_error(!warpmeter_read(session, NULL), "bad_usage", "still open");
    assert_error(warpmeter_measure(session, "x", misbehave, NULL), "bad_usage", "still open");
}

static void *count_on_gpu(void *gpu)
{
    struct warpmeter_session *own = warpmeter_open(BYTES, SESSION(.device = *(int *)gpu));
    for (int i = 0; i < 200; i++) {
        warpmeter_begin(own, "idle");
        warpmeter_end(own);
    }
    struct warpmeter_results *read = warpmeter_read(own, NULL);
    warpmeter_close(own);
    return read;
}

static void test_threads_without_a_context_count_a_gpu_each(void **state)
{
    (void)state;
    setenv("FAKE_GPUS", "3", 1);
    int gpus[] = {0, 1, 2};
    pthread_t threads[WM_COUNT_OF(gpus)];
    for (size_t i = 0; i < WM_COUNT_OF(gpus); i++)
        pthread_create(&threads[i], NULL, count_on_gpu, &gpus[i]);
    for (size_t i = 0; i < WM_COUNT_OF(gpus); i++) {
        warpmeter_free(results);
        pthread_join(threads[i], (void **)&results);
        assert_measured("idle", "duration", 200e-6);
    }
    fake_context_use(NULL);
    assert_error(!warpmeter_open(BYTES, SESSION(.device = 3)), "no_device", "no CUDA device 3");
}

static void test_a_forked_child_leaves_the_session_alone(void **state)
{
    (void)state;
    open_with(BYTES, NULL);
    region("parent", 1);
    if (fork() == 0) {
        const struct warpmeter_value *value =
            warpmeter_find(warpmeter_read(session, NULL), "parent", BYTES);
        warpmeter_close(session);
        _exit(!value->problem || !strstr(value->problem->message, "parent process"));
    }
    int status;
    wait(&status);
    assert_int_equal(status, 0);
    read_rows(NULL);
    assert_measured("parent", BYTES, 1);
}

/* As a program of its own, for the test below. */
static int count_and_say(void)
{
    void *context;
    start_fake_gpu(&context);
    session = warpmeter_open(BYTES "," ADDS, NULL);
    warpmeter_measure(session, "work", launch_kernel,
                      &(struct fake_kernel){.symbol = "copy", .work = 6});
    results = warpmeter_read(session, NULL);
    puts(warpmeter_find(results, "work", BYTES)->problem->reason);
    return clean_up(&context);
}

static void test_under_stat_the_command_keeps_the_counters(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("WARPMETER_CUPTI=" WM_BINARY_DIR
            "/tests/fake/cupti warpmeter stat --exact --strict -m " BYTES " -- " WM_BINARY_DIR
            "/tests/library/test_regions child");
    assert_string_equal(outcome->out, "counters_busy\n");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->err, "6 B");
}

static int launch_graph_with_no_context_current(void *argument)
{
    (void)argument;
    struct fake_stream stream = {.context = fake_context_current()};
    fake_context_use(NULL);
    fake_graph_launch(&(struct fake_kernel){.work = 8}, &stream);
    fake_context_use(stream.context);
    return 0;
}

static void test_a_graph_belongs_to_its_streams_context(void **state)
{
    (void)state;
    open_with(BYTES "," ADDS, NULL);
    warpmeter_measure(session, "graph", launch_graph_with_no_context_current, NULL);
    read_rows(NULL);
    assert_measured("graph", BYTES, 8);
    assert_missing("graph", ADDS, "not_collected", "CUDA graph");
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        return count_and_say();
#define TEST(name) cmocka_unit_test_teardown(name, clean_up)
    const struct CMUnitTest tests[] = {
        TEST(test_a_region_holds_its_own_launches),
        TEST(test_regions_share_passes),
        TEST(test_nested_regions_count_towards_those_around_them),
        TEST(test_measure_repeats_for_each_pass),
        TEST(test_the_first_metric_gets_the_one_pass),
        TEST(test_a_counter_of_several_passes_needs_measure),
        TEST(test_a_graph_leaves_sass_counters_missing),
        TEST(test_work_that_fails_costs_only_its_own_region),
        TEST(test_any_failed_call_leaves_values_right_or_explained),
        TEST(test_misuse_is_refused),
        TEST(test_threads_without_a_context_count_a_gpu_each),
        TEST(test_a_forked_child_leaves_the_session_alone),
        TEST(test_under_stat_the_command_keeps_the_counters),
        TEST(test_a_graph_belongs_to_its_streams_context),
    };
    return cmocka_run_group_tests(tests, start_fake_gpu, NULL);
}
