/* The report of samples, on recordings whose every number is known. */
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/units.h"
#include "record/series.h"
#include "store/reader.h"
#include "store/writer.h"

#define ZERO INT64_C(1700000000123456789)
#define BUSY "sm__cycles_active.avg.pct_of_peak_sustained_elapsed"
#define CLOCK "gpc__cycles_elapsed.avg.per_second"

static char *path;
static struct wm_writer *writer;
static int64_t timeline;

static void begin(void)
{
    static struct wm_counter counters[] = {{BYTES, "B", 1, WM_COMBINE_SUM},
                                           {BUSY, "%", 1, WM_COMBINE_MEAN},
                                           {CLOCK, "Hz", 1, WM_COMBINE_MEAN}};
    static struct wm_metric metrics[] = {
        {.request = READS, .formula = BYTES, .unit = "B"},
        {.request = "rate", .formula = BYTES " / " WM_DURATION_COUNTER, .unit = "B/s"},
        {.request = "busy", .formula = BUSY, .unit = "%"},
        {.request = "=clock rate [Hz]", .formula = CLOCK, .unit = "Hz"}};
    struct wm_problem error = {0};
    free(path);
    path = wm_format("%s", run("printf %%s \"$PWD/warpmeter.db\"")->out);
    writer = wm_writer_create(
        path,
        &(struct wm_request){
            &(struct wm_metric){.request = "duration", .formula = WM_DURATION_COUNTER, .unit = "s"},
            1, &(struct wm_counter){WM_DURATION_COUNTER, "s", 1, WM_COMBINE_SUM}, 1},
        &error);
    assert_non_null(writer);
    wm_writer_set_info(writer, "chip", "GH100");
    wm_writer_add_context(writer, &(struct wm_context){.pid = 1});
    timeline = wm_writer_add_timeline(
        writer, &(struct wm_timeline){
                    .source = "pm", .interval_ns = 100, .request = {metrics, 4, counters, 3}});
}

static void sample(int64_t start, double bytes, double busy)
{
    wm_writer_add_sample(writer, timeline, ZERO + start, ZERO + start + 100,
                         (double[]){bytes, busy, 2e9});
}

static void launch(const char *name, int64_t start, int64_t end)
{
    struct wm_launch added = {
        .kernel = wm_writer_add_kernel(
            writer, &(struct wm_kernel){.name = (char *)name, .symbol = (char *)name}),
        .context = 1,
        .time_ns = start,
        .start_ns = ZERO + start,
        .end_ns = ZERO + end};
    wm_writer_add_values(writer, wm_writer_add_launch(writer, &added),
                         &(double){(double)(end - start) / 1e9});
}

static void end(void)
{
    assert_true(wm_writer_close(writer, &(struct wm_problem){0}));
}

static void write_five_samples(void)
{
    begin();
    static const double bytes[] = {0, 50, 100, 50, 30}, busy[] = {0, 50, 100, 50, 10};
    for (int64_t i = 0; i < 5; i++)
        sample(100 * i, bytes[i], busy[i]);
    launch("long", 150, 350);
    launch("short", 410, 420);
}

static void counts_have_totals_and_rates_have_means(void **state)
{
    (void)state;
    write_five_samples();
    end();
    json_t *report = report_of(""), *reads = item_named(report, "series", READS);
    assert_near(number_of(reads, "total"), 230, 0);
    assert_near(number_of(reads, "mean"), 46, 0);
    assert_near(number_of(reads, "max"), 100, 0);
    json_t *rate = item_named(report, "series", "rate");
    assert_true(json_is_null(json_object_get(rate, "total")));
    assert_near(number_of(rate, "mean"), 230 / 500e-9, 1e-3);
    assert_near(number_of(item_named(report, "series", "busy"), "mean"), 42, 1e-9);
    assert_contains(run("warpmeter report")->out, "_▄▄▄▄▄▄▄▄▄▄█");

    report = report_of("-m 'kib=" READS "/1024,sm_active,dram_write_bytes'");
    assert_near(number_of(item_named(report, "series", "kib"), "total"), 230.0 / 1024, 1e-12);
    assert_near(number_of(item_named(report, "series", "sm_active"), "max"), 100, 0);
    assert_string_equal(text_of(item_named(report, "series", "dram_write_bytes"), "reason"),
                        "not_collected");
    assert_value(kernel_named(report, "long"), "sm_active", "measured", 100);

    report = report_of("-m 'busy,=clock rate'");
    assert_int_equal(count_of(report, "series"), 2);
    assert_near(number_of(item_named(report, "series", "=clock rate [Hz]"), "max"), 2e9, 0);
}

static void work_goes_to_the_launch_and_a_level_does_not(void **state)
{
    (void)state;
    write_five_samples();
    end();
    json_t *report = report_of("");
    assert_value(kernel_named(report, "long"), READS, "measured", 200);
    assert_value(kernel_named(report, "long"), "rate", "measured", 1e9);
    assert_value(kernel_named(report, "short"), READS, "measured", 30);
    assert_value(kernel_named(report, "short"), "busy", "measured", 100);
    assert_value(kernel_named(report, "short"), "=clock rate [Hz]", "measured", 2e9);
}

