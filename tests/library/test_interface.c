/* What needs no GPU: the exported symbols, the header, files and check. */
#include "support/test.h"

#include <locale.h>
#include <math.h>
#include <unistd.h>
#include <warpmeter/warpmeter.h>

#include "store/writer.h"

#define LIBRARY WM_BINARY_DIR "/libwarpmeter.so.0"
#define HEADER WM_SOURCE_DIR "/include/warpmeter/warpmeter.h"
#define DEMO WM_SOURCE_DIR "/examples/demo-h100.db"

static void test_it_exports_the_header_and_nothing_else(void **state)
{
    (void)state;
    const struct outcome *outcome = run(
        "grep -o 'warpmeter_[a-z_]*(' " HEADER " | sed 's/($/@@WARPMETER_0.1/' | sort -u >declared;"
        "nm -D --defined-only " LIBRARY " | awk '$2 != \"A\" {print $3}' | sort | diff declared - "
        "&& wc -l <declared");
    assert_string_equal(outcome->out, "19\n");
}

static void test_it_imports_nothing_that_prints_or_ends_the_process(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("nm -D --undefined-only " LIBRARY " >imports && grep -q ' malloc@' imports && grep -E "
            "' "
            "(_?_?exit|abort|raise|signal|sigaction|fork|pthread_create|stdout|stderr|perror|puts|"
            "printf|setlocale)@' "
            "imports; echo $?");
    assert_string_equal(outcome->out, "1\n");
}

static void test_the_header_is_plain_c_and_cpp(void **state)
{
    (void)state;
    static const char *const compilers[] = {"gcc -x c -std=c99", "g++ -x c++ -std=c++11"};
    for (size_t i = 0; i < WM_COUNT_OF(compilers); i++)
        assert_string_equal(
            run("%s -fsyntax-only -Wall -Wextra -Wshadow -pedantic " HEADER, compilers[i])->err,
            "");
}

static void assert_as_reported(const struct warpmeter_results *results, const json_t *report)
{
    const json_t *kernels = json_object_get(report, "kernels");
    assert_true(json_array_size(kernels) > 0);
    assert_int_equal(warpmeter_summary_of(results)->row_count, json_array_size(kernels));
    for (size_t row = 0; row < json_array_size(kernels); row++) {
        const json_t *kernel = json_array_get(kernels, row);
        const json_t *metrics = json_object_get(kernel, "metrics");
        assert_string_equal(warpmeter_row_at(results, row)->name,
                            json_string_value(json_object_get(kernel, "name")));
        assert_int_equal(warpmeter_summary_of(results)->metric_count, json_object_size(metrics));
        const struct warpmeter_value *value;
        for (size_t i = 0; (value = warpmeter_value_at(results, row, i)); i++) {
            const json_t *reported = json_object_get(metrics, value->metric);
            const json_t *number = json_object_get(reported, "value");
            assert_string_equal(warpmeter_state_name(value->state),
                                json_string_value(json_object_get(reported, "state")));
            assert_true(json_is_null(number) ? isnan(value->number)
                                             : fabs(value->number - json_number_value(number)) <=
                                                   1e-12 * value->number);
        }
    }
}

static void test_a_file_reads_as_report_shows_it(void **state)
{
    (void)state;
    struct warpmeter_results *results = warpmeter_read_file(DEMO, NULL);
    assert_string_equal(warpmeter_summary_of(results)->chip, "GH100");
    assert_as_reported(results, run("warpmeter report --json " DEMO)->json);
    warpmeter_free(results);

    struct warpmeter_read_options options = {
        sizeof(options), .metrics = "half=0.5*dram_read_bytes,flops_fp64", .per_launch = 1};
    results = warpmeter_read_file(DEMO, &options);
    assert_as_reported(
        results, run("warpmeter report --json --per-launch -m '%s' " DEMO, options.metrics)->json);
    warpmeter_free(results);

    assert_contains(run(WM_BINARY_DIR "/examples/read_file " DEMO)->out,
                    "copy_1_gib\tdram_read_bytes\t1073");
    assert_null(warpmeter_read_file(HEADER, NULL));
    assert_string_equal(warpmeter_error()->reason, "bad_file");
}

static void test_the_json_and_the_page_are_the_commands(void **state)
{
    (void)state;
    struct warpmeter_read_options options = {sizeof(options),
                                             .forms = WARPMETER_FORM_JSON | WARPMETER_FORM_HTML};
    struct warpmeter_results *results = warpmeter_read_file(DEMO, &options);
    const struct warpmeter_summary *summary = warpmeter_summary_of(results);
    assert_string_equal(summary->json, run("warpmeter report --json " DEMO)->out);
    assert_string_equal(summary->html, run("warpmeter report --html - " DEMO)->out);
    warpmeter_free(results);
    options.forms = 4;
    assert_null(warpmeter_read_file(DEMO, &options));
    assert_string_equal(warpmeter_error()->reason, "bad_usage");
}

static void write_timeline(const char *path)
{
    struct wm_counter counter = {"dram__bytes_read.sum", "B", 1, WM_COMBINE_SUM};
    struct wm_metric metric = {.request = "read", .formula = counter.name, .unit = "B"};
    struct wm_problem error = {0};
    struct wm_writer *writer = wm_writer_create(path, &(struct wm_request){0}, &error);
    int64_t timeline =
        wm_writer_add_timeline(writer, &(struct wm_timeline){"pm", .interval_ns = 1000,
                                                             .request = {&metric, 1, &counter, 1}});
    for (int64_t i = 1; i <= 4; i++)
        wm_writer_add_sample(writer, timeline, 1000 * i, 1000 * (i + 1),
                             &(double){10.0 * (double)i});
    assert_true(wm_writer_close(writer, &error));
}

