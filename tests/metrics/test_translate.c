/* What names mean: their counters, scales and units, on a chip and over a recording. */
#include "metrics/fixture.h"
#include "model/chip.h"

static const struct wm_metric *on(const char *chip, const char *text)
{
    return resolve_one(chip, WM_MODE_KERNEL, text);
}

static void nvprof_names_keep_their_scale(void **state)
{
    (void)state;
    assert_near(VALUE_OF(on("gv100", "flop_count_sp"), 3815856, 16651008, 1387584), 23242032);
    assert_near(VALUE_OF(on("gh100", "achieved_occupancy"), 62.5), 0.625);
    assert_near(VALUE_OF(on("gh100", "warp_execution_efficiency"), 16), 50);
    assert_near(VALUE_OF(on("gh100", "dram_utilization"), 70), 7);
    assert_near(VALUE_OF(on("gh100", "l2_read_throughput"), 100, 10, 1), 111 * 32);
    assert_near(VALUE_OF(on("tu102", "atomic_transactions"), 1, 2, 3, 4), 10);
    assert_string_equal(on("gh100", "shared_load_throughput")->unit, "B/s");
}

static void portable_names_follow_the_chip(void **state)
{
    (void)state;
    assert_string_equal(on("gh100", "dram_read_bytes")->formula, "dram__bytes_read.sum");
    assert_near(VALUE_OF(on("gh100", "l2_hit_rate"), 30, 10), 75);
    assert_near(VALUE_OF(on("gh100", "dram_bandwidth"), 3e9, 1e9, 0.002), 2e12);
    assert_contains(on("gh100", "flops_tensor")->formula, "tensor_src_bf16_dst_fp32.sum");
    assert_contains(on("tu102", "flops_tensor")->formula, "fp16_bf16_tf32");
    assert_false(on("gh100", "dram_bandwidth")->proxy);
    assert_true(on("Orin NX", "dram_bandwidth")->proxy);
    assert_near(VALUE_OF(on("Orin NX", "dram_read_bytes"), 10), 320);
    assert_string_equal(on("gb202", "dram_write_bytes")->formula, "dram__bytes_op_write.sum");
    assert_string_equal(on("gb202", "dram_read_transactions")->formula,
                        "dram__sectors_op_read.sum");
    assert_near(VALUE_OF(on("b200", "flops_fp32"), 0, 0, 1, 0, 0, 10), 42);
}

static void units_are_carried_through(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"flops_fp32/dram_read_bytes", "FLOP/B"},
        {"dram__bytes_read.sum/gpu__time_duration.sum", "B/s"},
        {"dram_bandwidth*duration", "B"},
        {"1/duration/duration", "1/s^2"},
        {"dram_read_bytes/dram_write_bytes", ""},
        {"2*dram_read_bytes+1000", "B"},
        {"dram_bandwidth/1e9", ""},
        {"1e-6*dram_read_bytes/duration", ""},
        {"dram_read_bytes/1024/1024", ""},
        {"duration*1000", ""},
        {"(flops_fp32/1e9)/(dram_read_bytes/1e9)", "FLOP/B"},
        {"sm__warps_active.avg/sm__cycles_active.avg", "warp"},
        {"dram_read_bytes+duration", ""},
    };
    struct wm_catalog *catalog = catalog_for("gh100", WM_MODE_KERNEL);
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++)
        assert_string_equal(resolve_in(catalog, cases[i][0])->metrics->unit, cases[i][1]);
    assert_true(has_note(on("gh100", "dram_read_bytes+duration"), "units differ"));
    assert_string_equal(
        resolve_list("gh100", WM_MODE_KERNEL, "gb=dram_bytes/1e9,gb/duration")->metrics[1].unit,
        "");
    assert_true(has_note(on("tu102", "4*smsp__inst_executed.sum"), "whole GPU"));
    assert_true(has_note(on("tu102", "smsp__inst_executed.sum*4/duration"), "whole GPU"));
    assert_false(has_note(on("tu102", "4*smsp__inst_executed.avg"), "whole GPU"));
    assert_false(has_note(on("tu102", "64*smsp__inst_executed.sum*40"), "whole GPU"));
}

