#include "import_timelines/fixture.h"

static json_t *item(json_t *object, const char *list, size_t index)
{
    return json_array_get(json_object_get(object, list), index);
}

static void launches_keep_their_times_shapes_and_order(void **state)
{
    (void)state;
    make_export("");
    json_t *json = report("export.sqlite");
    assert_string_equal(text(json_object_get(json, "source"), "chip"), "GA100");
    assert_near(number(find(json, "kernels", "scale(float *)"), "launches"), 2);
    assert_near(value_of(find(json, "kernels", "scale"), "duration"), 2e-3);
    assert_string_equal(text(find(json, "kernels", "graph 2"), "kind"), "graph");
    assert_near(value_of(find(json, "copies", "HtoD"), "duration"), 3e-4);
    assert_near(value_of(find(json, "copies", "memset"), "duration"), 1e-4);
    assert_int_equal(count_of(json, "findings"), 0);

    json_t *first = item(report("export.sqlite --per-launch"), "kernels", 0);
    assert_near(number(first, "raw_start_ns"), 1e6);
    assert_near(number(first, "stream"), 7);
    assert_near(number(first, "pid"), 7);
    assert_near(number(first, "shared_bytes"), 48);
    assert_int_equal(json_integer_value(item(first, "grid", 0)), 32);
    assert_int_equal(json_integer_value(item(first, "block", 0)), 128);
}

static void a_launch_is_in_the_range_of_its_call(void **state)
{
    (void)state;
    make_export("");
    json_t *json = report("export.sqlite --per-launch -o saved.db");
    assert_string_equal(text(item(json, "kernels", 0), "range"), "step/forward");
    assert_string_equal(text(item(json, "kernels", 1), "range"), "step");
    assert_string_equal(text(item(json, "kernels", 2), "range"), "never closed");
    assert_string_equal(text(find(json, "copies", "memset"), "range"), "");
    assert_string_equal(run("sqlite3 saved.db 'SELECT count(*), max(end_ns) FROM spans'")->out,
                        "4|7500000\n");
}

static void series_keep_their_names_and_get_portable_ones(void **state)
{
    (void)state;
    make_export("");
    json_t *json = report("export.sqlite");
    assert_int_equal(count_of(json, "series"), 7);
    assert_near(number(series(json, "GPC Clock Frequency [MHz]"), "mean"), 1.41e9);
    assert_near(number(series(json, "DRAM Read"), "mean"), 10);
    assert_near(number(series(json, "DRAM Read"), "samples"), 100);
    assert_state(series(json, "Tensor Active"), "measured", "");

    json = report(
        "export.sqlite -m sm_active,tensor_active,dram_active,dram_read_bytes,dram_bandwidth");
    assert_near(number(series(json, "sm_active"), "mean"), 20);
    assert_near(number(series(json, "tensor_active"), "max"), 0);
    assert_near(number(series(json, "dram_active"), "max"), 75);
    assert_near(number(series(json, "dram_read_bytes"), "total"), 2e9);
    assert_state(series(json, "dram_read_bytes"), "estimated", "");
    assert_near(number(series(json, "dram_bandwidth"), "max"), 1.5e12);
    assert_near(value_of(find(json, "kernels", "scale"), "dram_read_bytes"), 2e9);

    make_export("UPDATE GPU_METRICS SET timestamp = timestamp + 50000");
    json = report("export.sqlite -m dram_read_bytes");
    assert_true(value_of(find(json, "kernels", "scale"), "dram_read_bytes") <= 2e9);

    make_export("UPDATE TARGET_INFO_GPU SET isDiscrete = 0");
    assert_string_equal(text(series(report("export.sqlite -m dram_read_bytes"), "dram"), "state"),
                        "missing");
}

/* A sample has 220,000 cycles, so 60 warps make 13.2 million, and 100 make 22 million. */
static void samples_that_overflowed_are_restored(void **state)
{
    (void)state;
    static const struct {
        int warps, stored, sum;
    } sums[] = {{10, 2230000, 2230000},
                {60, 13200123 - (1 << 24), 13200123},
                {100, 22000123 - (1 << 24), 22000123},
                {100, 22000123, 22000123}};
    for (size_t i = 0; i < WM_COUNT_OF(sums); i++) {
        char *changes = wm_format(
            "UPDATE TARGET_INFO_GPU_METRICS SET metricName = iif(metricId = 5, 'Warps [Avg]', "
            "'Warps [Avg Warps per Cycle]') WHERE metricId >= 5; UPDATE GPU_METRICS SET value = "
            "CASE metricId WHEN 0 THEN 2200000000 - (1 << 32) WHEN 5 THEN %d ELSE %d END",
            sums[i].stored, sums[i].warps);
        make_export(changes);
        free(changes);
        json_t *json = report("export.sqlite");
        assert_near(number(series(json, "GPC Clock"), "mean"), 2.2e9);
        assert_near(number(series(json, "Warps [Avg]"), "mean"), sums[i].sum);
    }
}

