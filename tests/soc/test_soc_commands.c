/* record, top, doctor, stat and report on boards that folders describe. */
#include "soc/boards.h"
#include "stat/stat.h"
#include "store/writer.h"

/* Whatever this machine has, the commands get no CUDA device and no CUPTI. */
#define BARE "FAKE_NO_DEVICE=1 WARPMETER_CUPTI=/nonexistent warpmeter "

static json_t *series_named(json_t *report, const char *name)
{
    json_t *list = json_object_get(report, "series");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(text_of(json_array_get(list, i), "name"), name) == 0)
            return json_array_get(list, i);
    fail_msg("there is no series %s", name);
    return NULL;
}

static json_t *traffic_of(json_t *report, const char *key)
{
    return json_object_get(json_object_get(report, "soc_traffic"), key);
}

static void each_jetpack_gives_the_right_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *board;
        double jetpack, bandwidth, utilization, peak;
        const char *line;
    } cases[] = {
        {"nano", 4, 6.4e9, 25, 25.6e9, "dram_bandwidth=6.40 GB/s  emc_utilization=25.0%"},
        {"xavier-nx", 5, 29.856e9, 50, 59.7e9, "dram_bandwidth=29.9 GB/s  emc_utilization=50.0%"},
        {"orin-nano", 6, 32e9, 50, 68e9, "dram_bandwidth=32.0 GB/s  emc_utilization=50.0%"},
        {"thor", 7, 136.512e9, 50, 273e9, "dram_bandwidth=137 GB/s  emc_utilization=50.0%"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        use_board(cases[i].board);
        assert_int_equal(run(BARE "record --duration 200ms")->status, 0);
        json_t *report = report_of("");
        assert_about(number_of(series_named(report, "dram_bandwidth"), "mean"), cases[i].bandwidth,
                     1e-9);
        assert_about(number_of(series_named(report, "emc_utilization"), "max"),
                     cases[i].utilization, 1e-9);
        assert_about(json_number_value(traffic_of(report, "peak_bandwidth")), cases[i].peak, 1e-9);
        assert_string_equal(text_of(traffic_of(report, "gpu_share"), "state"), "missing");

        assert_contains(run(BARE "top -i 100ms -n 2")->out, cases[i].line);

        json_t *facts = json_object_get(run(BARE "doctor --json")->json, "soc");
        assert_about(number_of(facts, "jetpack"), cases[i].jetpack, 0);
        assert_about(number_of(facts, "dram_bandwidth"), cases[i].bandwidth, 1e-9);
        assert_about(number_of(facts, "emc_utilization"), cases[i].utilization, 1e-9);
    }
}

static void a_file_that_vanishes_under_a_program_leaves_a_marked_gap(void **state)
{
    (void)state;
    use_board("orin-nano");
    put("program.sh", AWAIT "has() { warpmeter report --json | grep -q \"$1\"; }\n"
                            "await has '\"mean\": 3'; mv " ORIN_ACTIVITY " away\n"
                            "await has vanished; mv away " ORIN_ACTIVITY "; sleep 0.2\n");
    assert_int_equal(run(BARE "record -m dram_bandwidth,dram_bytes -- sh program.sh")->status, 0);
    json_t *report = report_of("");
    assert_non_null(finding_of(report, "samples_lost"));
    assert_about(number_of(series_named(report, "dram_bandwidth"), "mean"), 32e9, 1e-9);
    assert_string_equal(text_of(series_named(report, "dram_bytes"), "state"), "estimated");
    assert_contains(run("warpmeter report --samples")->out, "cactmon/mc_all vanished");
}

static void a_zero_under_load_is_stuck(void **state)
{
    (void)state;
    use_board("orin-nano");
    put(ORIN_ACTIVITY, "0\n");
    run(BARE "record --duration 200ms -m dram_bandwidth");
    json_t *report = report_of("");
    assert_string_equal(text_of(series_named(report, "dram_bandwidth"), "reason"), "stuck_at_zero");
    assert_true(json_is_null(json_object_get(report, "soc_traffic")));
    assert_contains(run(BARE "top -i 100ms -n 2")->out, "dram_bandwidth=suspect [stuck_at_zero]");
    assert_contains(finding_of(run(BARE "doctor --json")->json, "stuck_at_zero"), "cactmon/mc_all");

    /* Thor has no load to hold it against. */
    use_board("thor");
    put(BOARD_DEBUG "/bpmp/debug/actmon/mc_all_avg_activity", "0\n");
    run(BARE "record --duration 200ms");
    assert_string_equal(text_of(series_named(report_of(""), "dram_bandwidth"), "reason"),
                        "stuck_at_zero");
}

