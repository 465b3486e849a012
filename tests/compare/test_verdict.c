#include "compare/sketch.h"

#include "analysis/report/roofs.h"

#define DRAM "dram__throughput" OF_PEAK
#define SM "sm__cycles_active" OF_PEAK
#define TENSOR "sm__pipe_tensor_cycles_active" OF_PEAK
#define PIPE(name) "sm__inst_executed_pipe_" name OF_PEAK
#define UNITS                                                                                      \
    TIME " " SM " " DRAM " lts__t_sectors" OF_PEAK " " TENSOR                                      \
         " " PIPE("fma") " " PIPE("fp64") " sm__inst_executed" OF_PEAK

/* Each kernel is named after the verdict that it must get. */
static json_t *assert_verdicts_are_names(size_t count)
{
    end();
    json_t *report = report_of("v.db");
    assert_int_equal(count_of(report, "kernels"), count);
    for (size_t i = 0; i < count; i++) {
        json_t *kernel = json_array_get(at(report, "kernels"), i);
        const char *name = text_of(kernel, "name");
        char *code = wm_strndup(name, strcspn(name, " "));
        assert_text(kernel, "verdict/code", code);
        free(code);
    }
    return report;
}

static void roofs_match_the_data_sheets(void **state)
{
    (void)state;
    static const struct {
        const char *info;
        struct wm_roofs sheet;
    } cards[] = {
        /* The sheet's tensor rate is for a lower clock. */
        {H100, {3.35e12, 134e12, 67e12, 33.5e12, 989e12 * 1980 / 1830}},
        {"chip=GA100 compute_capability=8.0 sm_count=108 sm_clock_hz=1410000000 "
         "memory_bandwidth=1555e9",
         {1555e9, 78e12, 19.5e12, 9.7e12, 312e12}},
        {"chip=GV100 compute_capability=7.0 sm_count=80 sm_clock_hz=1530000000 "
         "memory_clock_hz=877000000 memory_bus_bits=4096",
         {900e9, 31.4e12, 15.7e12, 7.8e12, 125e12}},
        {"chip=GA10B board=p3701 memory_clock_hz=1300000000 memory_bus_bits=256",
         {204.8e9, NAN, NAN, NAN, NAN}},
        {"compute_capability=99.0 sm_count=1 sm_clock_hz=1 memory_clock_hz=x memory_bus_bits=0",
         {NAN, NAN, NAN, NAN, NAN}},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cards); i++) {
        begin("v.db", cards[i].info, "");
        end();
        struct wm_recording *recording = wm_recording_open("v.db", &(struct wm_problem){0});
        struct wm_roofs roofs = wm_roofs_of(recording), sheet = cards[i].sheet;
        wm_recording_close(recording);
        const double pairs[][2] = {{roofs.dram_bandwidth, sheet.dram_bandwidth},
                                   {roofs.fp16, sheet.fp16},
                                   {roofs.fp32, sheet.fp32},
                                   {roofs.fp64, sheet.fp64},
                                   {roofs.tensor, sheet.tensor}};
        for (size_t n = 0; n < WM_COUNT_OF(pairs); n++)
            assert_true(isnan(pairs[n][1]) ? isnan(pairs[n][0])
                                           : fabs(pairs[n][0] / pairs[n][1] - 1) < 0.01);
    }
}

static void each_rule_gives_its_verdict(void **state)
{
    (void)state;
    begin("v.db", H100, UNITS);
    /* Time, SMs, DRAM, L2, tensor, FP32, FP64 and issue slots. */
    launches("dram", 9999, 1, 6e-3, 99, 84, 90, 0, 1, 0, 4);
    launches("l2", 9999, 1, 1e-3, 99, 61, 90, 0, 1, 0, 4);
    launches("tensor", 128, 1, 1e-3, 96, 20, 40, 85, 1, 0, 15);
    launches("fp32", 9999, 1, 1e-3, 99, 0, 0, 0, 90, 0, 99);
    launches("fp64", 9999, 1, 1e-3, 99, 0, 0, 0, 0, 97, 50);
    launches("issue", 9999, 1, 1e-3, 99, 0, 0, 0, 40, 0, 90);
    launches("latency", 9999, 1, 1e-3, 99, 59, 9, 0, 1, 0, 3);
    launches("uneven", 9999, 1, 1e-3, 20, 5, 9, 0, 1, 0, 3);
    launches("too_small with one block", 1, 1, 1e-3, 0.7, 0, 0, 0, 0.7, 0, 0.7);
    launches("too_small and brief", 9999, 1000, 6e-6, 70, 20, 9, 0, 1, 0, 3);
    json_t *verdict = at(kernel_named(assert_verdicts_are_names(10), "dram"), "verdict");
    assert_number(verdict, "time_share", 30);
    assert_number(verdict, "figures/dram", 84);
    assert_text(verdict, "evidence", "DRAM 84.0% of peak, L2 90.0%, FP32 pipe 1.0%");
    assert_contains(run("warpmeter report v.db")->out, "1 block for 132 SMs");
    assert_text(report_of("v.db --per-launch -m duration"), "kernels/2/verdict/code", "tensor");
    assert_string_equal(run("COLUMNS=100 warpmeter report v.db | grep '.\\{104\\}'")->out, "");
}

