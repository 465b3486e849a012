/* The builder, as a reader uses it. */
#include "import/fixture.h"

#include <math.h>
#include <unistd.h>

#include "import/builder/builder.h"

static struct wm_builder *begin(const char *chip)
{
    struct wm_problem error = {0};
    unlink("built.db");
    struct wm_writer *writer =
        wm_writer_create_scratch("built.db", &(struct wm_request){0}, &error);
    assert_non_null(writer);
    return wm_builder_create(writer, chip);
}

static void launch(struct wm_builder *builder, const char *kernel)
{
    wm_builder_add_launch(builder,
                          &(struct wm_launch){.kernel = wm_builder_kernel(builder, kernel)});
}

static const json_t *end(struct wm_builder *builder, const char *options)
{
    struct wm_problem error = {0};
    struct wm_writer *writer = wm_builder_writer(builder);
    wm_builder_finish(builder);
    assert_true(wm_writer_close(writer, &error));
    char *arguments = wm_format("built.db %s", options);
    const json_t *report = report_of(arguments);
    free(arguments);
    return report;
}

static void units_become_base_units(void **state)
{
    (void)state;
    static const struct {
        const char *written;
        bool binary;
        const char *base;
        double scale;
    } cases[] = {
        {"Gbyte/second", false, "B/s", 1e9},
        {"MB/s", true, "B/s", 1048576},
        {"Kbyte/block", false, "B/block", 1e3},
        {"cycle/nsecond", false, "cycle/s", 1e9},
        {"Ghz", false, "cycle/s", 1e9},
        {"us", false, "s", 1e-6},
        {"ms", false, "s", 1e-3},
        {"%", false, "%", 1},
        {"thread", false, "thread", 1},
        {"", false, "", 1},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        double scale;
        char *base = wm_base_unit(cases[i].written, cases[i].binary, &scale);
        assert_string_equal(base, cases[i].base);
        assert_true(fabs(scale / cases[i].scale - 1) < 1e-12);
        free(base);
    }
}

static void counts_add_up_and_levels_are_weighted(void **state)
{
    (void)state;
    struct wm_builder *builder = begin(NULL);
    for (int i = 1; i <= 3; i += 2) {
        wm_builder_put(builder, "Duration", "ms", i);
        wm_builder_put(builder, "dram__bytes_read.sum", "Kbyte", i);
        wm_builder_put(builder, "Hit Rate", "%", 20 * i);
        wm_builder_put(builder, "launch__shared_mem_config_size", "byte", 64);
        launch(builder, "_Z4copyPf");
    }
    const json_t *kernel = at(end(builder, ""), "kernels/0");
    assert_string_equal(text_at(kernel, "name"), "copy(float*)");
    assert_number(kernel, "metrics/duration/value", 0.004);
    assert_number(kernel, "metrics/dram__bytes_read.sum/value", 4000);
    assert_number(kernel, "metrics/Hit Rate/value", 50);
    assert_number(kernel, "metrics/launch__shared_mem_config_size/value", 64);
    assert_number(report_of("built.db -m 'rate=dram_read_bytes/duration'"),
                  "kernels/0/metrics/rate/value", 1e6);
}

static void names_that_collide_stay_apart(void **state)
{
    (void)state;
    struct wm_builder *builder = begin(NULL);
    wm_builder_put(builder, "lts__t_bytes.sum", "", NAN);
    launch(builder, "first");
    static const char *const names[] = {"Speed", "speed", "launch", "a b", "a-b", "1\"; --"};
    for (size_t i = 0; i < WM_COUNT_OF(names); i++)
        wm_builder_put(builder, names[i], "%", (double)i);
    wm_builder_put(builder, "Speed", "byte", 100);
    wm_builder_put(builder, "lts__t_bytes.sum", "byte", 7);
    launch(builder, "second");
    const json_t *report = end(builder, "--per-launch"), *metrics = at(report, "kernels/1/metrics");
    for (size_t i = 0; i < WM_COUNT_OF(names); i++)
        assert_number(at(metrics, names[i]), "value", (double)i);
    assert_number(metrics, "Speed (B)/value", 100);
    assert_int_equal(json_object_size(metrics), WM_COUNT_OF(names) + 2);
    assert_string_equal(text_at(report, "kernels/0/metrics/Speed/state"), "missing");
    assert_number(report_of("built.db --per-launch -m l2_bytes"),
                  "kernels/1/metrics/l2_bytes/value", 7);
}

