/* Each rule, with the false zero that it must find and the true ones that it must leave. */
#include "support/test.h"

#include <math.h>

#include "analysis/audit/audit.h"
#include "import/builder/naming.h"
#include "store/writer.h"

#define PCT ".avg.pct_of_peak_sustained_elapsed"
#define SM "sm__cycles_active" PCT
#define WARPS "tpc__warps_active_shader_cs_realtime" PCT
#define ISSUE "sm__inst_executed_realtime" PCT
#define MCC_READ "mcc__dram_throughput_op_read" PCT
#define MCC_WRITE "mcc__dram_throughput_op_write" PCT
#define MCC_GPU "mcc__dram_throughput_srcnode_gpu_op_read" PCT
#define MCC_CPU "mcc__dram_throughput_srcnode_cpu_op_read" PCT
#define FILLS "lts__d_sectors_fill_sysmem.sum"
#define WRITES "lts__t_sectors_aperture_sysmem_op_write.sum"
#define READ "dram__bytes_read.sum"
#define WRITTEN "dram__bytes_write.sum"

enum {
    MS = 1000000,
    MOST_COUNTERS = 8,
};

static struct wm_writer *writer;
static struct wm_recording *recording;
static struct wm_audit *audit;
static struct wm_problem error;

/* "a=1 b=nan" */
static void parse(const char *text, struct wm_request *request, double *values)
{
    struct wm_strings pairs = {0};
    wm_strings_split(&pairs, text, " ");
    for (size_t i = 0; i < pairs.count; i++) {
        char *value = pairs.items[i];
        wm_add_series(request, &(struct wm_foreign_metric){.name = strsep(&value, "=")});
        values[i] = strtod(value, NULL);
    }
    wm_strings_clear(&pairs);
}

static int release(void **state)
{
    (void)state;
    wm_audit_close(audit);
    wm_recording_close(recording);
    audit = NULL;
    recording = NULL;
    return 0;
}

static void begin_with(const char *chip, const struct wm_request *request)
{
    release(NULL);
    remove("audited.db");
    assert_non_null(writer = wm_writer_create_scratch("audited.db", request, &error));
    if (chip)
        wm_writer_set_info(writer, "chip", "%s", chip);
    wm_writer_add_context(writer, &(struct wm_context){0});
    wm_writer_add_kernel(writer, &(struct wm_kernel){.name = "k", .symbol = "k"});
}

static void begin(const char *chip)
{
    begin_with(chip, &(struct wm_request){0});
}

/* `count` samples of 1 ms from 1 ms on, all alike. */
static int64_t sample(const char *source, int gpu, int64_t count, const char *counters)
{
    struct wm_timeline timeline = {.source = (char *)source, .gpu = gpu, .interval_ns = MS};
    double values[MOST_COUNTERS];
    parse(counters, &timeline.request, values);
    int64_t id = wm_writer_add_timeline(writer, &timeline);
    for (int64_t i = 1; i <= count; i++)
        wm_writer_add_sample(writer, id, i * MS, (i + 1) * MS, values);
    wm_request_clear(&timeline.request);
    return id;
}

static void launch(int64_t start_ns, int64_t end_ns)
{
    wm_writer_add_launch(
        writer,
        &(struct wm_launch){.kernel = 1, .context = 1, .start_ns = start_ns, .end_ns = end_ns});
}

static void open_audit(void)
{
    assert_true(wm_writer_close(writer, &error));
    assert_non_null(recording = wm_recording_open("audited.db", &error));
    assert_non_null(audit = wm_audit_open(recording, NAN, &error));
}

/* For each counter of the first timeline, ! if it is suspect and . if not. */
static const char *verdicts(void)
{
    static char marks[MOST_COUNTERS + 1];
    open_audit();
    size_t count = recording->timelines[0].request.counter_count;
    for (size_t i = 0; i < count; i++)
        marks[i] = wm_audit_sampled(audit, 1, i) ? '!' : '.';
    marks[count] = '\0';
    return marks;
}

static const char *verdicts_of(const char *source, int gpu, int64_t count, const char *counters)
{
    begin(NULL);
    sample(source, gpu, count, counters);
    return verdicts();
}

static const char *row_verdicts(const char *chip, const char *counters)
{
    static char marks[MOST_COUNTERS + 1];
    struct wm_request request = {0};
    double values[MOST_COUNTERS];
    parse(counters, &request, values);
    begin_with(chip, &request);
    open_audit();
    const struct wm_problem *doubts[MOST_COUNTERS] = {0};
    wm_audit_row(audit, values, doubts);
    for (size_t i = 0; i < request.counter_count; i++) {
        marks[i] = doubts[i] ? '!' : '.';
        if (doubts[i])
            assert_contains(doubts[i]->message, strstr(counters, "nan") ? "not counted" : "sysmem");
    }
    marks[request.counter_count] = '\0';
    wm_request_clear(&request);
    return marks;
}