static void counts_are_judged_against_the_roofs(void **state)
{
    (void)state;
    begin("v.db", H100, TIME " dram__bytes_read.sum dram__bytes_write.sum flops_fp32");
    launches("dram", 9999, 1, 1e-3, 1.5e9, 1.5e9, 0);
    launches("fp32", 9999, 1, 1e-3, 1e3, 1e3, 60e9);
    launches("unknown", 9999, 1, 1e-3, 1e3, 1e3, 1e9);
    assert_verdicts_are_names(3);
}

static void a_missing_value_decides_nothing(void **state)
{
    (void)state;
    begin("v.db", H100, UNITS);
    launches("unknown without DRAM", 9999, 1, 1e-3, 99, NAN, 9, 0, 1, 0, 3);
    launches("unknown without FP32", 9999, 1, 1e-3, 99, 5, 9, 0, NAN, 0, 3);
    launches("unknown without any", 9999, 1, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN);
    json_t *verdict = at(assert_verdicts_are_names(3), "kernels/0/verdict");
    assert_null(json_object_get(at(verdict, "figures"), "dram"));
    assert_text(verdict, "alternatives/0/command", "warpmeter stat -m @verdict -- ...");
}

static void a_suspect_value_decides_nothing(void **state)
{
    (void)state;
    begin("v.db", H100, TIME);
    traced("k", 0, 6);
    series(SM, 0, 0, 0, 0, 0, 0);
    end();
    json_t *kernel = kernel_named(report_of("v.db"), "k");
    assert_text(kernel, "metrics/" SM "/state", "suspect");
    assert_null(json_object_get(at(kernel, "verdict/figures"), "sm_active"));
    assert_text(kernel, "verdict/code", "unknown");
}

static void samples_decide_only_for_launches_that_they_resolve(void **state)
{
    (void)state;
    begin("v.db", H100, TIME);
    traced("k", 0, 2);
    series(DRAM, 90, 90, 0);
    end();
    assert_text(report_of("v.db"), "kernels/0/verdict/code", "dram");
    run("sqlite3 v.db 'UPDATE launches SET end_ns = 500000; INSERT INTO launches "
        "(kernel, context, start_ns, end_ns) VALUES (2, 1, 500000, 999000); INSERT INTO kernels "
        "VALUES (2, \"other\", \"other\", \"kernel\", NULL)'");
    assert_text(report_of("v.db"), "kernels/0/verdict/code", "unknown");
}

static void other_tools_figures_serve_too(void **state)
{
    (void)state;
    begin("v.db", "chip=GA100",
          "sm__throughput" OF_PEAK " gpu__compute_memory_throughput" OF_PEAK " " DRAM);
    launches("compute", 9999, 1, 75, 48, 29);
    launches("memory", 9999, 1, 20, 88, 29);
    launches("dram", 9999, 1, 20, 88, 88);
    launches("latency", 9999, 1, 20, 30, 30);
    assert_verdicts_are_names(4);

    begin("v.db", "chip=GP104", "sm_efficiency dram_utilization single_precision_fu_utilization");
    launches("dram", 0, 1, 99, 9, 1);
    launches("fp32", 0, 1, 99, 1, 10);
    launches("too_small", 0, 1, 5, 0, 10);
    launches("unknown", 0, 1, 99, 1, 1);
    assert_contains(
        text_of(at(kernel_named(assert_verdicts_are_names(4), "unknown"), "verdict"), "evidence"),
        "nvprof --metrics all");
}

static void the_named_set_decides_on_every_chip(void **state)
{
    (void)state;
    static const char *const chips[] = {"tu102", "ga100", "ad102", "gh100", "gb100", "gb202"};
    for (size_t i = 0; i < WM_COUNT_OF(chips); i++) {
        const struct outcome *outcome =
            run("warpmeter check --json -m @verdict --chip %s", chips[i]);
        assert_int_equal(outcome->status, 0);
        assert_in_range(number_of(outcome->json, "passes"), 1, 3);
        static const char *const needed[] = {"dram_active", "l2_active", "tensor_active",
                                             "fp32_active", "issue_active"};
        for (size_t n = 0; n < WM_COUNT_OF(needed); n++) {
            char *request = wm_format("\"request\": \"%s\"", needed[n]);
            assert_contains(outcome->out, request);
            free(request);
        }
    }
    use_fake_gpu(NULL);
    stat_of("-m @verdict", "grid 9999 launch k 100000 1");
    assert_string_not_equal(text_of(at(report_of(""), "kernels/0/verdict"), "code"), "unknown");
}