static void counters_say_how_to_scale_and_combine(void **state)
{
    (void)state;
    const struct wm_request *request =
        resolve_list("gh100", WM_MODE_KERNEL,
                     "duration,sm__warps_active.avg.pct_of_peak_sustained_active,dram__bytes.sum."
                     "per_second,duration");
    assert_int_equal(request->metric_count, 3);
    assert_near(request->counters[0].scale, 1e-9);
    assert_int_equal(request->counters[0].combine, WM_COMBINE_SUM);
    assert_int_equal(request->counters[1].combine, WM_COMBINE_MEAN);
    assert_int_equal(request->counters[2].combine, WM_COMBINE_MEAN);
    assert_near(request->counters[2].scale, 1);
}

static void a_missing_suffix_is_the_natural_one(void **state)
{
    (void)state;
    assert_string_equal(on("gh100", "lts__t_sector_hit_rate")->formula,
                        "lts__t_sector_hit_rate.pct");
    assert_contains(on("gh100", "l1tex__average_t_sectors_per_request")->formula, ".ratio");
    assert_contains(on("gh100", "dram__throughput")->formula, ".avg.pct_of_peak_sustained_elapsed");
    assert_true(has_note(on("gh100", "dram__bytes"), "no suffix"));
}

static void expressions_can_be_named_and_reused(void **state)
{
    (void)state;
    const struct wm_metric *metrics =
        resolve_list("gh100", WM_MODE_KERNEL,
                     "Moved=dram_read_bytes+dram_write_bytes,GiB=Moved/1024,Moved=ipc,ipc/(1-1)")
            ->metrics;
    assert_string_equal(metrics[1].request, "GiB");
    assert_near(VALUE_OF(&metrics[1], 1024, 2048), 3);
    assert_contains(metrics[2].problem.message, "already stands for");
    assert_int_equal(metrics[3].problem.reason, WM_DIVISION_BY_ZERO);
}

static void names_cannot_multiply_a_formula_without_end(void **state)
{
    (void)state;
    struct wm_strings list = {0};
    wm_strings_add(&list, "n0=duration");
    for (int i = 1; i < 60; i++)
        wm_strings_take(&list, wm_format("n%d=n%d*n%d", i, i - 1, i - 1));
    char *text = wm_strings_join(&list, ",");
    const struct wm_request *request = resolve_list("gh100", WM_MODE_KERNEL, text);
    assert_contains(request->metrics[9].problem.message, "limit of 8192 bytes");
    assert_int_equal(request->metrics[59].problem.reason, WM_BAD_EXPRESSION);
    free(text);
    wm_strings_clear(&list);
}

static const struct wm_metric *over(const char *chip, const char *stored, const char *text)
{
    struct wm_strings names = {0};
    wm_strings_split(&names, stored, " ");
    struct wm_counter counters[8];
    for (size_t i = 0; i < names.count; i++)
        counters[i] = (struct wm_counter){names.items[i], "B", 1, WM_COMBINE_SUM};
    struct wm_catalog *catalog =
        wm_catalog_of_counters(chip, WM_MODE_KERNEL, counters, names.count);
    wm_strings_clear(&names);
    const struct wm_request *request = resolve_in(catalog, text);
    wm_catalog_close(catalog);
    return request->metrics;
}

static void recordings_resolve_without_cupti(void **state)
{
    (void)state;
    const char *stored = "gpu__time_duration.sum dram__bytes_op_read.sum dram__bytes_op_write.sum";
    assert_near(VALUE_OF(over(NULL, stored, "dram_bandwidth"), 6, 2, 2), 4);
    assert_near(VALUE_OF(over("GB202", stored, "dram_read_throughput"), 6, 2), 3);
    assert_near(VALUE_OF(over("GB202", stored, "dram__bytes_op_read.sum.per_second"), 6, 2), 3);
    assert_near(VALUE_OF(over("GB202", stored, "dram_read_transactions"), 64), 2);
    assert_string_equal(over("GB202", stored, "DRAM__bytes_op_read")->formula,
                        "dram__bytes_op_read.sum");
    assert_string_equal(over("GP100", "flop_count_sp", "flops_fp32")->formula, "flop_count_sp");
    assert_null(over("GA10B", "mcc__x.avg", "mcc__x.avg")->problem.message);
}