static void doctor_says_what_stands_in_the_way(void **state)
{
    (void)state;
    use_board("unknown-orin");
    const struct outcome *outcome = run(BARE "doctor");
    assert_int_equal(outcome->status, 3);
    assert_contains(outcome->out, "WARPMETER_BOARD=128-bit");
    assert_contains(outcome->out, "  warpmeter record -m emc_utilization -- PROGRAM\n");
    assert_contains(outcome->out, "50.0%");
    use_board("orin-nano");
    put(ORIN_ACTIVITY, "rubbish");
    run("rm -r " BOARD_DEBUG "/bpmp/debug/actmon");
    assert_contains(finding_of(run(BARE "doctor --json")->json, "no_samples"), "held no number");
    run("rm -r " BOARD_DEBUG "/*");
    assert_contains(run(BARE "doctor")->out, "sudo mount -t debugfs");
    outcome = run(BARE "record --duration 1s -m dram_bandwidth");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "[no_permission]");
}

static void stat_samples_the_total_beside_its_kernels(void **state)
{
    (void)state;
    use_board("orin-nano");
    assert_int_equal(stat_of("-m " BYTES, "launch copy 100 3")->status, 0);
    json_t *report = report_of("");
    assert_value(kernel_named(report, "copy"), BYTES, "measured", 300);
    assert_about(number_of(series_named(report, "dram_bandwidth"), "mean"), 32e9, 1e-9);
}

/* What stat leaves on an Orin: two launches that each read and write `sectors`, in 2 s at 32 GB/s.
 */
static void write_orin_recording(double sectors)
{
    struct wm_counter counters[] = {
        {WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM},
        {"lts__d_sectors_fill_sysmem.sum", "sector", 1, WM_COMBINE_SUM},
        {"lts__t_sectors_aperture_sysmem_op_write.sum", "sector", 1, WM_COMBINE_SUM}};
    struct wm_metric duration = {
        .request = "duration", .formula = WM_DURATION_COUNTER, .unit = "s"};
    struct wm_problem error = {0};
    struct wm_writer *writer =
        wm_writer_create("warpmeter.db", &(struct wm_request){&duration, 1, counters, 3}, &error);
    wm_writer_set_info(writer, "chip", "GA10B");
    wm_writer_set_info(writer, "board", "Jetson Orin Nano 8 GB");
    struct wm_launch launch = {
        .kernel = wm_writer_add_kernel(writer, &(struct wm_kernel){.name = "k", .symbol = "k"}),
        .context = wm_writer_add_context(writer, &(struct wm_context){.pid = 1}),
        .method = WM_METHOD_KERNEL};
    for (int i = 0; i < 2; i++)
        wm_writer_add_values(writer, wm_writer_add_launch(writer, &launch),
                             (double[]){0.5, sectors, sectors});
    struct wm_timeline timeline = {
        .source = "soc",
        .gpu = WM_WHOLE_SOC,
        .interval_ns = 2000000000,
        .request = {&(struct wm_metric){
                        .request = "dram_bandwidth", .formula = "dram_bandwidth", .unit = "B/s"},
                    1, &(struct wm_counter){"dram_bandwidth", "B/s", 1, WM_COMBINE_MEAN}, 1}};
    wm_writer_add_sample(writer, wm_writer_add_timeline(writer, &timeline), 1000000000, 3000000000,
                         (double[]){32e9});
    assert_true(wm_writer_close(writer, &error));
}

