/* `check` and `list`, as a user runs them. */
#include "metrics/fixture.h"

#define REALTIME "sm__pipe_tensor_cycles_active_realtime_v2"

static const struct outcome *check(const char *arguments, int status)
{
    const struct outcome *outcome = run("warpmeter check %s", arguments);
    if (outcome->status != status)
        fail_msg("status %d:\n%s%s", outcome->status, outcome->out, outcome->err);
    return outcome;
}

static void assert_commands(const struct outcome *outcome, const char *corrected, const char *ours)
{
    assert_string_equal(text_at(outcome->json, "corrected_command"), corrected);
    if (ours)
        assert_string_equal(text_at(outcome->json, "warpmeter_command"), ours);
    else
        assert_null(text_at(outcome->json, "warpmeter_command"));
}

static void json_has_the_fields_of_the_contract(void **state)
{
    (void)state;
    const struct outcome *outcome = check("--chip h100 --json -m duration,flops_fp32 -m nope", 3);
    assert_string_equal(text_at(outcome->json, "chip"), "GH100");
    assert_string_equal(text_at(outcome->json, "mode"), "kernel");
    assert_int_equal(json_integer_value(json_object_get(outcome->json, "passes")), 2);
    const char *const fields[] = {"request", "available", "reason",       "message",
                                  "formula", "counters",  "alternatives", "notes"};
    for (size_t i = 0; i < 3 * WM_COUNT_OF(fields); i++)
        assert_non_null(json_object_get(metric_at(outcome, i % 3), fields[i / 3]));
    assert_int_equal(json_integer_value(json_object_get(metric_at(outcome, 1), "extra_passes")), 1);
    assert_string_equal(text_at(metric_at(outcome, 2), "reason"), "unknown_metric");
}

static void text_shows_formulas_and_passes(void **state)
{
    (void)state;
    const char *out = check("-m duration, lts__t_sector_hit_rate --chip h100", 0)->out;
    assert_contains(out, "ok  duration  [s]\n    = gpu__time_duration.sum\n");
    assert_contains(out, "forces an extra pass");
    assert_contains(out, "2 of 2 available, in 2 passes");
    assert_contains(check("--chip h100 -m pmsampling:dram__bytes.sum", 0)->out, "sample mode");
    assert_lacks(check("--chip h100 -m \"$(printf 'a\\033[31m')\"", 3)->out, "\033");
}

static void wrong_usage_names_the_cause(void **state)
{
    (void)state;
    assert_contains(check("--chip h100", 2)->err, "-m LIST");
    assert_contains(check("--chip h1000 -m ipc", 2)->err, "the nearest: H100");
    assert_contains(check("--chip h100 --mode fast -m ipc", 2)->err, "kernel or sample");
    assert_contains(check("--chip h100 -- perf stat", 2)->err, "ncu or nvprof");
    assert_contains(check("--chip h100 -m ipc -- ncu", 2)->err, "not both");
    assert_contains(run("CUDA_VISIBLE_DEVICES= warpmeter check -m ipc")->err, "--chip");
}

static void old_chips_need_no_cupti(void **state)
{
    (void)state;
    assert_contains(run("WARPMETER_CUPTI=none warpmeter check --chip k80 -m flops_fp32")->out,
                    "nvprof --metrics flop_count_sp");
    assert_contains(run("WARPMETER_CUPTI=none warpmeter check --chip h100 -m ipc")->err,
                    "[no_cupti]");
}

/* $WARPMETER_TEST_CUPTIS holds the paths of other releases, separated by colons. */
static void other_releases_of_cupti_work_or_are_refused(void **state)
{
    (void)state;
    const char *named = getenv("WARPMETER_TEST_CUPTIS");
    if (!named)
        skip();
    struct wm_strings paths = {0};
    wm_strings_split(&paths, named, ":");
    for (size_t i = 0; i < paths.count; i++) {
        const struct outcome *outcome = run(
            "WARPMETER_CUPTI='%s' warpmeter check --chip h100 -m dram__bytes,sm__throughput.sum",
            paths.items[i]);
        if (outcome->status == 1) {
            assert_contains(outcome->err, "only with a working NVIDIA driver");
        } else {
            assert_contains(outcome->out, "= dram__bytes.sum");
            assert_contains(outcome->out, "try sm__throughput.avg.pct_of_peak_sustained_elapsed");
        }
    }
    wm_strings_clear(&paths);
}

