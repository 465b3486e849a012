/* The tables behind doctor: chips and toolkits, and the manual's reasons. */
#include "doctor/doctor.h"

#include "base/data.h"
#include "platform/support.h"

static void a_pairing_has_its_reason_and_the_way_out(void **state)
{
    (void)state;
    static const struct {
        const char *chip, *cuda, *reason, *says;
    } cases[] = {
        {"GTX 960", "6.5", "toolkit_too_old", "its programs run, but nvprof finds no metrics"},
        {"gm206", "6.5", "toolkit_too_old", "CUDA 7.5 with driver 352 is known to work"},
        {"GTX 960", "7.5", NULL, "nvprof"},
        {"GTX 960", "13.0", "unsupported_platform", "CUDA 12.9, with driver 580"},
        {"GTX 680", "11.0", "unsupported_platform", "CUDA 10.2, with driver 470"},
        {"Tesla K80", "11.4", NULL, "nvprof"},
        {"Tesla K80", "12", "unsupported_platform", "CUDA 11.8, with driver 470"},
        {"P100", "7.5", "toolkit_too_old", "CUDA 8.0 with driver 367"},
        {"V100", "V12.9.86", NULL, "ncu"},
        {"V100", "13.0", "unsupported_platform", "CUDA 12.9"},
        {"Jetson Nano", "11.4", "unsupported_platform", "has it is CUDA 10.2\""},
        {"T4", "9.2", "toolkit_too_old", "CUDA 10.0 with driver 410"},
        {"RTX 3090", "11.0", "toolkit_too_old", "CUDA 11.1 with driver 455"},
        {"sm_90", "11.7", "toolkit_too_old", "CUDA 11.8 with driver 520"},
        {"H100", "cuda 14.0", NULL, "\"warpmeter\""},
        {"H100", "14.0", NULL, "this table ends at CUDA 13"},
        {"T4", "12.4", NULL, "sample them, with the CUPTI of CUDA 12.6"},
        {"V100", "12.4", NULL, "cannot sample"},
        {"TX2", "10.2", NULL, "the SoC's memory bandwidth"},
        {"RTX 5090", "12.6", "toolkit_too_old", "CUDA 12.8 with driver 570"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        const struct outcome *outcome =
            run("warpmeter doctor --json --chip '%s' --cuda '%s'", cases[i].chip, cases[i].cuda);
        assert_contains(outcome->out, cases[i].says);
        assert_int_equal(outcome->status, cases[i].reason ? 3 : 0);
        assert_int_equal(count_of(outcome->json, "findings"), cases[i].reason != NULL);
        if (cases[i].reason)
            assert_string_equal(text_of(first_finding(outcome->json), "reason"), cases[i].reason);
    }
}

static void one_of_the_two_may_be_left_out(void **state)
{
    (void)state;
    assert_contains(run("warpmeter doctor --chip k80")->out, "CUDA 6.0 to 11.8");
    assert_contains(run("warpmeter doctor --cuda 11.0")->out, "too old for GH100");
}

static void bad_usage_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--chip h1000 --cuda 12", "the nearest: H100"}, {"--chip GTX 960", "quote a name"},
        {"--chip h100 --cuda 12.x", "not '12.x'"},       {"--chip h100 --cuda ''", "not ''"},
        {"--chip h100 --cuda 580.65", "such as 12.4"},   {"--run-kernels 0", "takes 1 to"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(cases); i++) {
        const struct outcome *outcome = run("warpmeter doctor %s", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, cases[i][1]);
    }
}

static void a_version_survives_its_text(void **state)
{
    (void)state;
    for (int major = 1; major < 100; major++)
        for (int minor = 0; minor < 100; minor++) {
            int version = wm_cuda_version(major, minor);
            assert_int_equal(wm_cuda_parse(wm_cuda_text(version).text), version);
        }
    static const char *const refused[] = {
        "", "v", "12.", ".4", "-12", "12.4.1.1", "1e3", "0", "99999999999999999999"};
    for (size_t i = 0; i < WM_COUNT_OF(refused); i++)
        assert_int_equal(wm_cuda_parse(refused[i]), 0);
    assert_int_equal(wm_toolkit_of_cupti(24), 12060);
    assert_int_equal(wm_toolkit_of_cupti(28), 12090);
    assert_int_equal(wm_toolkit_of_cupti(130201), 13020);
}

static void every_chip_has_a_row_that_agrees_with_its_traits(void **state)
{
    (void)state;
    const struct wm_table *chips = wm_data(WM_DATA_CHIPS);
    for (size_t row = 0; row < chips->rows; row++) {
        struct wm_chip chip;
        struct wm_support support;
        assert_true(wm_chip_find(wm_table_cell(chips, row, "chip"), &chip));
        assert_true(wm_support_find(&chip, &support));
        assert_int_equal(!support.own, wm_chip_has(&chip, "nvprof"));
        assert_in_range(support.counters, support.runs, support.last ? support.last : 99000);
        assert_true(support.runs && *support.tools);
    }
}

static void every_reason_has_an_entry_in_the_manual(void **state)
{
    (void)state;
    const struct outcome *manual = run("cat " WM_SOURCE_DIR "/docs/doctor.md");
#define X(constant, name) assert_contains(manual->out, "### `" name "`");
    WM_REASONS(X)
#undef X
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pairing_has_its_reason_and_the_way_out),
        cmocka_unit_test(one_of_the_two_may_be_left_out),
        cmocka_unit_test(bad_usage_is_named),
        cmocka_unit_test(a_version_survives_its_text),
        cmocka_unit_test(every_chip_has_a_row_that_agrees_with_its_traits),
        cmocka_unit_test(every_reason_has_an_entry_in_the_manual),
    };
    return cmocka_run_group_tests(tests, use_empty_machine, NULL);
}
