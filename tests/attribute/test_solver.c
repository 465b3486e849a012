/* The solver, on made-up timelines whose every launch's work is known. */
#include <math.h>

#include "attribute/solver.h"
#include "support/test.h"

#define INTERVAL_NS 100000

struct world {
    unsigned seed;
    int kernels;
    int launches;
    int streams;
    /* Of each launch's duration and work, as a share. */
    double jitter;
    int64_t lag_ns;
    /* The kernels come in any order, and a launch does from 1 to this many times the work. */
    bool shuffled;
    double unequal;
    /* One sample in this many is lost, and the next is another context's. */
    int loses;
};

struct trial {
    struct world world;
    unsigned short random[3];
    struct wm_launch *launches;
    double *samples;
    size_t sample_count;
    size_t next_sample;
    /* For each kernel. */
    double *truths;
    double *values;
    struct wm_spread *spreads;
    int64_t last_start_ns;
    int visited;
    bool out_of_order;
};

struct outcome_of_trial {
    double error;
    double held;
    double total_error;
    double unresolved;
};

static double between(struct trial *trial, double low, double high)
{
    return low + (high - low) * erand48(trial->random);
}

static void spread_over_samples(struct trial *trial, const struct wm_launch *launch, double work)
{
    int64_t start = launch->start_ns + trial->world.lag_ns;
    int64_t end = launch->end_ns + trial->world.lag_ns;
    while ((int64_t)trial->sample_count * INTERVAL_NS <= end + INTERVAL_NS)
        *WM_APPEND(trial->samples, trial->sample_count) = 0;
    for (int64_t i = start / INTERVAL_NS; i * INTERVAL_NS < end; i++) {
        double from = fmax((double)start, (double)(i * INTERVAL_NS));
        double to = fmin((double)end, (double)((i + 1) * INTERVAL_NS));
        trial->samples[i] += work * (to - from) / (double)(end - start);
    }
}