static void a_soc_counter_at_zero_needs_a_load(void **state)
{
    (void)state;
    assert_string_equal(
        verdicts_of("soc", WM_WHOLE_SOC, 5, "dram_bandwidth=0 emc_utilization=0 gpu_load=99"),
        "!!.");
    const struct wm_problem *doubt = wm_audit_sampled(audit, 1, 0);
    assert_int_equal(doubt->reason, WM_STUCK_AT_ZERO);
    assert_contains(doubt->message, "though gpu_load was at least 10% for 5.00 ms");
    assert_true(doubt->alternative_count > 0);

    assert_string_equal(verdicts_of("soc", WM_WHOLE_SOC, 5, "emc_utilization=0 gpu_load=0"), "..");
    assert_string_equal(verdicts_of("soc", WM_WHOLE_SOC, 5, "emc_utilization=0 gpu_load=nan"),
                        "..");
    assert_string_equal(verdicts_of("soc", WM_WHOLE_SOC, 5, "emc_utilization=0.01 gpu_load=99"),
                        "..");
    assert_string_equal(verdicts_of("soc", WM_WHOLE_SOC, 5, "emc_utilization=nan gpu_load=99"),
                        "..");
    assert_string_equal(
        verdicts_of("soc", WM_WHOLE_SOC, 5, "soc_read_bytes=0 cpu_read_bytes=0 gpu_load=99"),
        "!!.");
    assert_string_equal(
        verdicts_of("soc", WM_WHOLE_SOC, 5, "soc_read_bytes=9 cpu_read_bytes=0 gpu_load=99"),
        "...");
}

static void launches_and_other_timelines_show_a_load_too(void **state)
{
    (void)state;
    begin(NULL);
    sample("soc", WM_WHOLE_SOC, 5, "emc_utilization=0");
    launch(MS, 2 * MS);
    assert_string_equal(verdicts(), "!");
    assert_contains(wm_audit_sampled(audit, 1, 0)->message, "kernels ran for 1.00 ms");

    begin(NULL);
    sample("nsys-soc", WM_WHOLE_SOC, 5, MCC_GPU "=0 " MCC_CPU "=0");
    sample("nsys", 0, 5, SM "=90");
    assert_string_equal(verdicts(), "!!");
}

static void one_count_in_the_last_sample_clears_a_series(void **state)
{
    (void)state;
    begin(NULL);
    int64_t timeline = sample("soc", WM_WHOLE_SOC, 20000, "emc_utilization=0 gpu_load=99");
    wm_writer_add_sample(writer, timeline, 20001LL * MS, 20002LL * MS, (double[]){1, 99});
    assert_string_equal(verdicts(), "..");
}

static void rounded_emc_gets_time_to_rise(void **state)
{
    (void)state;
    const char *rooted = "emc_utilization=0 emc_clock=1e9 gpu_load=99";
    assert_string_equal(verdicts_of("tegrastats", WM_WHOLE_SOC, 1000, rooted), "...");
    assert_string_equal(verdicts_of("tegrastats", WM_WHOLE_SOC, 4000, rooted), "!..");
    assert_string_equal(verdicts_of("tegrastats", WM_WHOLE_SOC, 1, "emc_utilization=0 gpu_load=99"),
                        "!.");
}

static void a_light_load_at_the_lowest_clock_may_round_to_zero(void **state)
{
    (void)state;
#define TEGRA(gpu)                                                                                 \
    verdicts_of("tegrastats", WM_WHOLE_SOC, 4000, "emc_utilization=0 emc_clock=2e9 " gpu)
    assert_string_equal(TEGRA("gpu_load=60 gpu_clock=305e6"), "....");
    assert_string_equal(TEGRA("gpu_load=60 gpu_clock=612e6"), "!...");
    assert_string_equal(TEGRA("gpu_load=99 gpu_clock=305e6"), "!...");
    assert_string_equal(TEGRA("gpu_load=60"), "!..");
}

static void memory_controller_series_fail_together(void **state)
{
    (void)state;
    assert_string_equal(verdicts_of("nsys", 0, 5, MCC_GPU "=0 " MCC_CPU "=0 " SM "=90"), "!!.");
    assert_string_equal(verdicts_of("nsys", 0, 5, MCC_GPU "=0 " MCC_CPU "=1 " SM "=90"), "...");
    assert_string_equal(verdicts_of("nsys", 0, 5, MCC_GPU "=7 " MCC_CPU "=0 " SM "=90"), "...");
    assert_string_equal(verdicts_of("nsys", 0, 5, MCC_CPU "=0 " SM "=90"), "..");
    assert_string_equal(
        verdicts_of("nsys", 0, 5, MCC_GPU "=0 " SM "=2 gr__cycles_active" PCT "=100"), "...");
}

static void scattered_short_kernels_may_round_to_zero(void **state)
{
    (void)state;
    for (int64_t period = 20000; period <= 200000; period *= 10) {
        begin(NULL);
        sample("nsys-soc", WM_WHOLE_SOC, 100, MCC_READ "=0");
        for (int64_t i = 1; i <= 500; i++)
            launch(i * period, i * period + 15000);
        assert_string_equal(verdicts(), period == 20000 ? "!" : ".");
    }
}