static void the_gpus_share_stands_beside_the_total_and_the_peak(void **state)
{
    (void)state;
    write_orin_recording(125e6);
    const char *text = run("warpmeter report")->out;
    assert_contains(text, "64.0 GB    32.0 GB/s    47.1% of the board's peak, 68.0 GB/s");
    assert_contains(text, "~16.0 GB   ~8.00 GB/s   ~25.0% of the SoC's total");
    json_t *share = traffic_of(report_of(""), "gpu_share");
    assert_string_equal(text_of(share, "state"), "estimated");
    assert_about(number_of(share, "value"), 25, 1e-9);

    write_orin_recording(1e9);
    assert_contains(text_of(traffic_of(report_of(""), "gpu_share"), "message"), "exceed");
}

static void a_memory_pmu_measures_the_share(void **state)
{
    (void)state;
    need_perf_events();
    use_board("thor-pmu");
    assert_int_equal(run(BARE "record --duration 1s")->status, 0);
    json_t *share = traffic_of(report_of(""), "gpu_share");
    assert_string_equal(text_of(share, "state"), "measured");
    assert_about(number_of(share, "value"), 50, 0.2);
    assert_contains(run(BARE "doctor")->out, "nvidia_ucf_pmu_0, nvidia_ucf_gpu_pmu_0");
}

static void the_total_says_that_it_is_scaled_up_over_a_gap(void **state)
{
    (void)state;
    struct wm_counter counters[] = {{"dram_bandwidth", "B/s", 1, WM_COMBINE_MEAN},
                                    {"gpu_read_bytes", "B", 1, WM_COMBINE_SUM},
                                    {"gpu_write_bytes", "B", 1, WM_COMBINE_SUM}};
    struct wm_metric metrics[3];
    for (size_t i = 0; i < WM_COUNT_OF(metrics); i++)
        metrics[i] = (struct wm_metric){
            .request = counters[i].name, .formula = counters[i].name, .unit = counters[i].unit};
    struct wm_problem error = {0};
    struct wm_writer *writer = wm_writer_create("warpmeter.db", &(struct wm_request){0}, &error);
    int64_t timeline =
        wm_writer_add_timeline(writer, &(struct wm_timeline){.source = "soc",
                                                             .gpu = WM_WHOLE_SOC,
                                                             .interval_ns = 1000000000,
                                                             .request = {metrics, 3, counters, 3}});
    wm_writer_add_sample(writer, timeline, 1000000000, 2000000000, (double[]){32e9, 6e9, 2e9});
    wm_writer_add_gap(writer, timeline, 3000000000, "the file vanished");
    assert_true(wm_writer_close(writer, &error));

    json_t *report = report_of("");
    assert_about(number_of(traffic_of(report, "soc_bytes"), "value"), 64e9, 1e-9);
    assert_contains(text_of(traffic_of(report, "soc_bytes"), "message"), "from the 50.0%");
    assert_about(number_of(traffic_of(report, "gpu_share"), "value"), 25, 1e-9);
    const char *text = run("warpmeter report")->out;
    assert_contains(text, "every 1 s for 2 s");
    assert_contains(text, "█      ");
}

static void the_board_names_the_chip_where_cuda_cannot(void **state)
{
    (void)state;
    use_board("orin-nano");
    const struct outcome *outcome =
        run("FAKE_NO_DEVICE=1 warpmeter check --json --mode sample -m dram_bandwidth");
    assert_string_equal(text_of(outcome->json, "chip"), "GA10B");
    use_board("nano");
    assert_contains(run(BARE "list --mode sample")->out, "emc_utilization");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_jetpack_gives_the_right_numbers),
        cmocka_unit_test(a_file_that_vanishes_under_a_program_leaves_a_marked_gap),
        cmocka_unit_test(a_zero_under_load_is_stuck),
        cmocka_unit_test(doctor_says_what_stands_in_the_way),
        cmocka_unit_test(stat_samples_the_total_beside_its_kernels),
        cmocka_unit_test(the_gpus_share_stands_beside_the_total_and_the_peak),
        cmocka_unit_test(a_memory_pmu_measures_the_share),
        cmocka_unit_test(the_total_says_that_it_is_scaled_up_over_a_gap),
        cmocka_unit_test(the_board_names_the_chip_where_cuda_cannot),
    };
    return cmocka_run_group_tests(tests, use_fake_gpu, NULL);
}
