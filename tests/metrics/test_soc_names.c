/* What `check` and `list` say on chips that share their SoC's memory. */
#include "catalog/catalog.h"
#include "metrics/fixture.h"

#define MCC_READ "mcc__dram_throughput_op_read.avg.pct_of_peak_sustained_elapsed"

static void every_jetson_samples_its_memory_controller(void **state)
{
    (void)state;
    const char *const chips[] = {"Nano", "TX2", "Xavier NX", "Orin Nano", "Thor"};
    for (size_t i = 0; i < WM_COUNT_OF(chips); i++) {
        const struct wm_request *request =
            resolve_list(chips[i], WM_MODE_SAMPLE, "dram_bandwidth,emc_utilization,dram_bytes");
        assert_string_equal(request->metrics[0].formula, "dram_bandwidth");
        assert_string_equal(request->metrics[1].unit, "%");
        assert_near(VALUE_OF(&request->metrics[2], 32e9, 0.5), 16e9);
        assert_true(has_note(&request->metrics[0], "whole SoC"));
        assert_false(request->metrics[0].proxy);
    }
    assert_int_equal(resolve_one("GB10", WM_MODE_SAMPLE, "dram_bandwidth")->problem.reason,
                     WM_WRONG_MODE);
    assert_contains(run("warpmeter list --chip orin --mode sample emc")->out, "emc_utilization");
    assert_lacks(run("warpmeter check --chip nano --mode sample -m dram_bandwidth")->out, "nvprof");
}

static void only_a_memory_pmu_splits_the_traffic(void **state)
{
    (void)state;
    assert_int_equal(resolve_one("Orin", WM_MODE_SAMPLE, "cpu_read_bytes")->problem.reason,
                     WM_NOT_ON_CHIP);
    assert_contains(resolve_one("Orin", WM_MODE_SAMPLE, "dram_write_bytes")->problem.message,
                    "only together");
    assert_string_equal(resolve_one("Thor", WM_MODE_SAMPLE, "dram_write_bytes")->formula,
                        "soc_write_bytes");
}

static void the_soc_and_the_gpu_share_a_list_but_no_expression(void **state)
{
    (void)state;
    const struct outcome *outcome =
        run("warpmeter check --chip orin --mode sample --json -m emc_utilization,sm_active");
    assert_int_equal(outcome->status, 0);
    assert_int_equal(json_integer_value(json_object_get(outcome->json, "passes")), 1);
    assert_int_equal(
        resolve_one("Orin", WM_MODE_SAMPLE, "emc_utilization/sm_active")->problem.reason,
        WM_NOT_SCHEDULABLE);
}

static void refusals_offer_the_commands_that_work(void **state)
{
    (void)state;
    const char *const requests[] = {"-m dram__bytes_read.sum", "-m emc_utilization",
                                    "--mode sample -m dram__bytes.sum",
                                    "-m pmsampling:mcc__dram_throughput_op_read",
                                    "-- ncu --metrics pmsampling:emc_utilization ./app"};
    for (size_t i = 0; i < WM_COUNT_OF(requests); i++) {
        const struct outcome *outcome = run("warpmeter check --chip orin %s", requests[i]);
        assert_int_equal(outcome->status, 3);
        assert_contains(outcome->out, "sudo warpmeter record -m dram_bandwidth --");
        assert_contains(outcome->out,
                        "sudo warpmeter stat --exact -m dram_read_bytes,dram_write_bytes --");
        assert_contains(outcome->out, "sudo warpmeter top");
        assert_contains(outcome->out, "nsys profile --soc-metrics=true");
    }
    const char *out = run("warpmeter check --chip nano --mode sample -m dram__bytes.sum")->out;
    assert_contains(out, "warpmeter top");
    assert_lacks(out, "warpmeter stat");
}

static void ncu_is_never_given_a_counter_of_the_soc(void **state)
{
    (void)state;
    const char *command = text_at(run("warpmeter check --chip orin --json -- ncu --metrics "
                                      "pmsampling:dram__bytes.sum ./app")
                                      ->json,
                                  "corrected_command");
    assert_contains(command, "lts__d_sectors_fill_sysmem.sum");
    assert_lacks(command, "dram_bandwidth");
}

