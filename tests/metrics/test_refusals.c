/* Reasons, and the alternatives that come with them. */
#include "metrics/fixture.h"

#include "base/data.h"

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"

struct refusal {
    const char *request;
    enum wm_reason reason;
    /* The best alternative, or NULL where there must be none. */
    const char *first;
};

static void assert_refusals(const char *chip, enum wm_mode mode, const struct refusal *cases)
{
    struct wm_problem error = {0};
    struct wm_catalog *catalog = catalog_for(chip, mode);
    struct wm_catalog *fresh[] = {wm_catalog_browse(chip, WM_MODE_KERNEL, &error),
                                  wm_catalog_browse(chip, WM_MODE_SAMPLE, &error)};
    for (const struct refusal *each = cases; each->request; each++) {
        const struct wm_metric *metric = resolve_in(catalog, each->request)->metrics;
        assert_string_equal(wm_reason_name(metric->problem.reason), wm_reason_name(each->reason));
        assert_null(metric->formula);
        if (each->first)
            assert_string_equal(first_alternative(metric), each->first);
        else if (metric->problem.alternative_count)
            fail_msg("%s is offered for %s", first_alternative(metric), each->request);
        assert_alternatives_work(fresh, metric);
    }
    wm_catalog_close(fresh[0]);
    wm_catalog_close(fresh[1]);
}

#define ASSERT_REFUSALS(chip, mode, ...)                                                           \
    assert_refusals(chip, mode, (const struct refusal[]){__VA_ARGS__, {0}})

static void typos_get_the_nearest_name(void **state)
{
    (void)state;
    ASSERT_REFUSALS(
        "gh100", WM_MODE_KERNEL,
        {"dram__btyes_write.avg", WM_UNKNOWN_METRIC, "dram__bytes_write.avg"},
        {"dram_bytes_read.sum", WM_UNKNOWN_METRIC, "dram__bytes_read.sum"},
        {"dram__bytes_read_sum", WM_UNKNOWN_METRIC, "dram__bytes_read.sum"},
        {"dram__read_bytes.sum", WM_UNKNOWN_METRIC, "dram__bytes_read.sum"},
        {"l2__t_sectors.sum", WM_UNKNOWN_METRIC, "lts__t_sectors.sum"},
        {"sm__thruoghput", WM_UNKNOWN_METRIC, "sm__throughput" ELAPSED},
        {"flop_cout_sp", WM_UNKNOWN_METRIC, "flop_count_sp"},
        {"ocupancy", WM_UNKNOWN_METRIC, "occupancy"},
        {"sm__inst_executed_op_shared_st.sum", WM_UNKNOWN_METRIC,
         "smsp__inst_executed_op_shared_st.sum"},
        {"dram__bytes_reed.sum/duraton", WM_UNKNOWN_METRIC, "dram__bytes_read.sum / duration"});
}

static void nothing_unrelated_is_offered(void **state)
{
    (void)state;
    ASSERT_REFUSALS("gh100", WM_MODE_KERNEL, {"banana", WM_UNKNOWN_METRIC, NULL},
                    {"sm__banana.sum", WM_UNKNOWN_METRIC, NULL},
                    {"gpu__temperature.avg", WM_UNKNOWN_METRIC, NULL},
                    {"power_draw", WM_UNKNOWN_METRIC, NULL},
                    {"sm__inst_executed_pipe_fp32.sum", WM_UNKNOWN_METRIC,
                     "sm__sass_thread_inst_executed_op_fp32_pred_on.sum"},
                    {"launch__grid_size", WM_UNKNOWN_METRIC, NULL});
    ASSERT_REFUSALS("ga100", WM_MODE_KERNEL,
                    {"sm__inst_executed_pipe_tma.sum", WM_NOT_ON_CHIP, NULL});
}