static void no_verdict_waits_for_what_the_chip_cannot_give(void **state)
{
    (void)state;
    static const char nvprof[] = "sm_efficiency dram_utilization l2_utilization "
                                 "single_precision_fu_utilization issue_slot_utilization";
    begin("v.db", "chip=GP104", nvprof);
    launches("latency", 0, 1, 99, 1, 1, 1, 11);
    assert_verdicts_are_names(1);
    begin("v.db", "chip=GV100", nvprof);
    launches("unknown without its tensor cores", 0, 1, 99, 1, 1, 1, 11);
    assert_verdicts_are_names(1);
    begin("v.db", "chip=TU116",
          SM " " DRAM " lts__t_sectors" OF_PEAK " " PIPE("fma") " sm__inst_executed" OF_PEAK);
    launches("latency", 9999, 1, 99, 20, 9, 1, 3);
    assert_verdicts_are_names(1);

    begin("v.db", "chip=GB202",
          SM " " DRAM " lts__t_sectors" OF_PEAK " " TENSOR
             " sm__pipe_fma_cycles_active_realtime" OF_PEAK " sm__inst_executed_realtime" OF_PEAK);
    launches("fp32", 9999, 1, 99, 20, 9, 0, 90, 95);
    launches("unknown without its FP64 pipe", 9999, 1, 99, 2, 1, 0, 1, 2);
    assert_verdicts_are_names(2);

    static const char *const deciding[][2] = {{"chip=GA10B", "record -m emc_utilization"},
                                              {"chip=GB20B", "stat -m @verdict"}};
    for (size_t i = 0; i < WM_COUNT_OF(deciding); i++) {
        begin("v.db", deciding[i][0], "sm__throughput" OF_PEAK " lts__throughput" OF_PEAK);
        launches("unknown", 9999, 1, 20, 30);
        assert_contains(text_of(at(assert_verdicts_are_names(1), "kernels/0/verdict"), "evidence"),
                        deciding[i][1]);
    }
}

static void a_cut_down_product_has_its_own_roof(void **state)
{
    (void)state;
    static const struct {
        const char *device, *capability;
        int sms, megahertz;
        double teraflops;
    } sheets[] = {{"NVIDIA H20", "9.0", 78, 1980, 148},   {"NVIDIA H20-3e", "9.0", 78, 1980, 148},
                  {"NVIDIA H200", "9.0", 132, 1830, 989}, {"NVIDIA L20", "8.9", 92, 2520, 119.5},
                  {"NVIDIA L40", "8.9", 142, 2490, 181},  {"NVIDIA L40S", "8.9", 142, 2520, 362},
                  {"NVIDIA L4", "8.9", 58, 2040, 121},    {"NVIDIA A10G", "8.6", 80, 1710, 70},
                  {"NVIDIA A10", "8.6", 72, 1695, 125},   {"NVIDIA A40", "8.6", 84, 1740, 149.7},
                  {"Tesla T4", "7.5", 40, 1590, 65},      {"NVIDIA Thor", "11.0", 20, 1575, 258}};
    for (size_t i = 0; i < WM_COUNT_OF(sheets); i++) {
        struct wm_writer *writer = begin("v.db", "", "");
        wm_writer_set_info(writer, "device", "%s", sheets[i].device);
        wm_writer_set_info(writer, "compute_capability", "%s", sheets[i].capability);
        wm_writer_set_info(writer, "sm_count", "%d", sheets[i].sms);
        wm_writer_set_info(writer, "sm_clock_hz", "%de6", sheets[i].megahertz);
        end();
        struct wm_recording *recording = wm_recording_open("v.db", &(struct wm_problem){0});
        assert_true(fabs(wm_roofs_of(recording).tensor / 1e12 / sheets[i].teraflops - 1) < 0.02);
        wm_recording_close(recording);
    }
}