static void what_was_not_stored_gets_a_command(void **state)
{
    (void)state;
    const char *stored = "gpu__time_duration.sum lts__d_sectors_fill_sysmem.sum";
    const struct wm_metric *metric = over("GH100", stored, "rate=(dram_read_bytes)/duration");
    assert_int_equal(metric->problem.reason, WM_NOT_COLLECTED);
    assert_string_equal(first_alternative(metric),
                        "warpmeter stat --exact -m 'rate=(dram_read_bytes)/duration' -- PROGRAM");
    assert_true(over("GA10B", stored, "dram_read_bytes")->proxy);
    assert_int_equal(over(NULL, stored, "sm__cycles_active.sum")->problem.reason, WM_NOT_COLLECTED);
    assert_int_equal(over(NULL, stored, "stall_imc")->problem.reason, WM_RETIRED_METRIC);
    assert_string_equal(first_alternative(over(NULL, stored, "duraton")), "duration");
}

static void chips_go_by_many_names(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"gh100", "GH100"},
        {"NVIDIA H100 80GB HBM3", "GH100"},
        {"sm_90a", "GH100"},
        {"9.0", "GH100"},
        {"hopper", "GH100"},
        {"compute_86", "GA102"},
        {"SM_120", "GB202"},
        {"NVIDIA A100-SXM4-40GB", "GA100"},
        {"A10", "GA102"},
        {"rtx4090", "AD102"},
        {"4090", "AD102"},
        {"GeForce RTX 4070 Ti SUPER", "AD103"},
        {"RTX 6000 Ada Generation", "AD102"},
        {"Quadro RTX 6000", "TU102"},
        {"A6000", "GA102"},
        {"Jetson Orin Nano Super", "GA10B"},
        {"Jetson Nano", "GM20B"},
        {"Tesla V100-PCIE-16GB", "GV100"},
        {"Tesla K80", "GK210"},
        {"DGX Spark", "GB20B"},
        {"GB200", "GB100"},
    };
    struct wm_chip chip;
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        assert_true(wm_chip_find(cases[i][0], &chip));
        assert_string_equal(chip.name, cases[i][1]);
    }
    const char *const unknown[] = {"", "RTX", "MI300X", "sm_99", "H1000", "RTX 6090"};
    for (size_t i = 0; i < WM_COUNT_OF(unknown); i++)
        assert_false(wm_chip_find(unknown[i], &chip));
}

static void a_sibling_is_as_its_eldest_and_old_chips_get_nvprof(void **state)
{
    (void)state;
    struct wm_chip chip;
    assert_true(wm_chip_find("gb20c", &chip) && wm_chip_matches(&chip, "GB20B") &&
                wm_chip_has(&chip, "soc"));
    static const char *const products[][2] = {
        {"NVIDIA RTX PRO 500 Blackwell Generation Laptop GPU", "GB207"},
        {"RTX PRO 5000 Blackwell", "GB202"},
        {"RTX 6000D", "GB202"},
        {"NVIDIA RTX 2000E Ada Generation", "AD107"},
        {"RTX A4000H", "GA104"},
        {"NVIDIA T550 Laptop GPU", "TU117"},
        {"T400E", "TU117"},
        {"A10M", "GA102"},
        {"AX800", "GA100"}};
    for (size_t i = 0; i < WM_COUNT_OF(products); i++) {
        assert_true(wm_chip_find(products[i][0], &chip));
        assert_string_equal(chip.name, products[i][1]);
    }
    struct wm_catalog *catalog = wm_catalog_of_counters("GM206", WM_MODE_KERNEL, NULL, 0);
    assert_string_equal(first_alternative(resolve_in(catalog, "flops_fp32")->metrics),
                        "nvprof --metrics flop_count_sp PROGRAM");
    wm_catalog_close(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvprof_names_keep_their_scale),
        cmocka_unit_test(portable_names_follow_the_chip),
        cmocka_unit_test(units_are_carried_through),
        cmocka_unit_test(counters_say_how_to_scale_and_combine),
        cmocka_unit_test(a_missing_suffix_is_the_natural_one),
        cmocka_unit_test(expressions_can_be_named_and_reused),
        cmocka_unit_test(names_cannot_multiply_a_formula_without_end),
        cmocka_unit_test(recordings_resolve_without_cupti),
        cmocka_unit_test(what_was_not_stored_gets_a_command),
        cmocka_unit_test(chips_go_by_many_names),
        cmocka_unit_test(a_sibling_is_as_its_eldest_and_old_chips_get_nvprof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