static void wrong_suffixes_get_the_nearest_valid_one(void **state)
{
    (void)state;
    ASSERT_REFUSALS(
        "gh100", WM_MODE_KERNEL, {"sm__throughput.sum", WM_BAD_SUFFIX, "sm__throughput" ELAPSED},
        {"dram__bytes.summ", WM_BAD_SUFFIX, "dram__bytes.sum"},
        {"dram__bytes.per_second", WM_BAD_SUFFIX, "dram__bytes.sum.per_second"},
        {"dram__bytes.avg.pct_of_peak_burst_elapsed", WM_BAD_SUFFIX, "dram__bytes" ELAPSED},
        {"lts__t_sector_hit_rate.avg", WM_BAD_SUFFIX, "lts__t_sector_hit_rate.pct"},
        {"flop_count_sp.sum", WM_BAD_SUFFIX, "flop_count_sp"});
}

static void other_chips_names_get_this_chips(void **state)
{
    (void)state;
    ASSERT_REFUSALS("ga100", WM_MODE_KERNEL,
                    {"sm__ops_path_tensor_op_hgmma_src_bf16_dst_fp32.sum", WM_NOT_ON_CHIP,
                     "sm__ops_path_tensor_src_bf16_dst_fp32.sum"},
                    {"flops_tensor_fp8", WM_NOT_ON_CHIP, "flops_tensor"},
                    {"emc_utilization", WM_NOT_ON_CHIP, "dram_active"});
    ASSERT_REFUSALS("orin", WM_MODE_KERNEL,
                    {"dram__bytes_write.sum", WM_NOT_ON_CHIP, "dram_write_bytes"});
    ASSERT_REFUSALS("gb10", WM_MODE_KERNEL,
                    {"mcc__dram_throughput_op_write", WM_SOC_COUNTER, "dram_write_bytes"});
    ASSERT_REFUSALS("gb202", WM_MODE_KERNEL,
                    {"dram__sectors_write.sum", WM_NOT_ON_CHIP, "dram__sectors_op_write.sum"},
                    {"sm__pipe_tensor_op_hmma_cycles_active.avg", WM_NOT_ON_CHIP,
                     "sm__pipe_tensor_subpipe_hmma_cycles_active.avg"});
}

static void sampling_has_its_own_limits(void **state)
{
    (void)state;
    ASSERT_REFUSALS(
        "gh100", WM_MODE_SAMPLE, {"flop_count_sp", WM_WRONG_MODE, "flop_count_sp"},
        {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", WM_WRONG_MODE,
         "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum"},
        {"sm__throughput" ELAPSED, WM_NOT_SCHEDULABLE, "TriageCompute.sm__throughput" ELAPSED});
    ASSERT_REFUSALS("gv100", WM_MODE_SAMPLE, {"dram__bytes.sum", WM_WRONG_MODE, "dram__bytes.sum"});
    ASSERT_REFUSALS("orin", WM_MODE_SAMPLE, {"dram_read_bytes", WM_WRONG_MODE, "dram_read_bytes"});
}

static void metrics_that_exclude_each_other_keep_their_order(void **state)
{
    (void)state;
    const struct wm_request *request =
        resolve_list("gh100", WM_MODE_KERNEL, "sm_active,pcie__read_bytes.sum,occupancy");
    assert_int_equal(request->metrics[1].problem.reason, WM_NOT_SCHEDULABLE);
    assert_string_equal(first_alternative(&request->metrics[1]), "pcie__read_bytes.sum");
    assert_int_equal(request->counter_count, 3);
}

static void retired_names_say_who_had_them(void **state)
{
    (void)state;
    const char *const names[] = {
        "l1_shared_utilization", "alu_fu_utilization", "l2_l1_read_transactions",
        "nc_l2_read_throughput", "atomic_throughput",  "stall_imc",
        "stall_compute"};
    struct wm_catalog *catalog = catalog_for("gh100", WM_MODE_KERNEL);
    for (size_t i = 0; i < WM_COUNT_OF(names); i++) {
        const struct wm_metric *metric = resolve_in(catalog, names[i])->metrics;
        assert_int_equal(metric->problem.reason, WM_RETIRED_METRIC);
        assert_contains(metric->problem.message, "on Kepler;");
        assert_true(metric->problem.alternative_count > 0);
    }
    assert_contains(resolve_in(catalog, "ecc_throughput")->metrics->problem.message,
                    "Kepler, Maxwell and Pascal");
}