static void traffic_is_not_blamed_for_busier_arithmetic(void **state)
{
    (void)state;
    begin("v.db", H100,
          TIME " " DRAM " lts__throughput" OF_PEAK " sm__throughput" OF_PEAK " " TENSOR);
    launches("compute", 9999, 1, 4e-3, 10, 65, 79, NAN);
    launches("dram", 9999, 1, 3e-3, 70, 80, 20, 0);
    launches("tensor beside DRAM", 9999, 1, 2e-3, 66, 70, 79, 79);
    launches("l2", 9999, 1, 1e-3, 10, 79, 65, NAN);
    assert_contains(text_of(at(assert_verdicts_are_names(4), "kernels/1/verdict"), "evidence"),
                    "L2 80.0%");
}

static void an_impossible_value_is_suspect_and_decides_nothing(void **state)
{
    (void)state;
    begin("v.db", H100, TIME " " DRAM " " HIT_RATE " " BYTES);
    launches("unknown", 9999, 1, 1.0, 129, 50, 1);
    launches("dram", 9999, 99, 1e-3, 101, 102, 1);
    launches("dram", 9999, 1, 1e-3, 101, 180, -5);
    json_t *report = assert_verdicts_are_names(2);
    assert_text(report, "kernels/0/metrics/" BYTES "/state", "measured");
    assert_text(report, "kernels/0/metrics/" DRAM "/reason", "impossible_value");
    assert_text(report, "kernels/1/metrics/" DRAM "/state", "measured");
    assert_text(report, "kernels/1/metrics/" HIT_RATE "/state", "suspect");
    assert_text(report, "kernels/1/metrics/" BYTES "/state", "suspect");
    assert_text(report, "findings/0/reason", "impossible_value");
    report = report_of("v.db --per-launch");
    assert_text(report, "kernels/1/metrics/" HIT_RATE "/state", "measured");
    assert_text(report, "kernels/100/metrics/" HIT_RATE "/state", "suspect");
    assert_int_equal(run("warpmeter report v.db --strict")->status, 3);

    begin("v.db", H100, TIME " " BYTES);
    launches("k", 1, 1, 1.8e10, 100);
    launches("sound", 1, 2, 1e-3, 100);
    end();
    assert_contains(run("warpmeter report v.db")->out, "2.00 ms in all");
    assert_text(report_of("v.db -m dram_read_bytes/duration"), "kernels/0/metrics/duration/state",
                "suspect");

    begin("v.db", H100 " format=ncu-csv", TIME " " BYTES " dram__bytes_write.sum");
    launches("unknown", 9999, 1, 1.0, 9e12, 0);
    launches("dram", 9999, 1, 0.5, 1.6e12, 0);
    assert_text(assert_verdicts_are_names(2), "kernels/0/metrics/" BYTES "/state", "suspect");

    begin("v.db", H100, "");
    series(DRAM, 130, 60, 20);
    series(HIT_RATE, 300, 90, 90);
    end();
    report = report_of("v.db");
    assert_int_equal(count_of(report, "findings"), 1);
    assert_contains(text_of(at(report, "findings/0"), "message"), HIT_RATE " reads 160");
}

static void flops_are_the_sum_of_what_was_recorded(void **state)
{
    (void)state;
    begin("v.db", H100, TIME " sm__ops_path_tensor_src_bf16_dst_fp32.sum flop_count_sp");
    launches("k", 1, 1, 2, 8e9, 2e9);
    end();
    json_t *metrics =
        at(report_of("v.db -m flops,flops_tensor,flop_rate,flops_fp64"), "kernels/0/metrics");
    assert_number(metrics, "flops_tensor/value", 8e9);
    assert_number(metrics, "flops/value", 10e9);
    assert_number(metrics, "flop_rate/value", 5e9);
    assert_text(metrics, "flop_rate/state", "estimated");
    assert_text(metrics, "flops_fp64/state", "missing");
    assert_contains(text_of(at(metrics, "flops"), "message"), "flops_tensor_fp8");
    assert_contains(text_of(at(metrics, "flops"), "message"), "flops_fp16, flops_fp64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roofs_match_the_data_sheets),
        cmocka_unit_test(each_rule_gives_its_verdict),
        cmocka_unit_test(counts_are_judged_against_the_roofs),
        cmocka_unit_test(a_missing_value_decides_nothing),
        cmocka_unit_test(a_suspect_value_decides_nothing),
        cmocka_unit_test(samples_decide_only_for_launches_that_they_resolve),
        cmocka_unit_test(other_tools_figures_serve_too),
        cmocka_unit_test(the_named_set_decides_on_every_chip),
        cmocka_unit_test(no_verdict_waits_for_what_the_chip_cannot_give),
        cmocka_unit_test(a_cut_down_product_has_its_own_roof),
        cmocka_unit_test(traffic_is_not_blamed_for_busier_arithmetic),
        cmocka_unit_test(an_impossible_value_is_suspect_and_decides_nothing),
        cmocka_unit_test(flops_are_the_sum_of_what_was_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
