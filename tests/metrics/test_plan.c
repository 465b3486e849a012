#include "metrics/fixture.h"

static struct wm_plan plan;

static void plan_for(const char *chip, const char *list)
{
    wm_plan_clear(&plan);
    struct wm_catalog *catalog = catalog_for(chip, WM_MODE_KERNEL);
    const struct wm_request *request = resolve_in(catalog, list);
    wm_plan_groups(catalog, request, &plan);
    for (size_t i = 0; i < request->metric_count; i++)
        assert_null(request->metrics[i].problem.message);
    for (size_t i = 0; i < request->counter_count; i++) {
        size_t groups = 0;
        for (size_t g = 0; g < plan.group_count; g++)
            groups += wm_strings_find(&plan.groups[g].counters, request->counters[i].name) >= 0;
        if (strcmp(request->counters[i].name, WM_DURATION_COUNTER) != 0)
            assert_int_equal(groups, 1);
    }
}

static bool group_has(size_t group, const char *counter)
{
    return wm_strings_find(&plan.groups[group].counters, counter) >= 0;
}

static void default_set_takes_one_pass(void **state)
{
    (void)state;
    const char *chips[] = {"gh100", "ga100", "ga102", "ad102", "tu102", "gb100", "gb202"};
    for (size_t i = 0; i < WM_COUNT_OF(chips); i++) {
        plan_for(chips[i], "@default");
        assert_int_equal(plan.group_count, 1);
        assert_int_equal(plan.groups[0].passes, 1);
    }
}

static void sass_counters_take_a_pass_without_duration(void **state)
{
    (void)state;
    plan_for("gh100", "flops_fp32,duration,dram_read_bytes");
    assert_int_equal(plan.group_count, 2);
    assert_true(group_has(0, WM_DURATION_COUNTER) && group_has(0, "dram__bytes_read.sum"));
    assert_false(group_has(1, WM_DURATION_COUNTER));
    assert_int_equal(plan.groups[1].counters.count, 3);
}

static void counters_of_several_passes_come_last(void **state)
{
    (void)state;
    plan_for("gh100", "duration,lts__t_sector_hit_rate.pct,dram_read_bytes");
    assert_int_equal(plan.group_count, 2);
    assert_int_equal(plan.groups[1].passes, 2);
    assert_true(group_has(1, "lts__t_sector_hit_rate.pct") && group_has(1, WM_DURATION_COUNTER));
}

static void portable_names_need_no_replay_on_the_h100(void **state)
{
    (void)state;
    plan_for("gh100", "@roofline,l2_hit_rate,l1_hit_rate");
    for (size_t i = 0; i < plan.group_count; i++)
        assert_int_equal(plan.groups[i].passes, 1);
}

static void extra_passes_are_blamed_on_their_metrics(void **state)
{
    (void)state;
    struct wm_catalog *catalog = catalog_for("gh100", WM_MODE_KERNEL);
    const struct wm_request *request =
        resolve_in(catalog, "duration,dram_read_bytes,flops_fp32,sm_active");
    size_t added[4];
    assert_int_equal(wm_count_passes(catalog, request, added), 2);
    assert_memory_equal(added, ((size_t[]){0, 0, 1, 0}), sizeof(added));
}

static void one_sampling_pass_decides_verdicts_on_every_chip(void **state)
{
    (void)state;
    static const char *const members[] = {
        "dram_bandwidth", "dram_active", "sm_active",   "tensor_active", "occupancy",
        "issue_active",   "l2_active",   "fp32_active", "l1_active",     "fp64_active",
        "alu_active",     "sfu_active",  "fp16_active"};
    static const struct {
        const char *chip;
        const char *left_out;
    } chips[] = {
        {"tu102", "fp16_active"},
        {"tu116", "fp64_active fp16_active"},
        {"ga100", "fp16_active"},
        {"ga102", "fp16_active"},
        {"ga10b", "fp16_active"},
        {"ad102", "fp16_active"},
        {"gh100", ""},
        {"gb100", ""},
        {"gb110", "fp16_active"},
        {"gb10b", "fp64_active alu_active sfu_active fp16_active"},
        {"gb202", "fp64_active alu_active sfu_active fp16_active"},
        {"gb20b", "dram_bandwidth dram_active fp64_active alu_active sfu_active fp16_active"},
    };
    for (size_t i = 0; i < WM_COUNT_OF(chips); i++) {
        struct wm_catalog *catalog = catalog_for(chips[i].chip, WM_MODE_SAMPLE);
        const struct wm_request *request = resolve_in(catalog, "@default,@verdict");
        struct wm_strings names = {0};
        for (size_t m = 0; m < request->metric_count; m++) {
            assert_null(request->metrics[m].problem.message);
            wm_strings_add(&names, request->metrics[m].request);
        }
        for (size_t m = 0; m < WM_COUNT_OF(members); m++) {
            bool left_out = strstr(chips[i].left_out, members[m]);
            assert_int_equal(wm_strings_find(&names, members[m]) < 0, left_out);
            assert_int_equal(has_note(&request->metrics[0], members[m]), left_out);
        }
        wm_strings_clear(&names);
        size_t added[WM_MAX_METRICS];
        assert_int_equal(wm_count_passes(catalog, request, added), 1);
    }
}

static void sampled_counts_share_the_pass_of_the_verdicts(void **state)
{
    (void)state;
    const char *chips[] = {"ga100", "ga102", "ad102", "gh100", "gb100", "gb202"};
    for (size_t i = 0; i < WM_COUNT_OF(chips); i++) {
        const struct wm_request *request = resolve_list(
            chips[i], WM_MODE_SAMPLE, "@verdict,instructions,l2_sectors,l2_bytes,tensor_cycles");
        for (size_t m = 0; m < request->metric_count; m++)
            assert_null(request->metrics[m].problem.message);
        /* Only what grows with time or work can be shared out among launches. */
        for (size_t c = 0; c < request->counter_count; c++)
            assert_true(request->counters[c].combine == WM_COMBINE_SUM ||
                        strstr(request->counters[c].name, "pct_of_peak_sustained_elapsed"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_set_takes_one_pass),
        cmocka_unit_test(sampled_counts_share_the_pass_of_the_verdicts),
        cmocka_unit_test(sass_counters_take_a_pass_without_duration),
        cmocka_unit_test(counters_of_several_passes_come_last),
        cmocka_unit_test(portable_names_need_no_replay_on_the_h100),
        cmocka_unit_test(extra_passes_are_blamed_on_their_metrics),
        cmocka_unit_test(one_sampling_pass_decides_verdicts_on_every_chip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