static int by_start(const void *left, const void *right)
{
    const struct wm_launch *a = left, *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void make_timeline(struct trial *trial)
{
    const struct world *world = &trial->world;
    double *lengths = wm_alloc(2 * (size_t)world->kernels, sizeof(double));
    double *paces = lengths + world->kernels;
    for (int i = 0; i < world->kernels; i++) {
        lengths[i] = 2000 * pow(30, between(trial, 0, 1));
        paces[i] = i % 4 == 1 ? 0 : between(trial, 0.05, 1);
    }
    int64_t clocks[4] = {1000000, 1000000, 1000000, 1000000};
    for (int i = 0, turns[4] = {0}; i < world->launches; i++) {
        int stream = 0;
        for (int other = 1; other < world->streams && other < 4; other++)
            stream = clocks[other] < clocks[stream] ? other : stream;
        int own = world->kernels / world->streams;
        int kernel =
            stream * own + (world->shuffled ? (int)between(trial, 0, own) : turns[stream]++ % own);
        double size = lengths[kernel] * between(trial, 1, fmax(1, world->unequal));
        double work = size * paces[kernel] * (1 + between(trial, -world->jitter, world->jitter));
        struct wm_launch *launch = &trial->launches[i];
        *launch =
            (struct wm_launch){.kernel = kernel + 1, .context = 1, .stream = (uint32_t)stream};
        launch->start_ns = clocks[stream] + (int64_t)between(trial, 300, 3000);
        clocks[stream] = launch->end_ns =
            launch->start_ns +
            (int64_t)(size * (1 + between(trial, -world->jitter, world->jitter)));
        trial->truths[kernel] += work;
        spread_over_samples(trial, launch, work);
    }
    qsort(trial->launches, (size_t)world->launches, sizeof(*trial->launches), by_start);
    free(lengths);
}

static bool next_sample(void *argument, struct wm_sample *sample)
{
    struct trial *trial = argument;
    size_t loses = (size_t)trial->world.loses;
    trial->next_sample += loses && trial->next_sample % loses == 0;
    size_t i = trial->next_sample++;
    *sample = (struct wm_sample){.start_ns = (int64_t)i * INTERVAL_NS,
                                 .end_ns = (int64_t)(i + 1) * INTERVAL_NS,
                                 .owner = loses && i % loses == 1 ? WM_STRADDLING : WM_OWN,
                                 .values = i < trial->sample_count ? &trial->samples[i] : NULL};
    if (sample->values && sample->owner != WM_OWN)
        trial->samples[i] += 1e9;
    return sample->values;
}

static void take_share(void *argument, const struct wm_launch *launch, const struct wm_share *share)
{
    struct trial *trial = argument;
    trial->visited++;
    trial->out_of_order |= launch->start_ns < trial->last_start_ns;
    trial->last_start_ns = launch->start_ns;
    if (isnan(*share->values)) {
        assert_true(share->blurs & (WM_BLUR_GAP | WM_BLUR_STRADDLING));
        return;
    }
    assert_true(*share->values >= 0);
    trial->values[launch->kernel - 1] += *share->values;
    wm_spread_add(&trial->spreads[launch->kernel - 1], share->spreads, 1);
}

static struct outcome_of_trial score(const struct trial *trial)
{
    struct outcome_of_trial outcome = {0};
    const struct wm_column column = {.inputs = &(size_t){0}, .input_count = 1};
    double total = 0;
    for (int i = 0; i < trial->world.kernels; i++) {
        struct wm_interval interval =
            wm_interval_of(&column, &trial->values[i], &trial->spreads[i]);
        double error = trial->values[i] - trial->truths[i];
        outcome.error += fabs(error);
        outcome.total_error += error;
        outcome.held += (fabs(error) <= interval.margin + 1e-6) / (double)trial->world.kernels;
        outcome.unresolved += interval.unresolved / (double)trial->world.kernels;
        total += trial->truths[i];
    }
    outcome.error /= total;
    outcome.total_error = fabs(outcome.total_error) / total;
    return outcome;
}

static struct outcome_of_trial try_world(struct world world)
{
    world.streams = world.streams ?: 1;
    size_t kernels = (size_t)world.kernels;
    struct trial trial = {.world = world,
                          .random = {1, (unsigned short)world.seed, 7},
                          .launches = wm_alloc((size_t)world.launches, sizeof(struct wm_launch)),
                          .truths = wm_alloc(kernels, sizeof(double)),
                          .values = wm_alloc(kernels, sizeof(double)),
                          .spreads = wm_alloc(kernels, sizeof(struct wm_spread))};
    make_timeline(&trial);
    const struct wm_request request = {
        .counters = &(struct wm_counter){"dram__bytes_read.sum", "B", 1, WM_COMBINE_SUM},
        .counter_count = 1};
    struct wm_feed_source source = {
        .interval_ns = INTERVAL_NS, .request = &request, .next = next_sample, .argument = &trial};
    struct wm_solver *solver =
        wm_solver_open(&(struct wm_solver_options){.request = &request,
                                                   .sources = &source,
                                                   .source_count = 1,
                                                   .keeps_order = world.seed % 2,
                                                   .visit = take_share,
                                                   .argument = &trial});
    for (int i = 0; i < world.launches; i++)
        wm_solver_add(solver, &trial.launches[i], 0, &(double){0});
    /* A long run is handed over as it goes. */
    assert_true(world.launches - trial.visited < 600000);
    assert_true(world.launches < 200000 || world.kernels > 1000 || trial.visited > 0);
    wm_solver_close(solver);
    assert_int_equal(trial.visited, world.launches);
    assert_false(world.seed % 2 && trial.out_of_order);

    struct outcome_of_trial outcome = score(&trial);
    print_message("seed %u: error %.2f%%, held %.0f%%, total %.3f%%, unresolved %.0f%%\n",
                  world.seed, 100 * outcome.error, 100 * outcome.held, 100 * outcome.total_error,
                  100 * outcome.unresolved);
    free(trial.launches);
    free(trial.samples);
    free(trial.truths);
    free(trial.values);
    free(trial.spreads);
    return outcome;
}

static void assert_solves(struct world world, unsigned seeds, double error)
{
    for (world.seed = 1; world.seed <= seeds; world.seed++) {
        struct outcome_of_trial outcome = try_world(world);
        assert_true(outcome.error < error);
        assert_true(outcome.held >= 0.9);
        assert_true(outcome.total_error < 1e-3);
    }
}

static void kernels_in_turn(void **state)
{
    (void)state;
    assert_solves((struct world){.kernels = 20, .launches = 6000, .jitter = 0.05}, 4, 0.04);
}

static void overlapping_streams(void **state)
{
    (void)state;
    assert_solves((struct world){.kernels = 21, .launches = 30000, .streams = 3, .jitter = 0.05}, 3,
                  0.06);
}

static void one_shape_with_unequal_work(void **state)
{
    (void)state;
    assert_solves((struct world){.kernels = 8, .launches = 4000, .unequal = 10, .jitter = 0.02}, 3,
                  0.02);
}

static void samples_that_lag_or_lead(void **state)
{
    (void)state;
    static const int64_t lags[] = {1000, -2000, 7000, -15000};
    for (size_t i = 0; i < WM_COUNT_OF(lags); i++)
        assert_solves(
            (struct world){.kernels = 12, .launches = 6000, .jitter = 0.02, .lag_ns = lags[i]}, 1,
            0.03);
}

static void gaps_and_other_contexts_add_nothing(void **state)
{
    (void)state;
    /* Launches that lie wholly in them have no value, and the rest make up for their edges. */
    struct outcome_of_trial outcome = try_world(
        (struct world){.seed = 1, .kernels = 12, .launches = 6000, .jitter = 0.02, .loses = 50});
    assert_true(outcome.error < 0.05);
}

static void a_run_of_several_windows(void **state)
{
    (void)state;
    assert_solves((struct world){.kernels = 12, .launches = 260000, .streams = 2, .jitter = 0.05},
                  1, 0.03);
}

static void ten_thousand_classes(void **state)
{
    (void)state;
    assert_solves(
        (struct world){.kernels = 10000, .launches = 200000, .shuffled = true, .jitter = 0.02}, 1,
        0.05);
}

static void kernels_that_ran_once_are_not_guessed(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 20; seed++) {
        struct outcome_of_trial outcome =
            try_world((struct world){.seed = seed, .kernels = 3, .launches = 3});
        assert_true(outcome.total_error < 1e-9);
        assert_true(outcome.held + outcome.unresolved > 0.99);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_in_turn),
        cmocka_unit_test(overlapping_streams),
        cmocka_unit_test(one_shape_with_unequal_work),
        cmocka_unit_test(samples_that_lag_or_lead),
        cmocka_unit_test(gaps_and_other_contexts_add_nothing),
        cmocka_unit_test(a_run_of_several_windows),
        cmocka_unit_test(ten_thousand_classes),
        cmocka_unit_test(kernels_that_ran_once_are_not_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