static void holes_are_gaps_and_jitter_is_not(void **state)
{
    (void)state;
    make_export("UPDATE GPU_METRICS SET timestamp = timestamp + timestamp / 100000 % 3 * 15000");
    assert_state(series(report("export.sqlite"), "SMs Active"), "measured", "");
    make_export("DELETE FROM GPU_METRICS WHERE timestamp = 8000000");
    json_t *holed = series(report("export.sqlite"), "SMs Active");
    assert_state(holed, "estimated", "samples_lost");
    assert_near(number(holed, "coverage"), 0.99);
}

#define EVENTS                                                                                     \
    "SELECT timestamp AS t, metricId, value, replace(replace(metricName, ' [MHz]', ''), ' "        \
    "[Throughput %]', '') AS label FROM GPU_METRICS JOIN TARGET_INFO_GPU_METRICS USING (metricId)"
#define AS_JSON                                                                                    \
    "CREATE TABLE GENERIC_EVENTS AS SELECT t AS rawTimestamp, NULL AS timestamp, 256 AS typeId, "  \
    "json_group_object(label, '' || value) AS data FROM (" EVENTS ") GROUP BY t;"                  \
    "INSERT INTO GENERIC_EVENTS VALUES (1, 1, 512, '{\"common_pid\": \"1\"}'), (2, 2, 768, '{');"
#define AS_FIELDS                                                                                  \
    "CREATE TABLE GENERIC_EVENTS AS SELECT DISTINCT timestamp AS genericEventId, timestamp, "      \
    "typeId FROM GPU_METRICS;"                                                                     \
    "CREATE TABLE GENERIC_EVENT_DATA AS SELECT timestamp AS genericEventId, metricId AS "          \
    "fieldIdx, NULL AS intVal, value AS uintVal FROM GPU_METRICS;"                                 \
    "CREATE TABLE GENERIC_EVENT_TYPE_FIELDS AS SELECT typeId, metricId AS fieldIdx, metricId + "   \
    "100 AS fieldNameId FROM TARGET_INFO_GPU_METRICS;"                                             \
    "INSERT INTO StringIds SELECT metricId + 100, metricName FROM TARGET_INFO_GPU_METRICS;"
#define DROP_NEW "DROP TABLE GPU_METRICS; DROP TABLE TARGET_INFO_GPU_METRICS;"

static void every_layout_and_order_gives_the_same_series(void **state)
{
    (void)state;
    static const char *const layouts[] = {
        AS_JSON, (AS_JSON DROP_NEW), AS_FIELDS, (AS_FIELDS DROP_NEW),
        ("CREATE TABLE sorted AS SELECT * FROM GPU_METRICS ORDER BY metricId DESC, timestamp DESC;"
         "DROP TABLE GPU_METRICS; ALTER TABLE sorted RENAME TO GPU_METRICS")};
    for (size_t i = 0; i < WM_COUNT_OF(layouts); i++) {
        make_export(layouts[i]);
        json_t *json = report("export.sqlite");
        assert_int_equal(count_of(json, "series"), 7);
        assert_int_equal(count_of(json, "findings"), 0);
        assert_near(number(series(json, "DRAM Write"), "mean"), 5);
        assert_string_equal(text(series(json, "DRAM Write"), "unit"), "%");
        assert_near(number(series(json, "GPC Clock"), "samples"), 100);
    }
}

static void launches_meet_the_samples_of_their_own_gpu(void **state)
{
    (void)state;
    make_export("INSERT INTO TARGET_INFO_GPU (id, name) VALUES (1, 'NVIDIA T4');"
                "CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 1 AS gpuId, 0 AS cudaId, 7 AS pid;"
                "INSERT INTO TARGET_INFO_GPU_METRICS VALUES (257, 1, 'SMs Active [Throughput %]');"
                "INSERT INTO GPU_METRICS SELECT -1, timestamp, 257, 1, value / 2 FROM GPU_METRICS "
                "WHERE metricId = 1");
    json_t *json = report("export.sqlite -m sm_active");
    assert_int_equal(count_of(json, "series"), 2);
    assert_near(value_of(find(json, "kernels", "scale"), "sm_active"), 50);
    assert_string_equal(text(json_object_get(json, "source"), "device"), "NVIDIA T4");
}

