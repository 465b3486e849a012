/* Constructed logs of dcgmi dmon, nvidia-smi dmon and nvidia-smi --query-gpu. */
#include "import_timelines/fixture.h"

#define DCGM                                                                                       \
    "#Entity   SMACT        TENSO        DRAMA   POWER   DVNAM\nID                               " \
    "   W\n"                                                                                       \
    "GPU 0     N/A          N/A          N/A     100.5   NVIDIA H100 PCIe\n"                       \
    "GPU 1     N/A          N/A          N/A     50.0    NVIDIA H100 PCIe\n"                       \
    "GPU 0     0.800        0.400        0.200   200.5   NVIDIA H100 PCIe\n"                       \
    "GPU 1     0.100        N/A          0.000   50.0    NVIDIA H100 PCIe\n"                       \
    "#Entity   SMACT        TENSO        DRAMA   POWER   DVNAM\nID                               " \
    "   W\n"                                                                                       \
    "GPU 0     0.600        0.200        0.400   299.0   NVIDIA H100 PCIe\n"                       \
    "GPU 1     0.100        N/A          0.000   50.0    NVIDIA H100 PCIe\n"
#define DMON                                                                                       \
    "#Date       Time        gpu    pwr  mtemp     sm    mem   bar1\n"                             \
    "#YYYYMMDD   HH:MM:SS    Idx      W      C      %      %     MB\n"                             \
    " 20260105   23:59:58      0    200      -     90     40      2\n"                             \
    " 20260106   00:00:00      0    220      -     70     20      2\n"                             \
    " 20260106   00:00:02      0    220      -     70     20      2\n"                             \
    " 20260106   00:01:00      0    200      -     90     40      2\n"
#define QUERY(name)                                                                                \
    "timestamp, name, pstate, utilization.gpu [%], utilization.memory [%], memory.used [MiB]\n"    \
    "2026/01/05 10:00:00.000, " name ", P0, 96 %, 0 %, [N/A]\n"                                    \
    "2026/01/05 10:00:00.500, " name ", P0, 94 %, 0 %, [N/A]\n"

static json_t *report_on(const char *log)
{
    write_file("log", log);
    return report("log");
}

static json_t *series_on(json_t *json, const char *name, int gpu)
{
    for (size_t i = 0; i < count_of(json, "series"); i++) {
        json_t *each = json_array_get(json_object_get(json, "series"), i);
        json_t *timeline = json_array_get(json_object_get(json, "timelines"),
                                          (size_t)number(each, "timeline") - 1);
        if (strcmp(text(each, "name"), name) == 0 && number(timeline, "gpu") == gpu)
            return each;
    }
    fail_msg("GPU %d has no %s", gpu, name);
    return NULL;
}

static json_t *first_of(json_t *json, const char *list)
{
    return json_array_get(json_object_get(json, list), 0);
}

static void dcgm_gives_each_gpu_its_series_and_explains_what_is_absent(void **state)
{
    (void)state;
    json_t *json = report_on("$ dcgmi dmon -e 1002,1004,1005,155,50 -d 100\n" DCGM);
    assert_string_equal(text(json_object_get(json, "source"), "format"), "dcgmi-dmon");
    assert_string_equal(text(json_object_get(json, "source"), "chip"), "GH100");
    assert_near(number(series_on(json, "sm_active", 0), "mean"), 70);
    assert_near(number(series_on(json, "dram_active", 0), "mean"), 30);
    assert_near(number(series_on(json, "power", 0), "mean"), 200);
    assert_near(number(series_on(json, "sm_active", 1), "mean"), 10);
    assert_state(series_on(json, "tensor_active", 1), "missing", "not_collected");
    assert_near(number(first_of(json, "timelines"), "interval"), 0.1);

    json = report_on("# Entity  GRACT\n      Id\n   GPU 0  0.5\n GPU-I 3  0.25\n");
    assert_near(number(series_on(json, "gpu_active (GPU-I 3)", 0), "mean"), 25);
    assert_state(series(report_on("#Entity SMACT\nGPU 0 N/A\n"), "sm_active"), "missing",
                 "no_samples");
}

static void dmon_keeps_its_times_and_units(void **state)
{
    (void)state;
    json_t *json = report_on(DMON);
    assert_near(number(series(json, "gpu_load"), "mean"), 80);
    assert_near(number(series(json, "memory_utilization"), "mean"), 30);
    assert_near(number(series(json, "power"), "mean"), 210);
    assert_near(number(series(json, "bar1"), "mean"), 2 << 20);
    assert_state(series(json, "memory_temperature"), "missing", "not_on_chip");
    assert_near(number(first_of(json, "timelines"), "interval"), 2);
    assert_int_equal(count_of(first_of(json, "timelines"), "gaps"), 1);
}

