/* A CUPTI that has the host API still has NVPerf's older calls, so it is the oracle for them. */
#include "support/test.h"

#include <dlfcn.h>

#include "nvidia/api/cupti_calls.h"
#include "nvidia/host.h"
#include "nvidia/locate.h"

static struct wm_cupti as_old;
static struct wm_host *oracle, *older;

static void open_hosts(const char *chip)
{
    wm_host_close(oracle);
    wm_host_close(older);
    oracle = older = NULL;
    struct wm_problem error = {0};
    struct wm_strings chips = {0};
    const struct wm_cupti *cupti = wm_cupti_locate(&error);
    bool usable = cupti && cupti->has_host_api && wm_host_chips(cupti, &chips, &error);
    wm_strings_clear(&chips);
    wm_problem_clear(&error);
    if (!usable) {
        skip();
        return;
    }
    as_old = *cupti;
    as_old.has_host_api = false;
#define X(name) as_old.name = (__typeof__(name) *)dlsym(cupti->nvperf_host, #name);
    WM_NVPERF_HOST_CALLS(X)
#undef X
    oracle = wm_host_open(cupti, chip, false);
    older = wm_host_open(&as_old, chip, false);
    assert_true(oracle && older);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void assert_same_lists(struct wm_strings lists[2])
{
    char *texts[2];
    for (size_t i = 0; i < 2; i++) {
        assert_true(lists[i].count > 0);
        qsort(lists[i].items, lists[i].count, sizeof(char *), by_text);
        texts[i] = wm_strings_join(&lists[i], " ");
    }
    assert_string_equal(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
}

static void assert_same_description(const char *name)
{
    struct wm_host_metric expected, actual;
    assert_true(wm_host_describe(oracle, name, &expected));
    assert_true(wm_host_describe(older, name, &actual));
    assert_int_equal(actual.kind, expected.kind);
    assert_string_equal(actual.description, expected.description);
    if (strcmp(actual.dimension, expected.dimension) != 0)
        fail_msg("%s is in %s, not %s", name, expected.dimension, actual.dimension);
}

static void assert_same_suffixes(const char *base)
{
    struct wm_strings suffixes[2] = {0};
    wm_host_suffixes(oracle, base, &suffixes[0]);
    wm_host_suffixes(older, base, &suffixes[1]);
    assert_same_lists(suffixes);
    for (size_t i = 0; i < suffixes[0].count; i++) {
        char *name = wm_format("%s%s", base, suffixes[0].items[i]);
        assert_same_description(name);
        free(name);
    }
    wm_strings_clear(&suffixes[0]);
    wm_strings_clear(&suffixes[1]);
}

static void test_names_suffixes_and_units_agree(void **state)
{
    (void)state;
    static const char *const chips[] = {"GH100", "GA10B"};
    for (size_t chip = 0; chip < WM_COUNT_OF(chips); chip++) {
        open_hosts(chips[chip]);
        struct wm_strings bases[2] = {0};
        wm_host_base_names(oracle, &bases[0]);
        wm_host_base_names(older, &bases[1]);
        assert_same_lists(bases);
        for (size_t i = 0; i < bases[0].count; i++) {
            assert_same_description(bases[0].items[i]);
            if (i % 20 == 0)
                assert_same_suffixes(bases[0].items[i]);
        }
        wm_strings_clear(&bases[0]);
        wm_strings_clear(&bases[1]);
    }
}

static void test_a_wrong_suffix_is_refused(void **state)
{
    (void)state;
    open_hosts("GH100");
    static const char *const names[] = {
        "dram__bytes_read.pct",      "dram__bytes_read.sum.sum",
        "dram__bytes_reed.sum",      "lts__t_sector_hit_rate.sum",
        "sm__throughput.avg",        "dram__bytes_read.per_second",
        "dram__bytes_read.sum.",     "dram__bytes_read.sum.per_cycle_in_frame",
        "dram__bytes_read.sum.ratio"};
    struct wm_host_metric metric;
    for (size_t i = 0; i < WM_COUNT_OF(names); i++)
        if (wm_host_describe(older, names[i], &metric) !=
            wm_host_describe(oracle, names[i], &metric))
            fail_msg("the two differ on %s", names[i]);
}

static void test_passes_agree(void **state)
{
    (void)state;
    open_hosts("GH100");
    static const char *const lists[] = {
        "gpu__time_duration.sum dram__bytes_read.sum dram__bytes_write.sum",
        "dram__bytes_read.sum smsp__sass_thread_inst_executed_op_fadd_pred_on.sum",
        "lts__t_sector_hit_rate.pct",
        "sm__throughput.avg.pct_of_peak_sustained_elapsed",
        "dram__bytes_read.sum.peak_sustained",
        "no__such_counter.sum"};
    for (size_t i = 0; i < WM_COUNT_OF(lists); i++) {
        struct wm_strings names = {0};
        wm_strings_split(&names, lists[i], " ");
        size_t expected = wm_host_passes(oracle, names.items, names.count);
        size_t actual = wm_host_passes(older, names.items, names.count);
        wm_strings_clear(&names);
        if (actual != expected)
            fail_msg("%s takes %zu passes, not %zu", lists[i], expected, actual);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_suffixes_and_units_agree),
        cmocka_unit_test(test_a_wrong_suffix_is_refused),
        cmocka_unit_test(test_passes_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