static void dram_at_zero_needs_more_than_a_busy_gpu(void **state)
{
    (void)state;
#define IDLE_DRAM READ "=0 " WRITTEN "=0 " SM "=100 "
    assert_string_equal(verdicts_of("pm", 0, 5, IDLE_DRAM WARPS "=98 " ISSUE "=4"), "!!...");
    assert_string_equal(verdicts_of("pm", 0, 5, IDLE_DRAM "lts__d_sectors_fill_device.sum=1e5"),
                        "!!..");
    /* A spinning kernel, one that only computes, and one that only reads. */
    assert_string_equal(verdicts_of("pm", 0, 5, IDLE_DRAM), "...");
    assert_string_equal(verdicts_of("pm", 0, 5, IDLE_DRAM WARPS "=2 " ISSUE "=4"), ".....");
    assert_string_equal(verdicts_of("nsys", 0, 5, IDLE_DRAM WARPS "=98 " ISSUE "=90"), ".....");
    assert_string_equal(verdicts_of("pm", 0, 5, READ "=9 " WRITTEN "=0 " WARPS "=98 " ISSUE "=4"),
                        "....");
}

static void a_sampler_that_misses_traced_kernels_is_dead(void **state)
{
    (void)state;
    for (int gpu = 0; gpu < 2; gpu++) {
        begin(NULL);
        sample("pm", gpu, 10, SM "=0 " READ "=0");
        launch(2 * MS, 8 * MS);
        assert_string_equal(verdicts(), gpu == 0 ? "!!" : "..");
    }
    begin(NULL);
    int64_t timeline = sample("pm", 0, 10, SM "=0");
    wm_writer_add_sample(writer, timeline, 50 * MS, 51 * MS, (double[]){0});
    launch(20 * MS, 40 * MS);
    launch(60 * MS, 80 * MS);
    assert_string_equal(verdicts(), ".");
}

static void mcc_is_held_against_l2(void **state)
{
    (void)state;
#define ALL_ZERO MCC_READ "=0 " MCC_WRITE "=0 " MCC_CPU "=0 "
    assert_string_equal(row_verdicts(NULL, ALL_ZERO FILLS "=1e6"), "!!!.");
    assert_string_equal(row_verdicts(NULL, ALL_ZERO FILLS "=100"), "....");
    assert_string_equal(row_verdicts(NULL, ALL_ZERO FILLS "=nan"), "!...");
    assert_string_equal(row_verdicts(NULL, MCC_GPU "=0 " MCC_CPU "=2 " FILLS "=nan"), "...");
    assert_string_equal(row_verdicts(NULL, ALL_ZERO), "...");
    assert_string_equal(row_verdicts(NULL, MCC_READ "=40 " MCC_CPU "=0 " FILLS "=1e6"), "...");
    assert_string_equal(
        row_verdicts(NULL, MCC_GPU "=0 " MCC_WRITE "=3 " MCC_CPU "=0 " FILLS "=1e6"), "!...");
    /* So little in so long a time prints as 0.00%. */
    assert_string_equal(row_verdicts(NULL, MCC_GPU "=0 " FILLS "=3000 " WM_DURATION_COUNTER "=1"),
                        "...");
    /* 8 MB of writes overflow Orin's L2, and fit Thor's. */
    assert_string_equal(row_verdicts("GA10B", MCC_WRITE "=0 " WRITES "=250000"), "!.");
    assert_string_equal(row_verdicts("GB10B", MCC_WRITE "=0 " WRITES "=250000"), "..");
}

static void each_offered_metric_passes_check(void **state)
{
    (void)state;
    static const char *const chips[] = {"GA10B", "GB10B", "GV11B", "GH100"};
    size_t offered = 0;
    for (size_t chip = 0; chip < WM_COUNT_OF(chips); chip++) {
        begin(chips[chip]);
        sample("nsys", 0, 5, MCC_GPU "=0 " SM "=90");
        assert_string_equal(verdicts(), "!.");
        const struct wm_problem *doubt = wm_audit_sampled(audit, 1, 0);
        for (size_t i = 0; i < doubt->alternative_count; i++) {
            const struct wm_alternative *each = &doubt->alternatives[i];
            offered += each->metric != NULL;
            if (each->metric)
                assert_int_equal(run("warpmeter check --chip %s --mode %s -m %s", chips[chip],
                                     each->mode, each->metric)
                                     ->status,
                                 0);
        }
    }
    assert_true(offered >= 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_soc_counter_at_zero_needs_a_load),
        cmocka_unit_test(launches_and_other_timelines_show_a_load_too),
        cmocka_unit_test(one_count_in_the_last_sample_clears_a_series),
        cmocka_unit_test(rounded_emc_gets_time_to_rise),
        cmocka_unit_test(a_light_load_at_the_lowest_clock_may_round_to_zero),
        cmocka_unit_test(memory_controller_series_fail_together),
        cmocka_unit_test(scattered_short_kernels_may_round_to_zero),
        cmocka_unit_test(dram_at_zero_needs_more_than_a_busy_gpu),
        cmocka_unit_test(a_sampler_that_misses_traced_kernels_is_dead),
        cmocka_unit_test(mcc_is_held_against_l2),
        cmocka_unit_test(each_offered_metric_passes_check),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