static void a_summary_counts_as_all_its_launches(void **state)
{
    (void)state;
    struct wm_builder *builder = begin(NULL);
    wm_builder_set_duration(builder, 2e-6);
    wm_builder_add_launches(builder, &(struct wm_launch){.kernel = wm_builder_kernel(builder, "k")},
                            10000000000);
    const json_t *kernel = at(end(builder, ""), "kernels/0");
    assert_number(kernel, "launches", 1e10);
    assert_number(kernel, "metrics/duration/value", 20000);
    assert_contains(run("warpmeter report built.db --per-launch --csv | head -2")->out,
                    "rank,host,launches\n\"k\",1,0,0,0x0x0,0x0x0,\"duration\",8589.93459,\"s\","
                    "measured,1,,,,,4294967295\n");
}

static void a_symbol_that_expands_without_end_stays_mangled(void **state)
{
    (void)state;
    /* Each parameter is a pair of the one before. */
    char symbol[1024] = "_Z1f1PIiiE";
    for (int i = 0; i < 35; i++) {
        char last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        size_t length = strlen(symbol);
        snprintf(symbol + length, sizeof(symbol) - length, "S_IS%c_S%c_E", last, last);
    }
    struct wm_builder *builder = begin(NULL);
    launch(builder, symbol);
    assert_string_equal(text_at(end(builder, ""), "kernels/0/name"), symbol);
}

static void each_absent_value_gets_its_cause(void **state)
{
    (void)state;
    static const struct {
        const char *chip, *name, *reason, *message, *alternative;
    } cases[] = {
        {"Orin", "dram__bytes.sum.per_second", "not_on_chip", "DRAM unit", "dram_bandwidth"},
        {"Orin", "pmsampling:mcc__dram_throughput_op_read_internal_activity.avg", "soc_counter",
         "memory controller", "tegrastats"},
        {"Xavier", "dram__bytes_read.sum", "not_on_chip", "DRAM unit", "tegrastats"},
        {"H100", "dram__bytes_read.pct", "bad_suffix", "has no .pct", "dram__bytes_read."},
        {"H100", "dram__bytes_read.sum", "not_collected", "the launch failed", "warpmeter stat"},
        {"H100", "launch__grid_size", "not_collected", "the launch failed", NULL},
        {"H100", "Registers Per Thread", "not_collected", "the launch failed", NULL},
        {NULL, "dram__bytes_read.sum", "not_collected", "--chip", "warpmeter check"},
        {NULL, "dram__bytes_reed.sum", "unknown_metric", "no chip", "dram__bytes_read.sum"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        struct wm_builder *builder = begin(cases[i].chip);
        wm_builder_blame(builder, "the launch failed");
        wm_builder_put(builder, cases[i].name, "", NAN);
        launch(builder, "k");
        const json_t *value = at(at(end(builder, ""), "kernels/0/metrics"), cases[i].name);
        assert_string_equal(text_at(value, "reason"), cases[i].reason);
        assert_contains(text_at(value, "message"), cases[i].message);
        char *alternatives = json_dumps(at(value, "alternatives"), 0);
        assert_contains(alternatives, cases[i].alternative ? cases[i].alternative : "[]");
        free(alternatives);
    }
}

static void a_name_that_the_tool_refused_is_translated(void **state)
{
    (void)state;
    struct wm_builder *builder = begin(NULL);
    wm_builder_set_device(builder, "Graphics Device", "8.9");
    wm_builder_not_found(builder, "flop_count_sp", WM_MODE_KERNEL);
    const json_t *report = end(builder, "");
    assert_string_equal(text_at(report, "source/chip"), "AD102");
    assert_string_equal(text_at(report, "findings/0/reason"), "unknown_metric");
    assert_contains(text_at(report, "findings/0/alternatives/0/metric"), "op_ffma_pred_on.sum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_become_base_units),
        cmocka_unit_test(counts_add_up_and_levels_are_weighted),
        cmocka_unit_test(names_that_collide_stay_apart),
        cmocka_unit_test(a_summary_counts_as_all_its_launches),
        cmocka_unit_test(a_symbol_that_expands_without_end_stays_mangled),
        cmocka_unit_test(each_absent_value_gets_its_cause),
        cmocka_unit_test(a_name_that_the_tool_refused_is_translated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