static void a_launch_that_never_runs_alone_is_unresolved(void **state)
{
    (void)state;
    begin();
    for (int64_t i = 0; i < 400; i++)
        sample(100 * i, i < 200 ? 60 : 70, 100);
    launch("one", 0, 40000);
    launch("other", 20000, 40000);
    launch("later", 90000, 100000);
    end();
    json_t *report = report_of("");
    assert_missing(kernel_named(report, "other"), READS, "unresolved");
    assert_missing(kernel_named(report, "later"), READS, "samples_lost");
}

static void no_share_exceeds_its_peak(void **state)
{
    (void)state;
    begin();
    sample(0, 0, 50);
    launch("brief", 40, 60);
    end();
    json_t *busy =
        metric_of(kernel_named(report_of("-m " BUSY ",sm_active"), "brief"), "sm_active");
    assert_near(number_of(busy, "value"), 100, 0);
    assert_near(number_of(busy, "high"), 100, 0);
    json_t *verdict = json_object_get(kernel_named(report_of(""), "brief"), "verdict");
    assert_near(number_of(json_object_get(verdict, "figures"), "sm_active"), 100, 0);
}

static void every_output_states_its_origin(void **state)
{
    (void)state;
    write_five_samples();
    end();
    static const char *const cases[][3] = {
        {"kernel", "-0.000000150", "the first sample starts at -0.000000150 s"},
        {"first-sample", "0.000000000", "the first kernel starts at 0.000000150 s"},
        {"raw", "1700000000.123456789", "the first kernel starts at 1700000000.123456939 s"}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        char *point = wm_format("\"points\": [[%s, 0]", cases[i][1]);
        char *line =
            wm_format("\"" READS "\",1,0,%s,%s,0.000000100,1700000000123456789,0,\"B\",measured,\n",
                      cases[i][0], cases[i][1]);
        const struct outcome *outcome =
            run("warpmeter report --samples --json --origin %s", cases[i][0]);
        assert_contains(outcome->out, point);
        assert_string_equal(text_of(outcome->json, "origin"), cases[i][0]);
        outcome = run("warpmeter report --samples --csv --origin %s", cases[i][0]);
        assert_contains(outcome->out, line);
        assert_contains(outcome->out, "\"'=clock rate [Hz]\"");
        assert_contains(outcome->err, cases[i][2]);
        assert_contains(run("warpmeter report --samples --origin %s", cases[i][0])->out,
                        cases[i][2]);
        free(point);
        free(line);
    }
    json_t *offsets = json_object_get(first_of(report_of(""), "timelines"), "offsets");
    assert_near(number_of(offsets, "first-sample"), -150e-9, 0);
    assert_int_equal(run("warpmeter report --origin gpu")->status, 2);
}

static void a_gap_is_never_a_zero(void **state)
{
    (void)state;
    begin();
    sample(0, 100, 100);
    sample(300, 100, NAN);
    launch("across", 0, 400);
    launch("inside", 150, 160);
    end();
    json_t *report = report_of("--samples"), *reads = item_named(report, "series", READS);
    assert_string_equal(text_of(reads, "state"), "estimated");
    assert_near(number_of(reads, "total"), 200, 0);
    assert_near(number_of(reads, "coverage"), 0.5, 1e-12);
    assert_int_equal(count_of(reads, "points"), 2);
    assert_near(number_of(item_named(report, "series", "busy"), "coverage"), 0.25, 1e-12);
    assert_value(kernel_named(report, "across"), READS, "estimated", 400);
    assert_string_equal(text_of(metric_of(kernel_named(report, "across"), READS), "reason"),
                        "samples_lost");
    assert_missing(kernel_named(report, "inside"), READS, "samples_lost");
    assert_contains(run("warpmeter report --samples --csv")->out,
                    ",0.000000200,1700000000123456889,,\"B\",missing,samples_lost\n");
    assert_contains(run("warpmeter report")->out, "█                        █");
    assert_int_equal(run("warpmeter report --strict")->status, 3);
}

static void switches_sort_the_samples_three_ways(void **state)
{
    (void)state;
    begin();
    for (int64_t i = 0; i < 8; i++)
        sample(100 * i, (double)(1 << i), 100);
    /* Two contexts of the program, the second taking over from the first. */
    static const struct wm_switch switches[] = {
        {550, 2, false}, {350, 2, true}, {350, 1, false}, {150, 1, true}};
    for (size_t i = 0; i < WM_COUNT_OF(switches); i++)
        wm_writer_add_switch(writer, timeline,
                             &(struct wm_switch){ZERO + switches[i].time_ns, switches[i].owner,
                                                 switches[i].resident});
    launch("edge", 160, 190);
    end();
    json_t *report = report_of(""), *reads = item_named(report, "series", READS);
    assert_near(number_of(reads, "total"), 4 + 8 + 16, 0);
    assert_near(number_of(reads, "set_apart"), 2 + 32, 0);
    assert_near(number_of(reads, "removed"), 1 + 64 + 128, 0);
    assert_missing(kernel_named(report, "edge"), READS, "other_context");
    assert_near(number_of(item_named(report_of("--unfiltered"), "series", READS), "total"), 255, 0);
}

