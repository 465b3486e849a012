/* doctor's proof of the counters. */
#include "doctor/doctor.h"

static json_t *trial_of(json_t *answer, const char *command, const char *metric)
{
    for (size_t i = 0; i < count_of(answer, "proof"); i++) {
        json_t *trial = json_array_get(json_object_get(answer, "proof"), i);
        if (!strcmp(text_of(trial, "command"), command) &&
            !strcmp(text_of(trial, "metric"), metric))
            return trial;
    }
    fail_msg("%s of %s was not tried", metric, command);
    return NULL;
}

static void a_healthy_machine_passes_and_is_left_as_it_was(void **state)
{
    (void)state;
    run("mkdir temporary");
    json_t *answer = doctor_finds("TMPDIR=$PWD/temporary", "");
    static const char *const order[] = {"driver",     "gpus",    "cupti",    "versions",
                                        "permission", "holders", "platform", "proof"};
    assert_int_equal(count_of(answer, "checks"), WM_COUNT_OF(order));
    for (size_t i = 0; i < WM_COUNT_OF(order); i++) {
        json_t *check = json_array_get(json_object_get(answer, "checks"), i);
        assert_string_equal(text_of(check, "name"), order[i]);
        assert_string_equal(text_of(check, "status"), "ok");
    }
    assert_int_equal(count_of(answer, "proof"), 8);
    assert_true(number_of(trial_of(answer, "stat", "dram_read_bytes"), "value") == 0x1p30);
    assert_true(number_of(trial_of(answer, "record", "dram_read_bytes"), "truth") == 16 * 0x1p30);
    assert_true(number_of(trial_of(answer, "stat", "flops_fp32"), "truth") ==
                2.0 * 132 * 8 * 256 * 65536);
    assert_string_equal(run("ls -A temporary; ls *.db*")->out, "");
}

static void every_gpu_is_proved_also_under_a_launcher(void **state)
{
    (void)state;
    json_t *answer = doctor_finds("FAKE_GPUS=2 OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4", "");
    assert_int_equal(count_of(answer, "proof"), 16);
    assert_true(number_of(json_array_get(json_object_get(answer, "proof"), 15), "gpu") == 1);
}

static void a_counter_at_zero_is_stuck(void **state)
{
    (void)state;
    json_t *answer =
        doctor_finds("FAKE_SCALE=\"dram__bytes_write.sum=0 $FAKE_SCALE\"", "stuck_at_zero");
    assert_int_equal(count_of(answer, "findings"), 2);
    assert_contains(finding_of(answer, "stuck_at_zero"), "dram_write_bytes stays at 0 B");
    assert_string_equal(fixes_of(first_finding(answer)), "warpmeter doctor --json");
    assert_true(
        json_is_false(json_object_get(trial_of(answer, "record", "dram_write_bytes"), "passed")));
    assert_true(
        json_is_true(json_object_get(trial_of(answer, "stat", "dram_read_bytes"), "passed")));
}

static void a_wrong_result_is_shown_beside_the_truth(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("FAKE_SCALE='dram__bytes_read.sum=2 dram__bytes_write.sum=0.5 " TRUE_COUNTS
            "' warpmeter doctor");
    assert_int_equal(outcome->status, 3);
    assert_contains(outcome->out, "2.15 GB      1.07 GB  +100.0%  FAIL");
    assert_contains(outcome->out, "[other_context]");
    assert_contains(outcome->out, "dram_write_bytes is only 537 MB");
    assert_contains(outcome->out, "counters over time");
    assert_lacks(outcome->out, "without counters");
}

static void the_holder_of_the_counters_is_named(void **state)
{
    (void)state;
    put("/proc/812/comm", "nv-hostengine\\n");
    put("/proc/813/comm", "warpmeter\\n");
    put("/proc/813/cmdline", "warpmeter\\0report\\0");
    json_t *answer = doctor_finds("flock .fake-gpu-0", "counters_busy");
    assert_int_equal(count_of(answer, "findings"), 1);
    assert_string_equal(text_of(first_finding(answer), "check"), "holders");
    assert_contains(finding_of(answer, "counters_busy"), "DCGM (process 812)");
    assert_string_equal(fixes_of(first_finding(answer)), "dcgmi profile --pause");
    /* A profiler that runs without holding them is no failure. */
    assert_int_equal(count_of(doctor_finds("", ""), "profilers"), 1);
}

static void a_refusal_that_was_not_foreseen_is_explained(void **state)
{
    (void)state;
    json_t *answer = doctor_finds("FAKE_FAIL=cuptiProfilerBeginSession:35:0", "no_permission");
    assert_string_equal(text_of(first_finding(answer), "check"), "permission");
    assert_lacks(fixes_of(first_finding(answer)), "--run-kernels");
    answer = doctor_finds("FAKE_FAIL_TOOL=cuptiPmSamplingStart:43:0", "unsupported_platform");
    assert_contains(finding_of(answer, "unsupported_platform"), "record on GPU 0: these counters");
    answer = doctor_finds("FAKE_FAIL=cuMemAlloc_v2:2:0", "not_collected");
    assert_contains(finding_of(answer, "not_collected"), "the GPU's memory is full");
    assert_string_equal(fixes_of(first_finding(answer)), "nvidia-smi");
    answer = doctor_finds("TMPDIR=/nonexistent", "system_error");
    assert_contains(fixes_of(first_finding(answer)), "TMPDIR=\"$HOME\" ");
}

static void an_interruption_leaves_nothing_behind(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("mkdir stopped; TMPDIR=$PWD/stopped FAKE_HANG=1 warpmeter doctor & "
            "until ls stopped/*/1/run.out; do sleep 0.05; done 2>/dev/null; kill $!; wait $!");
    assert_int_equal(outcome->status, 128 + 15);
    assert_string_equal(run("ls -A stopped")->out, "");
}

static void no_process_on_another_gpu_is_to_be_killed(void **state)
{
    (void)state;
    put("/proc/813/comm", "warpmeter\\n");
    put("/proc/813/cmdline", "warpmeter\\0top\\0");
    put("/proc/813/environ", "CUDA_VISIBLE_DEVICES=1\\0");
    assert_string_equal(fixes_of(first_finding(doctor_finds("flock .fake-gpu-0", "counters_busy"))),
                        "ps -o user,args -p 813\ndcgmi profile --pause");
    static const char on_first[] = "CUDA_VISIBLE_DEVICES=0 flock .fake-gpu-0";
    assert_string_equal(fixes_of(first_finding(doctor_finds(on_first, "counters_busy"))),
                        "dcgmi profile --pause");
    put("/proc/813/environ", "CUDA_VISIBLE_DEVICES=0\\0");
    assert_string_equal(fixes_of(first_finding(doctor_finds(on_first, "counters_busy"))),
                        "kill -INT 813");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, use_empty_machine)
    const struct CMUnitTest tests[] = {
        TEST(a_healthy_machine_passes_and_is_left_as_it_was),
        TEST(every_gpu_is_proved_also_under_a_launcher),
        TEST(a_counter_at_zero_is_stuck),
        TEST(a_wrong_result_is_shown_beside_the_truth),
        TEST(the_holder_of_the_counters_is_named),
        TEST(a_refusal_that_was_not_foreseen_is_explained),
        TEST(an_interruption_leaves_nothing_behind),
        TEST(no_process_on_another_gpu_is_to_be_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