static void ncu_takes_no_arithmetic_and_no_nvprof_names(void **state)
{
    (void)state;
    const struct outcome *outcome =
        check("--chip t4 --json -- ncu -k regex:gemm --metrics dram __bytes_read.sum + "
              "dram__bytes_write.sum, ipc, launch__grid_size -f -o out touch ran --metrics 1",
              3);
    assert_string_equal(text_at(metric_at(outcome, 0), "reason"), "bad_expression");
    assert_string_equal(text_at(metric_at(outcome, 1), "reason"), "unknown_metric");
    assert_null(text_at(metric_at(outcome, 2), "reason"));
    assert_commands(
        outcome,
        "ncu -k regex:gemm --metrics dram__bytes_read.sum,dram__bytes_write.sum,"
        "sm__inst_executed.avg.per_cycle_active,launch__grid_size -f -o out touch ran "
        "--metrics 1",
        "warpmeter stat --exact -m 'dram__bytes_read.sum + dram__bytes_write.sum,ipc' -k gemm "
        "-- touch ran --metrics 1");
    assert_int_not_equal(run("test -e ran")->status, 0);
}

static void ncu_samples_fewer_suffixes(void **state)
{
    (void)state;
    const struct outcome *outcome =
        check("--chip ad102 --json -- ncu --metrics=pmsampling:" REALTIME ".min ./a", 3);
    assert_string_equal(text_at(outcome->json, "mode"), "sample");
    assert_string_equal(text_at(metric_at(outcome, 0), "reason"), "bad_suffix");
    assert_commands(outcome, "ncu --metrics pmsampling:" REALTIME ".avg ./a",
                    "warpmeter record -m " REALTIME ".min -- ./a");
    check("--chip ad102 -- ncu --metrics pmsampling:" REALTIME ".avg,dram__bytes.max ./a", 0);
}

static void a_whole_line_can_be_pasted(void **state)
{
    (void)state;
    write_file("line", "$ sudo /opt/ncu \u2013metrics \u201cdram__bytes_reed.sum, \\\r\n"
                       "  regex:^dram__sectors_w.*e$\u201d \\ \n --chips ga100 python 'a b.py'");
    assert_commands(
        check("--json -- \"$(cat line)\"", 3),
        "sudo /opt/ncu --metrics 'dram__bytes_read.sum,regex:^dram__sectors_w.*e$' "
        "--chips ga100 python 'a b.py'",
        "sudo warpmeter stat --exact -m dram__bytes_read.sum,dram__sectors_write.sum -- python "
        "'a b.py'");
    assert_commands(check("--json --chip a100 ncu --set roofline --metrics dram__bytes, app", 0),
                    "ncu --set roofline --metrics dram__bytes.sum app",
                    "warpmeter stat --exact -m dram__bytes.sum,@roofline -- app");
}

static void nvprof_is_judged_by_the_chip(void **state)
{
    (void)state;
    const struct outcome *outcome =
        check("--chip t4 --json -- nvprof --kernels ::gemm:1 -m dram_read_transactions ./a", 3);
    assert_string_equal(text_at(metric_at(outcome, 0), "reason"), "unsupported_platform");
    assert_commands(outcome, "ncu -k regex:gemm --metrics dram__sectors_read.sum ./a",
                    "warpmeter stat --exact -m dram_read_transactions -k gemm -- ./a");
    assert_commands(check("--chip v100 --json -- nvprof --csv --metrics ipc,gld_eficiency ./a", 3),
                    "nvprof --csv --metrics ipc,gld_efficiency ./a",
                    "warpmeter stat --exact -m ipc,gld_efficiency -- ./a");
    assert_commands(check("--chip gm206 --json -- nvprof -m l1_shared_utilization ./a", 3),
                    "nvprof --metrics shared_utilization ./a", NULL);
    assert_commands(check("--chip p100 --json -- ncu --metrics dram__bytes_read.sum ./a", 3),
                    "nvprof --metrics dram_read_bytes ./a", NULL);
}