static void an_old_export_names_its_gpu(void **state)
{
    (void)state;
    make_export(DROP_NEW "DROP TABLE TARGET_INFO_GPU; CREATE TABLE TARGET_INFO_CUDA_GPU (deviceId, "
                         "name, computeCapabilityMajor, computeCapabilityMinor, coreClockRate);"
                         "INSERT INTO TARGET_INFO_CUDA_GPU VALUES (1, 'Tesla T4', 7, 5, 1590000), "
                         "(0, 'Graphics Device', 7, 0, 1380000)");
    json_t *source = json_object_get(report("export.sqlite -o old.db"), "source");
    assert_string_equal(text(source, "chip"), "GV100");
    assert_string_equal(
        run("sqlite3 old.db \"SELECT value FROM info WHERE key = 'sm_clock_hz'\"")->out,
        "1380000000\n");
}

static void false_zeros_are_suspect_and_rounded_ones_are_not(void **state)
{
    (void)state;
    make_export("UPDATE GPU_METRICS SET value = 0 WHERE metricId IN (3, 4)");
    assert_state(series(report("export.sqlite"), "DRAM Write"), "suspect", "stuck_at_zero");
    assert_state(series(report("export.sqlite -m dram_bandwidth"), "dram"), "suspect",
                 "stuck_at_zero");
    make_export("UPDATE GPU_METRICS SET value = 0 WHERE metricId = 4");
    assert_state(series(report("export.sqlite"), "DRAM Write"), "measured", "");

#define SOC(factor)                                                                                \
    "CREATE TABLE SOC_METRICS AS SELECT timestamp + 14e9 AS timestamp, 1 AS typeId, metricId, "    \
    "value * " factor " AS value FROM GPU_METRICS WHERE metricId IN (2, 3);"                       \
    "CREATE TABLE TARGET_INFO_SOC_METRICS (typeId, metricId, metricName);"                         \
    "INSERT INTO TARGET_INFO_SOC_METRICS VALUES (1, 2, 'DBB Read Throughput [Throughput %]'), "    \
    "(1, 3, 'DRAM Read Throughput [Throughput %]');" DROP_NEW
    make_export(SOC("1"));
    json_t *json = report("export.sqlite");
    assert_near(number(series(json, "DRAM Read"), "mean"), 10);
    assert_state(series(json, "DBB Read"), "measured", "");
    make_export(SOC("0"));
    assert_state(series(report("export.sqlite"), "DRAM Read"), "suspect", "stuck_at_zero");
}

static void nsys_errors_and_absent_metrics_are_findings(void **state)
{
    (void)state;
    make_export(DROP_NEW "INSERT INTO DIAGNOSTIC_EVENT VALUES (0, 3, 'Something new broke.'), "
                         "(0, 3, 'Cannot collect CPU IP samples.'), "
                         "(0, 3, 'Insufficient privilege, see ERR_NVGPUCTRPERM')");
    json_t *json = report("export.sqlite");
    assert_int_equal(count_of(json, "findings"), 3);
    assert_string_equal(text(item(json, "findings", 0), "reason"), "no_permission");
    assert_contains(text(item(json, "findings", 1), "message"), "Something new broke.");
    assert_contains(text(item(item(json, "findings", 2), "alternatives", 1), "command"),
                    "--gpu-metrics-devices");
}

static void the_environment_reaches_no_output(void **state)
{
    (void)state;
    make_export("INSERT INTO DIAGNOSTIC_EVENT VALUES (0, 3, 'Launch failed with TOKEN=hunter2');"
                "UPDATE StringIds SET value = CAST(x'6bff1b5b6d' AS TEXT) WHERE id = 1");
    const char *all =
        run("for flag in --json --csv --per-launch '-o saved.db'; do warpmeter report "
            "export.sqlite $flag; done; tr -cd '[:print:]' <saved.db")
            ->out;
    assert_contains(all, "Launch failed with TOKEN");
    assert_lacks(all, "hunter2");
    assert_non_null(find(report("export.sqlite"), "kernels", "k\xEF\xBF\xBD"));
}

static void the_files_own_sql_never_runs(void **state)
{
    (void)state;
    make_export("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS "
                "WITH RECURSIVE r(start, end) AS (SELECT 1, 2 UNION ALL SELECT * FROM r) SELECT * "
                "FROM r; ALTER TABLE CUPTI_ACTIVITY_KIND_MEMSET ADD gridX AS (42);"
                "PRAGMA journal_mode = WAL;");
    run("rm -rf 'a?b#'; mkdir 'a?b#'; cp export.sqlite 'a?b#/%%41.sqlite'");
    json_t *json = report("'a?b#/%41.sqlite' --per-launch");
    assert_null(find(json, "kernels", "scale"));
    assert_int_equal(json_integer_value(item(find(json, "copies", "memset"), "grid", 0)), 0);
    assert_string_equal(run("ls 'a?b#'; cmp export.sqlite 'a?b#'/*")->out, "%41.sqlite\n");
}