static void test_series_come_with_their_points(void **state)
{
    (void)state;
    write_timeline("series.db");
    struct warpmeter_read_options options = {sizeof(options), .samples = 1};
    struct warpmeter_results *results = warpmeter_read_file("series.db", &options);
    const struct warpmeter_series *series = warpmeter_series_at(results, 0);
    assert_string_equal(series->mean->metric, "read");
    assert_true(series->mean->number == 25 && series->total == 100 && series->max == 40);
    assert_int_equal(series->point_count, 4);
    assert_true(series->times[0] == 0 && series->times[3] == 3e-6 && series->values[3] == 40);
    assert_null(warpmeter_series_at(results, 1));
    warpmeter_free(results);
}

static void test_check_needs_no_gpu(void **state)
{
    (void)state;
    struct warpmeter_check_options options = {sizeof(options), .chip = "h100"};
    struct warpmeter_results *results =
        warpmeter_check("dram_read_bytes,flop_count_sp,dram__bytes_read.pct", &options);
    assert_int_equal(warpmeter_summary_of(results)->passes, 2);
    assert_string_equal(warpmeter_metric_at(results, 0)->formula, "dram__bytes_read.sum");
    assert_null(warpmeter_metric_at(results, 1)->problem);
    assert_string_equal(warpmeter_metric_at(results, 2)->problem->reason, "bad_suffix");
    warpmeter_free(results);

    options.chip = "K80";
    results = warpmeter_check("gld_efficiency", &options);
    assert_null(warpmeter_metric_at(results, 0)->problem);
    warpmeter_free(results);
    options.mode = "trace";
    assert_null(warpmeter_check("duration", &options));
    assert_contains(warpmeter_error()->message, "kernel or sample");
}

static void test_options_may_be_older_or_newer(void **state)
{
    (void)state;
    struct {
        struct warpmeter_read_options known;
        size_t later;
    } options = {{offsetof(struct warpmeter_read_options, chip), .rows = 99}, 0};
    struct warpmeter_results *results = warpmeter_read_file(DEMO, &options.known);
    assert_non_null(results);
    warpmeter_free(results);

    options.known = (struct warpmeter_read_options){.size = sizeof(options)};
    results = warpmeter_read_file(DEMO, &options.known);
    assert_non_null(results);
    warpmeter_free(results);
    options.later = 1;
    assert_null(warpmeter_read_file(DEMO, &options.known));
    assert_contains(warpmeter_error()->message, "does not have");
    options.known.size = 0;
    assert_null(warpmeter_read_file(DEMO, &options.known));
    assert_contains(warpmeter_error()->message, "sizeof");
}

static void test_the_programs_locale_changes_no_number(void **state)
{
    (void)state;
    run("printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \"\"\\ngrouping -1\\nEND "
        "LC_NUMERIC\\n' >comma.txt; localedef -c -i comma.txt ./comma");
    setenv("LOCPATH", ".", 1);
    if (!setlocale(LC_NUMERIC, "comma"))
        skip();
    struct warpmeter_read_options options = {sizeof(options), .metrics = "x=0.5*duration/duration"};
    struct warpmeter_results *results = warpmeter_read_file(DEMO, &options);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
    assert_true(warpmeter_find(results, "tiny", "x")->number == 0.5);
    warpmeter_free(results);
}

static void test_nothing_is_loaded_from_the_current_folder(void **state)
{
    (void)state;
    static const char *const strays[] = {"libcuda.so.1", "libutil.so.1",
                                         "x86_64/libnvidia-ml.so.1"};
    for (size_t i = 0; i < WM_COUNT_OF(strays); i++) {
        const struct outcome *outcome =
            run("rm -rf stray; mkdir -p stray/x86_64; cd stray; cp " WM_BINARY_DIR
                "/tests/library/marker.so %s; LD_LIBRARY_PATH=/nowhere: " WM_BINARY_DIR
                "/tests/library/test_interface $PWD",
                strays[i]);
        assert_contains(outcome->out, strays[i]);
        assert_string_equal(outcome->err, "");
    }
}

/* As a program of its own, for the test above. */
static int load_in(const char *folder)
{
    struct warpmeter_check_options options = {sizeof(options), .chip = "h100"};
    if (chdir(folder) != 0 || warpmeter_open(NULL, NULL) || warpmeter_check("duration", &options))
        return 1;
    puts(warpmeter_error()->message);
    return 0;
}

static void test_a_kernel_is_found_without_its_parameters(void **state)
{
    (void)state;
    struct warpmeter_results *results =
        warpmeter_read_file(WM_SOURCE_DIR "/tests/import/data/typo.ncu-rep", NULL);
    assert_ptr_equal(warpmeter_find(results, "known_copy", "duration"),
                     warpmeter_value_at(results, 0, 0));
    assert_int_equal(warpmeter_find(results, "known", "duration")->state, WARPMETER_MISSING);
    warpmeter_free(results);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return load_in(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_exports_the_header_and_nothing_else),
        cmocka_unit_test(test_it_imports_nothing_that_prints_or_ends_the_process),
        cmocka_unit_test(test_the_header_is_plain_c_and_cpp),
        cmocka_unit_test(test_a_file_reads_as_report_shows_it),
        cmocka_unit_test(test_the_json_and_the_page_are_the_commands),
        cmocka_unit_test(test_series_come_with_their_points),
        cmocka_unit_test(test_check_needs_no_gpu),
        cmocka_unit_test(test_options_may_be_older_or_newer),
        cmocka_unit_test(test_the_programs_locale_changes_no_number),
        cmocka_unit_test(test_nothing_is_loaded_from_the_current_folder),
        cmocka_unit_test(test_a_kernel_is_found_without_its_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