static void noise_is_stored_whole_in_twelve_bytes_a_value(void **state)
{
    (void)state;
    enum {
        SAMPLES = 30000
    };
    begin();
    unsigned short seed[3] = {1, 2, 3};
    double total = 0;
    for (int64_t i = 0; i < SAMPLES; i++) {
        double values[] = {erand48(seed) * 1e9, erand48(seed), erand48(seed)};
        wm_writer_add_sample(writer, timeline, ZERO + 100 * i, ZERO + 100 * i + 100, values);
        total += values[0];
        if (i % 1000 == 0)
            assert_true(wm_writer_commit(writer, &(struct wm_problem){0}));
    }
    end();
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_in_range(status.st_size, 1, 12 * 3 * SAMPLES);
    assert_near(number_of(item_named(report_of(""), "series", READS), "total"), total,
                total * 1e-14);
}

static void add_noise(int64_t from, int64_t to)
{
    for (int64_t i = from; i < to; i++)
        sample(100 * i, fabs(sin((double)i)), 0);
}

/* The last rows fit in the log, and the file has no room for them. */
static void a_disk_that_fills_at_the_close_is_reported(void **state)
{
    (void)state;
    struct wm_problem error = {0};
    begin();
    add_noise(0, 50000);
    assert_true(wm_writer_commit(writer, &error));
    assert_string_equal(run("sqlite3 warpmeter.db 'PRAGMA wal_checkpoint(TRUNCATE)'")->out,
                        "0|0|0\n");
    add_noise(50000, 60000);

    struct stat status;
    struct rlimit before;
    assert_int_equal(stat(path, &status), 0);
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)status.st_size, before.rlim_max});
    bool closed = wm_writer_close(writer, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_DFL);

    assert_false(closed);
    assert_contains(error.message, "cannot write");
    assert_contains(error.message, "warpmeter.db-wal");
    wm_problem_clear(&error);
    assert_near(number_of(item_named(report_of(""), "series", READS), "samples"), 60000, 0);
}

static void damaged_samples_are_refused(void **state)
{
    (void)state;
    static const char *const changes[] = {"samples = 1 << 40", "samples = 4", "data = x'00'",
                                          "start_ns = 9223372036854775807"};
    for (size_t i = 0; i < WM_COUNT_OF(changes); i++) {
        write_five_samples();
        end();
        const struct outcome *outcome = run(
            "sqlite3 warpmeter.db \"UPDATE sample_blocks SET %s\" && warpmeter report", changes[i]);
        assert_int_equal(outcome->status, 1);
        assert_contains(outcome->err, "samples is damaged");
    }
}

static void times_survive_being_written_and_parsed(void **state)
{
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 2000; round++) {
        uint64_t time = 1 + (uint64_t)exp(erand48(seed) * 30), parsed = 0;
        char *text = wm_format("%ss", wm_format_seconds((int64_t)time).text);
        assert_true(wm_parse_duration(text, &parsed));
        assert_int_equal(parsed, time);
        text[nrand48(seed) % (long)(strlen(text) - 1)] = "-xe,"[round % 4];
        assert_false(wm_parse_duration(text, &parsed));
        free(text);
    }
}

static void equal_requests_are_kept_once(void **state)
{
    (void)state;
    static char *const units[] = {"B", "%", "B", "%", "Hz"};
    begin();
    for (size_t i = 0; i < WM_COUNT_OF(units); i++) {
        struct wm_counter counter = {"c", units[i], 1, WM_COMBINE_SUM};
        struct wm_metric metric = {.request = "m", .formula = "c", .unit = ""};
        wm_writer_add_timeline(
            writer, &(struct wm_timeline){.source = "ncu", .request = {&metric, 1, &counter, 1}});
    }
    struct wm_problem error = {0};
    assert_true(wm_writer_close(writer, &error));
    struct wm_recording *recording = wm_recording_open(path, &error);
    assert_int_equal(recording->lineup_count, 4);
    for (size_t i = 0; i < WM_COUNT_OF(units); i++)
        assert_string_equal(recording->timelines[i + 1].request.counters->unit, units[i]);
    wm_recording_close(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_have_totals_and_rates_have_means),
        cmocka_unit_test(work_goes_to_the_launch_and_a_level_does_not),
        cmocka_unit_test(a_launch_that_never_runs_alone_is_unresolved),
        cmocka_unit_test(no_share_exceeds_its_peak),
        cmocka_unit_test(every_output_states_its_origin),
        cmocka_unit_test(a_gap_is_never_a_zero),
        cmocka_unit_test(switches_sort_the_samples_three_ways),
        cmocka_unit_test(noise_is_stored_whole_in_twelve_bytes_a_value),
        cmocka_unit_test(a_disk_that_fills_at_the_close_is_reported),
        cmocka_unit_test(damaged_samples_are_refused),
        cmocka_unit_test(equal_requests_are_kept_once),
        cmocka_unit_test(times_survive_being_written_and_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
