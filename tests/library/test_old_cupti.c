/* The commands with the real CUPTI 12.1, which has no host API and cannot sample. */
#include "stat/stat.h"

#include <unistd.h>

#define OLD_FAKE WM_BINARY_DIR "/tests/library/old"
#define WITH_OLD "WARPMETER_CUPTI=" OLD_CUPTI " "

static json_t *first_metric(const struct outcome *outcome)
{
    assert_non_null(outcome->json);
    return json_array_get(json_object_get(outcome->json, "metrics"), 0);
}

static void test_check_answers_as_a_new_cupti_does(void **state)
{
    (void)state;
    static const char *const requests[] = {
        "h100 -m dram_read_bytes,flops_fp32,flop_count_sp,l2_hit_rate,dram_bandwidth",
        "a100 -m @default",
        "orin -m dram_read_bytes,dram_write_bytes",
        "t4 -m lts__t_sector_hit_rate.pct,sm__cycles_elapsed.avg.per_second",
    };
    for (size_t i = 0; i < WM_COUNT_OF(requests); i++) {
        const struct outcome *outcome = run("warpmeter check --chip %s", requests[i]);
        char *expected = wm_strdup(outcome->out);
        outcome = run(WITH_OLD "warpmeter check --chip %s", requests[i]);
        assert_int_equal(outcome->status, 0);
        assert_string_equal(outcome->out, expected);
        free(expected);
    }
}

static void test_mistakes_are_explained(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run(WITH_OLD "warpmeter check --json --chip h100 -m dram__bytes_read.pct");
    assert_string_equal(text_of(first_metric(outcome), "reason"), "bad_suffix");
    outcome = run(WITH_OLD "warpmeter check --chip h100 -m dram__bytes_reed.sum");
    assert_contains(outcome->out, "try dram__bytes_read.sum");
    outcome = run(WITH_OLD "warpmeter check --json --chip h100 --mode sample -m " BYTES);
    assert_string_equal(text_of(first_metric(outcome), "reason"), "toolkit_too_old");
    outcome = run(WITH_OLD "warpmeter check --chip b200 -m duration");
    assert_contains(outcome->err, "toolkit_too_old");
}

static void test_list_describes_names(void **state)
{
    (void)state;
    const struct outcome *outcome = run(WITH_OLD "warpmeter list --chip h100 dram__bytes_read");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->out, "bytes read from DRAM");
}

static void test_a_cupti_that_samples_is_preferred(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("LD_LIBRARY_PATH=" OLD_CUPTI "/nvidia/cuda_cupti/lib "
            "warpmeter check --chip h100 --mode sample -m dram__bytes_read.sum");
    assert_int_equal(outcome->status, 0);
}

static void test_a_cupti_that_suits_the_driver_is_preferred(void **state)
{
    (void)state;
    if (access(CUPTI_FOLDER "/libcupti.so.13", F_OK) != 0)
        skip();
    const struct outcome *outcome =
        run("FAKE_CUDA=12040 LD_LIBRARY_PATH=" CUPTI_FOLDER ":" OLD_FAKE " PYTHONPATH=" OLD_CUPTI
            " warpmeter list --json --chip h100 dram__bytes_read");
    assert_true(number_of(outcome->json, "cupti") < 130000);
}

static void test_stat_counts_in_batches(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("LD_LIBRARY_PATH=" OLD_FAKE " WARPMETER_CUPTI=" OLD_FAKE "/libcupti.so-fake "
            "warpmeter stat --strict --batch 64 -- " PROGRAM " launch copy 7 1000");
    assert_int_equal(outcome->status, 0);
    json_t *copy = kernel_named(report_of(""), "copy");
    assert_value(copy, "dram_read_bytes", "measured", 7000);
    assert_value(copy, "duration", "estimated", 1007e-6);
    /* A newer CUPTI has another formula, which the fake does not give 50 for. */
    assert_value(copy, "sm_active", "estimated", 50);
}

static void test_record_says_what_works_instead(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("LD_LIBRARY_PATH=" OLD_FAKE " warpmeter record --cupti " OLD_FAKE
            "/libcupti.so-fake -m dram__bytes_read.sum -- " PROGRAM " launch copy 7 1");
    assert_contains(outcome->err, "needs CUPTI 12.6 or newer [toolkit_too_old]");
    assert_contains(outcome->err, "try warpmeter stat");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_check_answers_as_a_new_cupti_does),
        cmocka_unit_test(test_mistakes_are_explained),
        cmocka_unit_test(test_list_describes_names),
        cmocka_unit_test(test_a_cupti_that_samples_is_preferred),
        cmocka_unit_test(test_a_cupti_that_suits_the_driver_is_preferred),
        cmocka_unit_test(test_stat_counts_in_batches),
        cmocka_unit_test(test_record_says_what_works_instead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
