/* Counting on GPUs that differ, and on one that others use too. */
#include "stat/stat.h"

#define STAT "warpmeter stat --passes auto "
/* The two chips have other names for the bytes that DRAM reads. */
#define MIXED "FAKE_GPUS=2 FAKE_CHIP_1=GB202 "
#define BOTH                                                                                       \
    " -- " PROGRAM " launch a 3 2 launch k 100000 1 context 1 launch b 5 2 launch k 200000 1"

static void each_chip_counts_with_its_own_names(void **state)
{
    (void)state;
    run(MIXED STAT "-m dram_read_bytes,twice=2*dram_read_bytes/duration" BOTH);
    json_t *report = report_of("");
    assert_int_equal(count_of(report, "findings"), 0);
    assert_value(kernel_named(report, "a"), "dram_read_bytes", "measured", 6);
    assert_value(kernel_named(report, "b"), "dram_read_bytes", "measured", 10);
    assert_value(kernel_named(report, "k"), "dram_read_bytes", "measured", 300000);
    assert_value(kernel_named(report, "k"), "twice", "measured", 600000 / 302e-6);
    assert_string_equal(text_of(json_object_get(report, "source"), "device"),
                        "several kinds of GPU");
}

static void the_recording_names_the_gpu_that_was_used(void **state)
{
    (void)state;
    run(MIXED STAT "-- " PROGRAM " context 1 launch b 5 2");
    json_t *report = report_of("");
    assert_string_equal(text_of(json_object_get(report, "source"), "chip"), "GB202");
    assert_value(kernel_named(report, "b"), "dram_read_bytes", "measured", 10);
}

static void a_metric_that_one_chip_lacks_is_missing_there_alone(void **state)
{
    (void)state;
    const char *metric = "dram__bytes_op_read.sum";
    assert_contains(run(MIXED STAT "-m %s" BOTH, metric)->err, "is missing on GH100");
    json_t *report = report_of("");
    assert_missing(kernel_named(report, "a"), metric, "not_on_chip");
    assert_value(kernel_named(report, "b"), metric, "measured", 10);
}

static void each_chip_has_its_own_passes(void **state)
{
    (void)state;
    run(MIXED "warpmeter stat --passes rerun -m dram_read_bytes," ADDS "," HIT_RATE BOTH);
    json_t *kernel = kernel_named(report_of(""), "k");
    assert_value(kernel, "dram_read_bytes", "measured", 300000);
    assert_value(kernel, ADDS, "measured", 300000);
    assert_value(kernel, HIT_RATE, "measured", 50);
}

static void an_old_first_gpu_does_not_keep_the_second_from_counting(void **state)
{
    (void)state;
    run("FAKE_GPUS=2 FAKE_CHIP=GP104 FAKE_CHIP_1=GH100 " STAT "-m dram_read_bytes" BOTH);
    json_t *report = report_of("");
    assert_value(kernel_named(report, "a"), "duration", "measured", 2006e-9);
    assert_string_equal(text_of(metric_of(kernel_named(report, "a"), "dram_read_bytes"), "state"),
                        "missing");
    assert_value(kernel_named(report, "b"), "dram_read_bytes", "measured", 10);
}

static void the_marks_weigh_on_short_kernels_alone(void **state)
{
    (void)state;
    run(STAT "-m " BYTES ",dram_bandwidth,l2_bytes -- " PROGRAM
             " launch short 1750 3 launch long 2000000 3");
    json_t *report = report_of("");
    json_t *brief = kernel_named(report, "short"), *lasting = kernel_named(report, "long");
    assert_value(brief, "duration", "estimated", 3 * 2.75e-6);
    assert_value(brief, "dram_bandwidth", "estimated", 3500 / 2.75e-6);
    assert_value(brief, "l2_bytes", "estimated", 3 * 32 * 1750);
    assert_value(brief, BYTES, "measured", 3 * 1750);
    assert_value(lasting, "duration", "measured", 3 * 2001e-6);
    assert_value(lasting, "l2_bytes", "measured", 3 * 32 * 2e6);
}

static void assert_other_context(json_t *kernel, const char *metric, double expected)
{
    assert_value(kernel, metric, "estimated", expected);
    assert_string_equal(text_of(metric_of(kernel, metric), "reason"), "other_context");
}

static void other_processes_work_is_not_measured(void **state)
{
    (void)state;
    const char *rest = STAT "-m " BYTES "," ADDS " -- " PROGRAM " launch k 100000 1";
    run("FAKE_SCALE=gpu__time_duration_measured_wallclock.sum=3 %s", rest);
    json_t *kernel = kernel_named(report_of(""), "k");
    assert_other_context(kernel, "duration", 101e-6);
    assert_other_context(kernel, BYTES, 100000);
    assert_value(kernel, ADDS, "measured", 100000);

    run("FAKE_PROCESSES=1,2 %s", rest);
    kernel = kernel_named(report_of(""), "k");
    assert_value(kernel, "duration", "measured", 101e-6);
    assert_other_context(kernel, BYTES, 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_chip_counts_with_its_own_names),
        cmocka_unit_test(the_recording_names_the_gpu_that_was_used),
        cmocka_unit_test(a_metric_that_one_chip_lacks_is_missing_there_alone),
        cmocka_unit_test(each_chip_has_its_own_passes),
        cmocka_unit_test(an_old_first_gpu_does_not_keep_the_second_from_counting),
        cmocka_unit_test(the_marks_weigh_on_short_kernels_alone),
        cmocka_unit_test(other_processes_work_is_not_measured),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
