/* Each form in which ncu prints a report has to tell what the report does. */
#include <math.h>

#include "import_text/support.h"
#include "model/definition.h"

#define SHARED_GPU WM_SOURCE_DIR "/tests/import/data/pm_ctxsw.ncu-rep"
#define READS "pmsampling:dram__bytes_read.sum"

static double number_of(json_t *object, const char *member)
{
    return json_number_value(json_object_get(object, member));
}

static json_t *series_of(json_t *answer, const char *name)
{
    for (size_t i = 0; i < count_of(answer, "series"); i++) {
        json_t *series = json_array_get(json_object_get(answer, "series"), i);
        if (strcmp(text_of(series, "name"), name) == 0)
            return series;
    }
    fail_msg("no series is named %s", name);
    return NULL;
}

static size_t compare(json_t *row, json_t *truth, const char *file)
{
    const char *name;
    json_t *value;
    size_t compared = 0;
    json_object_foreach(json_object_get(row, "metrics"), name, value)
    {
        json_t *right = metric(truth, name);
        if (!right || !json_is_number(json_object_get(value, "value")))
            continue;
        /* ncu prints two decimals, in a unit of its choice. */
        double expected = number_of(right, "value");
        if (strcmp(text_of(value, "state"), text_of(right, "state")) != 0 ||
            fabs(number_of(value, "value") - expected) > 0.02 * fabs(expected) + 0.01)
            fail_msg("%s has %s %g, not %g", file, name, number_of(value, "value"), expected);
        compared++;
    }
    return compared;
}

static void every_portable_and_nvprof_name_agrees_with_the_raw_page(void **state)
{
    (void)state;
    static const char *const files[] = {"all.txt", "all.csv", "allsummary.txt"};
    struct wm_strings names = {0};
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        wm_strings_intern(&names, each->name);
    wm_strings_add(&names, "smsp__pcsamp_warps_issue_stalled_drain");
    char *list = wm_strings_join(&names, ",");
    json_t *truth = json_incref(report(FILES "full_known.raw.csv.gz -m %s", list));
    for (size_t i = 0; i < WM_COUNT_OF(files); i++) {
        json_t *answer = report(FILES "full_known.%s.gz -m %s", files[i], list);
        assert_measured(kernel(answer, "known_copy"), "occupancy", 95.33, "%");
        assert_true(compare(kernel(answer, "copy"), kernel(truth, "copy"), files[i]) > 60);
        assert_true(compare(kernel(answer, "flops"), kernel(truth, "flops"), files[i]) > 40);
    }
    json_decref(truth);
    free(list);
    wm_strings_clear(&names);
}

static void rates_and_peaks_are_not_summed_and_counts_are(void **state)
{
    (void)state;
    json_t *scale = kernel(report(FILES "ncu-roofline-rates-summed.csv"), "scale");
    assert_measured(scale, "Predicated-On FFMA Operations Per Cycle", 800, "inst/cycle");
    assert_measured(scale, "Theoretical Predicated-On FFMA Operations", 8192, "inst/cycle");

    run("zcat " FILES "full_known.all.txt.gz " FILES "full_known.all.txt.gz > twice");
    json_t *once = json_incref(kernel(report(FILES "full_known.all.txt.gz"), "copy"));
    json_t *twice = kernel(report("twice"), "copy");
    static const struct {
        const char *name;
        double factor;
    } cases[] = {{"Stall Long Scoreboard", 1},
                 {"L2 Cache Bandwidth", 1},
                 {"Theoretical L2 Cache Bytes Accessible", 1},
                 {"Executed Instructions by SASS Opcode Category", 2},
                 {"% Occupancy Per Block Size", 1},
                 {"stall_long_sb", 2}};
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        double value = number_of(metric(once, cases[i].name), "value");
        assert_true(value > 0);
        assert_measured(twice, cases[i].name, cases[i].factor * value, NULL);
    }
    json_decref(once);
}

static void samples_with_times_and_base_units_are_filtered_as_in_the_report(void **state)
{
    (void)state;
    json_t *truth =
        json_incref(series_of(report(SHARED_GPU " -m dram_read_bytes"), "dram_read_bytes"));
    assert_true(number_of(truth, "total") > 2e5 && number_of(truth, "total") < 2e6);
    static const char *const forms[] = {"txt", "csv"};
    for (size_t i = 0; i < WM_COUNT_OF(forms); i++) {
        json_t *answer =
            report(FILES "pm_ctxsw.rawdetails-base.%s.gz -m dram_read_bytes", forms[i]);
        assert_true(json_equal(series_of(answer, "dram_read_bytes"), truth));
        assert_string_equal(text_of(json_object_get(answer, "source"), "device"),
                            "NVIDIA H100 80GB HBM3");
    }
    json_decref(truth);
}

static void totals_and_samples_that_are_rounded_or_lack_times_are_never_measured(void **state)
{
    (void)state;
    static const char *const files[] = {"pm_ctxsw.rawdetails.txt.gz", "pm_ctxsw.rawvalues.csv.gz",
                                        "ncu-pmsampling-other-context.txt"};
    for (size_t i = 0; i < WM_COUNT_OF(files); i++) {
        json_t *answer = report(FILES "%s -m " READS ",dram_read_bytes", files[i]);
        assert_string_equal(text_of(metric(kernel(answer, "spin"), READS), "state"), "estimated");
        assert_string_equal(text_of(metric(kernel(answer, "spin"), "dram_read_bytes"), "state"),
                            "missing");
        assert_string_equal(text_of(series_of(answer, READS), "state"), "estimated");
        assert_true(number_of(series_of(answer, READS), "samples") >= 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_portable_and_nvprof_name_agrees_with_the_raw_page),
        cmocka_unit_test(rates_and_peaks_are_not_summed_and_counts_are),
        cmocka_unit_test(samples_with_times_and_base_units_are_filtered_as_in_the_report),
        cmocka_unit_test(totals_and_samples_that_are_rounded_or_lack_times_are_never_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