static void memory_utilisation_of_zero_is_false_only_on_shared_memory(void **state)
{
    (void)state;
    json_t *json = report_on(QUERY("NVIDIA GB10"));
    assert_near(number(series(json, "gpu_load"), "mean"), 95);
    assert_state(series(json, "memory_utilization"), "suspect", "stuck_at_zero");
    assert_state(series(json, "memory_used"), "missing", "not_on_chip");
    assert_int_equal(count_of(json, "series"), 3);
    assert_state(series(report_on(QUERY("NVIDIA L4")), "memory_utilization"), "measured", "");
}

static void a_query_needs_no_index_no_units_and_no_header(void **state)
{
    (void)state;
    json_t *json = report_on(
        "$ nvidia-smi --query-gpu=timestamp,power.draw --format=csv,noheader,nounits -l 1\n"
        "2026/01/05 10:00:00.000, 10.5\n2026/01/05 10:00:00.004, 300\n"
        "2026/01/05 10:00:01.005, 11.5\n2026/01/05 10:00:01.009, 300\n");
    assert_true(number(series_on(json, "power", 0), "mean") < 11.1);
    assert_near(number(series_on(json, "power", 1), "mean"), 300);
}

static void margins_and_spreadsheets_change_nothing_and_a_cut_is_told(void **state)
{
    (void)state;
    static const char *const logs[] = {DCGM, DMON, QUERY("NVIDIA L4")};
    for (size_t i = 0; i < WM_COUNT_OF(logs); i++) {
        json_t *plain = json_incref(report_on(logs[i]));
        run("(echo Starting; cat log) | sed 's/^/Mar  2 15:05:47 n1 job[7]: /; s/$/\\r/' > "
            "changed");
        assert_true(json_equal(report("changed"), plain));
        json_decref(plain);
    }
    json_t *json = report_on("index;power.draw [W]\n0;60,25\n0;61,75\n0;6");
    assert_near(number(series(json, "power"), "mean"), 61);
    assert_contains(text(first_of(json, "findings"), "message"), "line 4");
}

static void a_pasted_log_of_shared_memory_gives_no_false_zero(void **state)
{
    (void)state;
    json_t *json = report_on("# gpu     sm    mem   mclk   pclk\n    0     96      0      -   "
                             "2400\n    0     94      0      -   2400");
    assert_near(number(series(json, "gpu_load"), "mean"), 95);
    assert_state(series(json, "memory_utilization"), "missing", "stuck_at_zero");
}

static void a_jobs_other_output_is_no_row_and_a_profilers_comes_first(void **state)
{
    (void)state;
    json_t *json = report_on("name, power.draw [W]\nNVIDIA L4, 20.00 W\nloss, 0.25\n");
    assert_near(number(series(json, "power"), "mean"), 20);
    run("cat " WM_SOURCE_DIR "/tests/import_text/files/nsys-stats.txt >> log");
    assert_int_equal(count_of(report("log"), "kernels"), 2);
}

static void a_damaged_log_is_read_or_refused(void **state)
{
    (void)state;
    static const char *const logs[] = {DCGM, DMON, QUERY("NVIDIA L4")};
    static const char bytes[] = "0123456789 ,.;#[]-\n\"e";
    unsigned seed = 1;
    for (size_t i = 0; i < (getenv("WM_FULL") ? 600 : 12); i++) {
        char *log = wm_strdup(logs[i % WM_COUNT_OF(logs)]);
        for (int changes = 1 + rand_r(&seed) % 12; changes; changes--)
            log[(size_t)rand_r(&seed) % strlen(log)] = bytes[(size_t)rand_r(&seed) % strlen(bytes)];
        write_file("damaged", log);
        const struct outcome *outcome = run("warpmeter report --json --samples damaged");
        if (!outcome->json && !strstr(outcome->err, "[bad_file]"))
            fail_msg("%s gave %s", log, outcome->err);
        free(log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dcgm_gives_each_gpu_its_series_and_explains_what_is_absent),
        cmocka_unit_test(dmon_keeps_its_times_and_units),
        cmocka_unit_test(memory_utilisation_of_zero_is_false_only_on_shared_memory),
        cmocka_unit_test(a_query_needs_no_index_no_units_and_no_header),
        cmocka_unit_test(margins_and_spreadsheets_change_nothing_and_a_cut_is_told),
        cmocka_unit_test(a_pasted_log_of_shared_memory_gives_no_false_zero),
        cmocka_unit_test(a_jobs_other_output_is_no_row_and_a_profilers_comes_first),
        cmocka_unit_test(a_damaged_log_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