static void mcc_is_counted_per_kernel_together_with_l2(void **state)
{
    (void)state;
    struct wm_catalog *catalog = catalog_for("Orin", WM_MODE_KERNEL);
    bool accepted = wm_catalog_passes_alone(catalog, MCC_READ);
    const struct wm_request *request = resolve_in(catalog, MCC_READ);
    if (!accepted) {
        assert_int_equal(request->metrics->problem.reason, WM_SOC_COUNTER);
        return;
    }
    assert_string_equal(request->metrics->formula, MCC_READ);
    struct wm_plan plan;
    struct wm_strings planned = {0};
    wm_plan_groups(catalog, request, &plan);
    for (size_t i = 0; i < plan.group_count; i++) {
        assert_false(wm_catalog_keeps_apart(catalog, &plan.groups[i].counters));
        assert_int_equal(wm_catalog_passes(catalog, &plan.groups[i].counters), 1);
        wm_strings_intern_all(&planned, &plan.groups[i].counters);
    }
    assert_int_equal(plan.apart, plan.group_count > 1);
    assert_true(wm_strings_find(&planned, MCC_READ) >= 0);
    assert_true(wm_strings_find(&planned, "lts__d_sectors_fill_sysmem.sum") >= 0);
    assert_true(wm_strings_find(&planned, "lts__t_sectors_aperture_sysmem_op_write.sum") >= 0);
    wm_strings_clear(&planned);
    wm_plan_clear(&plan);
    assert_int_equal(
        resolve_in(catalog, "mcc__dram_throughput_op_read.sum")->metrics->problem.reason,
        WM_BAD_SUFFIX);
    assert_contains(run("warpmeter list --chip orin mcc")->out, "mcc__dram_throughput_op_read");
}

static void nvprof_has_no_dram_traffic_on_a_tegra(void **state)
{
    (void)state;
    const char *const chips[] = {"Nano", "TX2", "Xavier NX"};
    for (size_t i = 0; i < WM_COUNT_OF(chips); i++) {
        const struct outcome *outcome =
            run("warpmeter check --chip '%s' -m dram_read_bytes,dram_write_transactions", chips[i]);
        assert_contains(outcome->out, "0 of 2 available");
        assert_contains(outcome->out, "sudo warpmeter record -m dram_bandwidth --");
        assert_contains(run("warpmeter check --chip '%s' -m dram__bytes_read.sum", chips[i])->out,
                        "sudo warpmeter record -m dram_bandwidth --");
    }
    assert_int_equal(run("warpmeter check --chip nano -m flop_count_hp,l2_read_throughput")->status,
                     0);
    assert_int_equal(run("warpmeter check --chip gm204 -m dram_read_throughput")->status, 0);
    assert_lacks(run("warpmeter list --chip nano --mode sample")->err, "nvprof");
}

static void an_offer_for_the_other_mode_names_its_command(void **state)
{
    (void)state;
    const struct wm_problem *problem =
        &resolve_one("Orin", WM_MODE_SAMPLE, "dram_read_bytes")->problem;
    assert_string_equal(problem->alternatives[0].mode, "kernel");
    assert_contains(problem->alternatives[0].note, "with warpmeter stat");
    assert_lacks(problem->alternatives[1].note, "warpmeter");
    assert_contains(
        resolve_one("Orin", WM_MODE_KERNEL, "emc_utilization")->problem.alternatives->note,
        "with warpmeter record");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_jetson_samples_its_memory_controller),
        cmocka_unit_test(only_a_memory_pmu_splits_the_traffic),
        cmocka_unit_test(the_soc_and_the_gpu_share_a_list_but_no_expression),
        cmocka_unit_test(refusals_offer_the_commands_that_work),
        cmocka_unit_test(ncu_is_never_given_a_counter_of_the_soc),
        cmocka_unit_test(mcc_is_counted_per_kernel_together_with_l2),
        cmocka_unit_test(nvprof_has_no_dram_traffic_on_a_tegra),
        cmocka_unit_test(an_offer_for_the_other_mode_names_its_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