static void a_cut_file_gives_what_is_whole(void **state)
{
    (void)state;
    make_export("");
    run("head -c -5000 export.sqlite >cut.sqlite");
    json_t *json = report("cut.sqlite");
    assert_contains(text(item(json, "findings", 0), "message"), "cut short");
    assert_near(number(find(json, "kernels", "scale"), "launches"), 2);
    assert_in_range((int)number(series(json, "GPC Clock"), "samples"), 50, 90);
    assert_near(number(series(json, "GPC Clock"), "mean"), 1.41e9);
    const struct outcome *none =
        run("head -c 700 export.sqlite >cut.sqlite; warpmeter report cut.sqlite");
    assert_int_equal(none->status, 1);
    assert_contains(none->err, "cut short");
}

static void reports_get_their_export_command(void **state)
{
    (void)state;
    write_file("my run.nsys-rep", "NVIDIA Tegra Profiler Report 1.\n");
    const struct outcome *refused = run("warpmeter report 'my run.nsys-rep'");
    assert_int_equal(refused->status, 1);
    assert_contains(refused->err, "nsys export --type sqlite -o 'my run.sqlite' 'my run.nsys-rep'");
    write_file("raw", "U3w[END]NVIDIA Nsight Systems Stream 2025.3.1.0!\n");
    assert_contains(run("warpmeter report raw")->err, "QdstrmImporter -i raw && nsys export");
    assert_contains(run("sqlite3 other.db 'CREATE TABLE t (a)'; warpmeter report other.db")->err,
                    "nor an export of nsys");
}

static void the_sectors_of_the_top_level_set_give_exact_bytes(void **state)
{
    (void)state;
    make_export("UPDATE TARGET_INFO_GPU_METRICS SET metricName = 'VRAM Read Bandwidth [Bytes]' "
                "WHERE metricId = 3");
    json_t *reads = series(report("export.sqlite -m dram_read_bytes"), "dram_read_bytes");
    assert_near(number(reads, "total"), 20 * 50 * 32);
    assert_state(reads, "measured", "");
}

static void launch_calls_without_kernels_are_lost_records(void **state)
{
    (void)state;
    make_export("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE;"
                "ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD nameId DEFAULT 9;"
                "INSERT INTO StringIds VALUES (9, 'cudaLaunchKernel_v7000')");
    assert_contains(text(item(report("export.sqlite"), "findings", 0), "message"),
                    "7 launch calls were traced");
}

static void a_range_of_another_domain_holds_none_of_the_users(void **state)
{
    (void)state;
    make_export("ALTER TABLE NVTX_EVENTS ADD domainId DEFAULT 0; INSERT INTO NVTX_EVENTS VALUES "
                "(10, NULL, 59, 'nccl', 7 << 24 | 70, NULL, NULL, 1), (450, NULL, 59, 'nccl', 7 << "
                "24 | 70, NULL, NULL, 1)");
    json_t *json = report("export.sqlite --per-launch");
    assert_string_equal(text(item(json, "kernels", 0), "range"), "step/forward");
    assert_string_equal(text(item(json, "kernels", 1), "range"), "step");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_keep_their_times_shapes_and_order),
        cmocka_unit_test(a_launch_is_in_the_range_of_its_call),
        cmocka_unit_test(series_keep_their_names_and_get_portable_ones),
        cmocka_unit_test(samples_that_overflowed_are_restored),
        cmocka_unit_test(holes_are_gaps_and_jitter_is_not),
        cmocka_unit_test(every_layout_and_order_gives_the_same_series),
        cmocka_unit_test(launches_meet_the_samples_of_their_own_gpu),
        cmocka_unit_test(an_old_export_names_its_gpu),
        cmocka_unit_test(false_zeros_are_suspect_and_rounded_ones_are_not),
        cmocka_unit_test(nsys_errors_and_absent_metrics_are_findings),
        cmocka_unit_test(the_environment_reaches_no_output),
        cmocka_unit_test(the_files_own_sql_never_runs),
        cmocka_unit_test(a_cut_file_gives_what_is_whole),
        cmocka_unit_test(reports_get_their_export_command),
        cmocka_unit_test(the_sectors_of_the_top_level_set_give_exact_bytes),
        cmocka_unit_test(launch_calls_without_kernels_are_lost_records),
        cmocka_unit_test(a_range_of_another_domain_holds_none_of_the_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