static void old_chips_are_answered_from_the_table(void **state)
{
    (void)state;
    assert_non_null(resolve_one("K80", WM_MODE_KERNEL, "l1_shared_utilization")->formula);
    ASSERT_REFUSALS("K80", WM_MODE_KERNEL,
                    {"shared_utilization", WM_NOT_ON_CHIP, "l1_shared_utilization"},
                    {"flop_count_hp", WM_NOT_ON_CHIP, NULL});
    ASSERT_REFUSALS("GTX 1080", WM_MODE_KERNEL,
                    {"dram__bytes_read.sum", WM_NOT_ON_CHIP, "dram_read_bytes"},
                    {"gld_eficiency", WM_UNKNOWN_METRIC, "gld_efficiency"});
    struct wm_problem error = {0};
    assert_null(wm_catalog_open(NULL, "GP104", WM_MODE_KERNEL, &error));
    assert_int_equal(error.reason, WM_UNSUPPORTED_PLATFORM);
    wm_problem_clear(&error);
}

static void a_pattern_gets_the_names_that_match(void **state)
{
    (void)state;
    ASSERT_REFUSALS("gh100", WM_MODE_KERNEL,
                    {"dram__bytes_r*", WM_BAD_EXPRESSION, "dram__bytes_read.sum"},
                    {"dram__bytes_*.avg", WM_BAD_EXPRESSION, "dram__bytes_read.avg"},
                    {"flops_*", WM_BAD_EXPRESSION, "flops_fp16"},
                    {"mcc__dram_throughput_*", WM_NOT_ON_CHIP, "dram_active"});
    ASSERT_REFUSALS("ga10b", WM_MODE_SAMPLE,
                    {"mcc__dram_throughput_*", WM_SOC_COUNTER, "dram_read_bytes"},
                    {"gpu_read_bytes", WM_NOT_ON_CHIP, "dram_bandwidth"});
    assert_contains(run("warpmeter check --chip orin --mode sample -m gpu_read_bytes")->out,
                    "--soc-metrics");
}

static void dcgms_fields_are_names(void **state)
{
    (void)state;
    const struct wm_table *fields = wm_data(WM_DATA_DCGM_FIELDS);
    for (size_t row = 0; row < fields->rows; row++) {
        char *list =
            wm_format("%s,%s,%s", wm_table_cell(fields, row, "name"),
                      wm_table_cell(fields, row, "field"), wm_table_cell(fields, row, "short"));
        const struct wm_metric *same = resolve_list("ga100", WM_MODE_KERNEL, list)->metrics;
        assert_null(same->problem.message);
        assert_string_equal(same[1].formula, same->formula);
        assert_string_equal(same[2].formula, same->formula);
        free(list);
    }
    assert_true(has_note(resolve_one("ga100", WM_MODE_SAMPLE, "smact"), "in percent"));
    assert_string_equal(resolve_one("gb100", WM_MODE_SAMPLE, "nvlink_read_bandwidth")->formula,
                        "nvlrx__bytes.sum.per_second");
    ASSERT_REFUSALS(
        "ad102", WM_MODE_SAMPLE, {"1002", WM_UNKNOWN_METRIC, "sm_active"},
        {"NVLRX", WM_NOT_ON_CHIP, "pcie_read_bandwidth"},
        {"DCGM_FI_DEV_GPU_UTIL", WM_UNKNOWN_METRIC, "gpu_active"},
        {"DCGM_FI_PROF_TENSOR_ACTIVE", WM_UNKNOWN_METRIC, "DCGM_FI_PROF_PIPE_TENSOR_ACTIVE"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typos_get_the_nearest_name),
        cmocka_unit_test(nothing_unrelated_is_offered),
        cmocka_unit_test(wrong_suffixes_get_the_nearest_valid_one),
        cmocka_unit_test(other_chips_names_get_this_chips),
        cmocka_unit_test(sampling_has_its_own_limits),
        cmocka_unit_test(metrics_that_exclude_each_other_keep_their_order),
        cmocka_unit_test(retired_names_say_who_had_them),
        cmocka_unit_test(old_chips_are_answered_from_the_table),
        cmocka_unit_test(a_pattern_gets_the_names_that_match),
        cmocka_unit_test(dcgms_fields_are_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
