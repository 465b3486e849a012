/* Every portable and nvprof name, in both modes. With --all it takes every chip that CUPTI knows;
 * otherwise four of them in a full run, and one in a quick one. */
#include "catalog/catalog.h"
#include "catalog/listing.h"
#include "metrics/fixture.h"
#include "model/definition.h"

#define QUICK_CHIPS "GV100 TU102 GH100 GA10B"

static bool all_chips;

struct counts {
    size_t available, refused, alternatives;
    /* nvprof's metrics, without its events, that can be counted per kernel. */
    size_t nvprof;
};

static bool is_listed_in(const struct wm_listing *listing, const char *name, enum wm_mode mode)
{
    for (size_t i = 0; i < listing->count; i++)
        if (strcmp(listing->entries[i].name, name) == 0)
            return listing->entries[i].collectable[mode];
    return false;
}

static void sweep_name(struct wm_catalog *catalogs[2], enum wm_mode mode, const char *name,
                       const struct wm_listing *listing, struct counts *counts)
{
    struct wm_catalog *catalog = catalogs[mode];
    struct wm_request request = {0};
    wm_resolve(catalog, name, &request);
    const struct wm_metric *metric = request.metrics;
    if (is_listed_in(listing, name, mode) && !metric->formula)
        fail_msg("%s lists %s, but %s", catalog->chip.name, name, metric->problem.message);
    if (metric->formula) {
        assert_true(!catalog->host || wm_catalog_passes(catalog, &metric->counters) > 0);
        const struct wm_definition *nvprof = wm_definition_find_nvprof(name);
        counts->available++;
        counts->nvprof += mode == WM_MODE_KERNEL && nvprof && strcmp(nvprof->had, "event") != 0;
    } else {
        assert_non_null(wm_reason_name(metric->problem.reason));
        assert_contains(metric->problem.message, name);
        counts->refused++;
        counts->alternatives += assert_alternatives_work(catalogs, metric);
    }
    wm_request_clear(&request);
}

/* `list` trusts a survey, so one NVIDIA name in every `stride` is proved again here. */
static void assert_listing_is_true(struct wm_catalog *catalogs[2], const struct wm_listing *listing,
                                   size_t stride)
{
    for (size_t i = 0; i < listing->count; i++) {
        const struct wm_entry *entry = &listing->entries[i];
        bool is_set = *entry->name == '@';
        if (!is_set && (!entry->suffixes || i % stride))
            continue;
        for (int mode = 0, first = true; mode < 2; mode++) {
            if (!entry->collectable[mode])
                continue;
            const char *suffix =
                first && !is_set ? entry->suffixes->items[i / stride % entry->suffixes->count] : "";
            char *name = wm_format("%s%s", entry->name, suffix);
            const struct wm_request *request = resolve_in(catalogs[mode], name);
            for (size_t m = 0; m < request->metric_count; m++)
                if (!request->metrics[m].formula)
                    fail_msg("%s is listed, but %s", name, request->metrics[m].problem.message);
            free(name);
            first = false;
        }
    }
}

static struct counts sweep_chip(const char *chip)
{
    struct wm_problem error = {0};
    struct wm_catalog *first = catalog_for(chip, WM_MODE_KERNEL);
    struct wm_catalog *catalogs[] = {first, wm_catalog_other_mode(first)};
    struct wm_catalog *listed = wm_catalog_browse(chip, WM_MODE_KERNEL, &error);
    struct wm_listing listing = {0};
    wm_list(listed, &(struct wm_search){.modes = {true, true}}, &listing);
    struct counts counts = {0};
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        for (int mode = 0; mode < 2 && wm_definition_find(each->name) == each; mode++)
            sweep_name(catalogs, (enum wm_mode)mode, each->name, &listing, &counts);
    assert_listing_is_true(catalogs, &listing, all_chips ? 11 : 47);
    wm_listing_clear(&listing);
    wm_catalog_close(listed);
    return counts;
}

static void every_name_works_or_is_explained(void **state)
{
    (void)state;
    struct wm_strings chips = {0};
    struct wm_problem error = {0};
    assert_true(wm_host_chips(catalog_for("gh100", WM_MODE_KERNEL)->cupti, &chips, &error));
    struct counts total = {0};
    for (size_t i = 0; i < chips.count; i++) {
        const char *chip = chips.items[i];
        if (!all_chips && !strstr(is_full_run() ? QUICK_CHIPS : "GH100", chip))
            continue;
        struct counts counts = sweep_chip(chip);
        print_message("%s: %zu available (%zu of nvprof's per kernel), %zu refused, %zu "
                      "alternatives\n",
                      chip, counts.available, counts.nvprof, counts.refused, counts.alternatives);
        if (strstr(QUICK_CHIPS, chip))
            assert_true(counts.nvprof >= 140);
        total.available += counts.available;
        total.refused += counts.refused;
        total.alternatives += counts.alternatives;
    }
    print_message("In all: %zu available, %zu refused, %zu alternatives\n", total.available,
                  total.refused, total.alternatives);
    wm_strings_clear(&chips);
}

static void old_chips_explain_every_name_too(void **state)
{
    (void)state;
    const char *const chips[] = {"GK110", "GM206", "GP100", "GV11B"};
    for (size_t i = 0; i < (is_full_run() ? WM_COUNT_OF(chips) : 1); i++)
        assert_true(sweep_chip(chips[i]).nvprof >= 100);
}

int main(int argc, char **argv)
{
    all_chips = argc > 1 && strcmp(argv[1], "--all") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_works_or_is_explained),
        cmocka_unit_test(old_chips_explain_every_name_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
