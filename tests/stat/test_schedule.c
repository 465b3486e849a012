#include "support/test.h"

#include "agent/count/schedule.h"

enum {
    KERNELS = 60,
    GROUPS = 3
};

struct costs {
    size_t sessions;
    size_t replays;
    size_t counted[KERNELS][GROUPS];
};

/* Launches a loop of kernels, as a training run does. Kernel 0 has the given traits. */
static struct costs simulate(size_t launches, uint32_t traits, bool vary_shapes)
{
    struct wm_orders orders = {
        .batch_size = 320, .every = 1, .turn_groups = GROUPS, .chip_replays = true};
    struct wm_history histories[KERNELS] = {0};
    struct wm_schedule schedule;
    struct wm_decision session = {0};
    struct costs costs = {0};
    uint64_t now = 0;
    wm_schedule_start(&schedule, &orders, now);
    for (size_t i = 0; i < launches; i++) {
        size_t kernel = i % KERNELS;
        struct wm_shape shape = {.grid = {vary_shapes ? (uint32_t)i : 1}};
        struct wm_decision choice =
            wm_schedule_choose(&schedule, &histories[kernel], kernel ? 0 : traits, &shape, now);
        now += choice.method == WM_METHOD_REPLAY ? 40000000 : 100000;
        if (choice.method == WM_METHOD_NONE)
            continue;
        wm_schedule_note(&schedule, &histories[kernel], choice, &shape);
        costs.sessions += choice.method != session.method || choice.group != session.group;
        session = choice;
        costs.replays += choice.method == WM_METHOD_REPLAY;
        assert_false(choice.method == WM_METHOD_REPLAY && kernel == 0 && traits);
        assert_false(choice.method == WM_METHOD_KERNEL && kernel == 0 && traits == WM_TRAIT_GRAPH);
        if (choice.method != WM_METHOD_REPLAY)
            costs.counted[kernel][choice.group]++;
    }
    return costs;
}

static void a_long_run_pays_for_few_sessions_and_shares_its_launches(void **state)
{
    (void)state;
    static const uint32_t traits[] = {0, WM_TRAIT_GRAPH, WM_TRAIT_COMMUNICATES};
    for (size_t i = 0; i < WM_COUNT_OF(traits); i++) {
        struct costs costs = simulate(600000, traits[i], false);
        assert_in_range(costs.sessions, GROUPS, 50);
        assert_in_range(costs.replays, KERNELS - 1, 2 * KERNELS);
        for (size_t kernel = 0; kernel < KERNELS; kernel++)
            for (size_t group = 0; group < GROUPS; group++)
                assert_in_range(costs.counted[kernel][group], 2500, 4000);
    }
}

static void endless_new_shapes_are_not_all_replayed(void **state)
{
    (void)state;
    assert_in_range(simulate(100000, 0, true).replays, KERNELS, (WM_REPLAYED_SHAPES + 1) * KERNELS);
}

static void a_very_long_run_replays_its_kernels_again(void **state)
{
    (void)state;
    assert_in_range(simulate(5000000, 0, false).replays, 2 * KERNELS, 8 * KERNELS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_pays_for_few_sessions_and_shares_its_launches),
        cmocka_unit_test(endless_new_shapes_are_not_all_replayed),
        cmocka_unit_test(a_very_long_run_replays_its_kernels_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