static void list_searches_by_words(void **state)
{
    (void)state;
    const struct outcome *outcome = run("warpmeter list --chip h100 --json READ dram");
    assert_string_equal(text_at(metric_at(outcome, 0), "name"), "dram_read_bytes");
    assert_string_equal(text_at(metric_at(outcome, 0), "unit"), "B");
    assert_contains(outcome->out, "\"dram__bytes_read\"");
    assert_contains(outcome->out, "\".sum.per_second\"");
    assert_lacks(outcome->out, "\"dram__bytes_write\"");
    outcome = run("warpmeter list --chip h100 shared bank conflicts load");
    assert_contains(outcome->out, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld");
    assert_contains(outcome->out, "A counter takes one of .avg .max .min .sum");
    assert_contains(run("warpmeter list --chip h100 banana")->err, "No metric of GH100 matches");
}

static void list_hides_what_check_refuses(void **state)
{
    (void)state;
    assert_lacks(run("warpmeter list --chip orin --mode sample")->out, "mcc__");
    const char *out = run("warpmeter list --chip h100 --mode sample")->out;
    assert_contains(out, "\ndram__read_throughput ");
    assert_lacks(out, "\nsm__throughput ");
    assert_lacks(out, "\nflop_count_sp ");
    assert_contains(run("warpmeter list --chip orin --mode sample --all mcc")->out, "mcc__");
    assert_contains(run("warpmeter list --chip gh100 --all lts__average_t_sector")->out, "refused");
}

static void an_unknown_flag_leaves_the_program_whole(void **state)
{
    (void)state;
    static const char *const lines[][2] = {
        {"--lockstep-kernel-launch python train.py", "python train.py"},
        {"--novel python -m train", "python -m train"},
        {"--novel ./app 3", "./app 3"},
        {"--novel app input", "app input"},
        {"--novel deepspeed train.py", "deepspeed train.py"},
        {"--novel 3 app", "app"},
        {"--novel fast ./app", "./app"},
        {"--novel fast --csv app", "app"},
        {"--replay-mode application app", "app"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(lines); i++) {
        const struct outcome *outcome =
            run("warpmeter check --chip gp104 --json -- ncu --metrics ipc %s", lines[i][0]);
        assert_string_equal(text_at(outcome->json, "corrected_command") +
                                strlen("nvprof --metrics ipc ") +
                                (strstr(lines[i][0], "--csv") ? strlen("--csv ") : 0),
                            lines[i][1]);
    }
}

static void nsys_is_told_where_memory_traffic_is(void **state)
{
    (void)state;
    const struct outcome *outcome =
        check("--chip orin-nano --json -- nsys profile --gpu-metrics-set=ga10b-gfxt ./app", 3);
    assert_string_equal(text_at(metric_at(outcome, 1), "reason"), "soc_counter");
    assert_commands(outcome, "nsys profile --gpu-metrics-set=ga10b-gfxt --soc-metrics=true ./app",
                    "warpmeter record -m @timeline -- ./app");
    check("--chip orin -- sudo nsys profile --gpu-metrics-devices all --soc-metrics true ./app", 0);
    outcome = check("--chip h100 --json -- nsys profile -o out --gpu-metrics-devices=0 "
                    "--gpu-metrics-set ga10x --soc-metrics=true app",
                    3);
    assert_commands(outcome, "nsys profile -o out --gpu-metrics-devices=0 app",
                    "warpmeter record -m @timeline -- app");
    assert_lacks(check("--chip gm206 -- nsys profile --gpu-metrics-devices=0 app", 3)->out,
                 "warpmeter");
}

static void list_understands_peoples_words(void **state)
{
    (void)state;
    static const char *const searches[][2] = {
        {"h100 memory bandwidth", "\ndram_bandwidth "},
        {"orin unified memory throughput", "\ndram_bandwidth "},
        {"h100 spill", "mem_local_op_st"},
        {"a100 tensor core utilization", "\ntensor_active "},
    };
    for (size_t i = 0; i < WM_COUNT_OF(searches); i++)
        assert_contains(run("warpmeter list --chip %s", searches[i][0])->out, searches[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_the_fields_of_the_contract),
        cmocka_unit_test(text_shows_formulas_and_passes),
        cmocka_unit_test(wrong_usage_names_the_cause),
        cmocka_unit_test(old_chips_need_no_cupti),
        cmocka_unit_test(other_releases_of_cupti_work_or_are_refused),
        cmocka_unit_test(ncu_takes_no_arithmetic_and_no_nvprof_names),
        cmocka_unit_test(ncu_samples_fewer_suffixes),
        cmocka_unit_test(a_whole_line_can_be_pasted),
        cmocka_unit_test(nvprof_is_judged_by_the_chip),
        cmocka_unit_test(list_searches_by_words),
        cmocka_unit_test(list_hides_what_check_refuses),
        cmocka_unit_test(an_unknown_flag_leaves_the_program_whole),
        cmocka_unit_test(nsys_is_told_where_memory_traffic_is),
        cmocka_unit_test(list_understands_peoples_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
