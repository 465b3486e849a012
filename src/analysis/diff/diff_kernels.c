/* Reads each kernel's values for one launch, and their spread between launches of one shape. */
#include "analysis/diff/diff_parts.h"

#include <math.h>
#include <stdlib.h>
#include <uthash.h>

#include "analysis/diff/tally.h"
#include "analysis/names/match.h"

/* Bounds memory. A kernel's further shapes share one stratum. */
enum {
    MOST_STRATA = 256
};

struct likeness {
    struct wm_shape shape;
    /* 0, but in a step. Its strata are not matched between the sides, so a site's kernels part. */
    uint32_t kernel;
};

struct stratum {
    UT_hash_handle hh;
    struct likeness key;
    uint64_t launches;
    double seconds;
    /* One for each of the diff's metrics. */
    struct wm_launch_tally tallies[];
};

struct profile {
    uint64_t launches;
    double seconds;
    struct wm_value *values;
    struct stratum *strata;
};

struct side {
    const struct wm_diff *diff;
    enum wm_age age;
    /* The kernels, or with --by the spots, which then stand in for them. */
    const struct wm_kernel *names;
    size_t name_count;
    struct profile *profiles;
    struct wm_candidates *candidates;
};

static struct profile *profile_of(const struct side *side, const struct wm_kernel *kernel)
{
    return &side->profiles[kernel - side->names];
}

static void scale_value(struct wm_value *value, double number)
{
    double factor = value->number != 0 ? number / value->number : 1;
    value->low *= factor;
    value->high *= factor;
    value->number = number;
}

static double seconds_of(const struct side *side, const struct wm_row *row)
{
    const struct wm_totals *totals = &side->diff->reports[side->age].totals;
    return row->time_share * (totals->seconds + totals->copy_seconds);
}

static struct wm_value value_for_one(const struct side *side, const struct wm_row *row,
                                     const struct wm_diff_metric *metric)
{
    if (metric->index[side->age] < 0)
        return wm_absent_reading().value;
    struct wm_value value = row->values[metric->index[side->age]];
    double launches = metric->is_count ? (double)row->launches : 1;
    value.number /= launches;
    value.low /= launches;
    value.high /= launches;
    return value;
}

static void add_kernel(void *argument, const struct wm_row *row)
{
    struct side *side = argument;
    const struct wm_diff *diff = side->diff;
    struct profile *profile = profile_of(side, row->kernel);
    *profile = (struct profile){row->launches, seconds_of(side, row),
                                wm_alloc(diff->metric_count, sizeof(*profile->values)), NULL};
    for (size_t i = 0; i < diff->metric_count; i++)
        profile->values[i] = value_for_one(side, row, &diff->metrics[i]);
    side->candidates->kernels[side->candidates->count++] = row->kernel;
}

static struct stratum *find_stratum(const struct profile *profile, const struct likeness *key)
{
    struct stratum *stratum;
    HASH_FIND(hh, profile->strata, key, sizeof(*key), stratum);
    return stratum;
}

static void add_launch(void *argument, const struct wm_row *row)
{
    const struct side *side = argument;
    const struct wm_diff *diff = side->diff;
    const struct wm_site_facts *site = &diff->reports[side->age].spots.sites[row->launch->site];
    enum wm_spot_kind kind = wm_spot_kind_of(diff->options.report.by);
    struct profile *profile = kind == WM_SPOT_KIND_COUNT ? profile_of(side, row->kernel)
                                                         : &side->profiles[site->spots[kind] - 1];
    struct likeness key = {row->launch->shape,
                           diff->steps[side->age] ? (uint32_t)row->launch->kernel : 0};
    /* Tools differ in whether they count static shared memory. */
    key.shape.shared_bytes = 0;
    if (HASH_COUNT(profile->strata) >= MOST_STRATA && !find_stratum(profile, &key))
        key = (struct likeness){0};
    struct stratum *stratum = find_stratum(profile, &key);
    if (!stratum) {
        stratum = wm_alloc(1, sizeof(*stratum) + diff->metric_count * sizeof(*stratum->tallies));
        stratum->key = key;
        HASH_ADD(hh, profile->strata, key, sizeof(key), stratum);
    }
    stratum->launches += row->launches;
    stratum->seconds += fmax(0, seconds_of(side, row));
    for (size_t i = 0; i < diff->metric_count; i++) {
        struct wm_value value = value_for_one(side, row, &diff->metrics[i]);
        if (wm_has_number(value.state))
            wm_launch_tally_add(&stratum->tallies[i], value.number);
    }
}

/* Strata, each with a weight. Starts zeroed. */
struct mixture {
    double sum;
    double weights;
    double observations;
    double squares;
    double freedom;
};

static void mix_in(struct mixture *mixture, const struct wm_moments *moments, double weight)
{
    if (!moments->count)
        return;
    mixture->sum += weight * moments->mean;
    mixture->weights += weight;
    mixture->observations += moments->count;
    mixture->squares += moments->squares;
    mixture->freedom += moments->count - 1;
}

static struct wm_estimate estimate_of(const struct mixture *mixture)
{
    return (struct wm_estimate){mixture->sum / mixture->weights,
                                mixture->freedom > 0 ? sqrt(mixture->squares / mixture->freedom)
                                                     : NAN,
                                mixture->observations};
}

/* Over the shapes that both profiles have, in the proportions of `mix`. */
static struct wm_reading reading_over(const struct profile *profile, const struct profile *other,
                                      const struct profile *mix, size_t metric)
{
    struct wm_reading reading = wm_absent_reading();
    reading.value = profile->values[metric];
    if (!wm_has_number(reading.value.state))
        return reading;
    struct mixture all = {0}, typical = {0};
    for (const struct stratum *each = profile->strata; each; each = each->hh.next) {
        if (!find_stratum(other, &each->key))
            continue;
        const struct wm_launch_tally *tally = &each->tallies[metric];
        struct wm_moments bulk = wm_launch_tally_typical(tally);
        double weight = (double)find_stratum(mix, &each->key)->launches;
        mix_in(&all, &tally->all, weight);
        mix_in(&typical, &bulk, weight);
        reading.has_outliers |= bulk.count != tally->all.count;
    }
    reading.all = estimate_of(&all);
    reading.typical = estimate_of(&typical);
    return reading;
}

static struct wm_reading reading_of(const struct profile *profile, size_t metric)
{
    struct wm_reading reading = reading_over(profile, profile, profile, metric);
    reading.all.mean = reading.value.number;
    return reading;
}

/* Takes both sides' means over the shapes that they share, in the old side's proportions. */
static void reweigh(struct wm_change *change, const struct profile *const profiles[WM_AGE_COUNT],
                    size_t metric)
{
    for (const struct stratum *old = profiles[WM_OLD]->strata; old; old = old->hh.next) {
        const struct stratum *twin = find_stratum(profiles[WM_NEW], &old->key);
        if (twin && (!old->tallies[metric].all.count || !twin->tallies[metric].all.count))
            return;
    }
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++) {
        struct wm_reading *reading = &change->readings[age];
        *reading = reading_over(profiles[age], profiles[!age], profiles[WM_OLD], metric);
        if (wm_has_number(reading->value.state))
            scale_value(&reading->value, reading->all.mean);
    }
}

static double unshared_seconds(const struct profile *profile, const struct profile *other)
{
    double seconds = 0;
    for (const struct stratum *each = profile->strata; each; each = each->hh.next)
        if (!find_stratum(other, &each->key))
            seconds += each->seconds;
    return seconds;
}

static bool has_shapes(const struct profile *profile)
{
    return profile->strata && (profile->strata->key.shape.grid[0] || profile->strata->hh.next);
}

/* A mean over launches of unlike sizes moves when only their mix does. */
static void allow_for_shapes(const struct wm_diff *diff, struct wm_pair *pair,
                             const struct profile *const profiles[WM_AGE_COUNT])
{
    const struct profile *before = profiles[WM_OLD], *after = profiles[WM_NEW];
    unsigned shared = 0;
    bool same_mix = true;
    for (const struct stratum *old = before->strata; old; old = old->hh.next) {
        const struct stratum *twin = find_stratum(after, &old->key);
        shared += twin != NULL;
        same_mix &= twin && (double)old->launches * (double)after->launches ==
                                (double)twin->launches * (double)before->launches;
    }
    if (diff->steps[WM_OLD] || same_mix || !has_shapes(before) || !has_shapes(after))
        return;
    bool shares_all = shared == HASH_COUNT(before->strata) && shared == HASH_COUNT(after->strata);
    /* With as many launches as before, a shape on one side only is a retuned launch. */
    bool has_extra = shared && !shares_all && before->launches != after->launches;
    if (!has_extra && !shares_all) {
        pair->remark = "its grids or blocks differ";
        return;
    }
    pair->remark = has_extra ? "compared on the grids and blocks that both have"
                             : "compared in the old mix of grids and blocks";
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++)
        pair->unshared_seconds[age] = unshared_seconds(profiles[age], profiles[!age]);
    for (size_t i = 0; i < diff->metric_count; i++)
        reweigh(&pair->changes[i], profiles, i);
}

static void sum_over_step(struct wm_reading *reading, uint64_t launches, uint64_t steps)
{
    struct wm_value *value = &reading->value;
    if (!wm_has_number(value->state))
        return;
    double in_a_step = (double)launches / (double)steps;
    scale_value(value, value->number * in_a_step);
    reading->all = reading->typical =
        (struct wm_estimate){value->number, reading->all.spread * sqrt(in_a_step),
                             reading->all.observations / in_a_step};
    reading->has_outliers = false;
    if (launches % steps == 0)
        return;
    /* The steps' edges may cut through its launches. */
    double edge = value->number / (double)steps;
    value->low = (value->has_interval ? value->low : value->number) - edge;
    value->high = (value->has_interval ? value->high : value->number) + edge;
    value->has_interval = true;
}

static void add_pair(struct wm_diff *diff, const struct side sides[WM_AGE_COUNT], ptrdiff_t before,
                     ptrdiff_t after)
{
    struct wm_pair *pair = WM_APPEND(diff->pairs, diff->pair_count);
    pair->changes = wm_alloc(diff->metric_count, sizeof(*pair->changes));
    const struct profile *profiles[WM_AGE_COUNT] = {0};
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++) {
        ptrdiff_t index = age == WM_OLD ? before : after;
        pair->seconds[age] = NAN;
        if (index >= 0) {
            pair->kernels[age] = sides[age].candidates->kernels[index];
            profiles[age] = profile_of(&sides[age], pair->kernels[age]);
            pair->launches[age] = profiles[age]->launches;
            pair->seconds[age] = profiles[age]->seconds;
        }
        for (size_t i = 0; i < diff->metric_count; i++) {
            pair->changes[i].metric = &diff->metrics[i];
            pair->changes[i].readings[age] =
                profiles[age] ? reading_of(profiles[age], i) : wm_absent_reading();
            if (diff->steps[age] && diff->metrics[i].is_count)
                sum_over_step(&pair->changes[i].readings[age], pair->launches[age],
                              diff->steps[age]);
        }
    }
    if (profiles[WM_OLD] && profiles[WM_NEW])
        allow_for_shapes(diff, pair, profiles);
    else if (diff->reports[profiles[WM_OLD] ? WM_NEW : WM_OLD].scaling.hole_seconds > 0 ||
             diff->reports[profiles[WM_OLD] ? WM_NEW : WM_OLD].scaling.pauses)
        pair->remark = "the other run was not traced throughout, and may have had it too";
}

static void add_pairs(struct wm_diff *diff, const struct side sides[WM_AGE_COUNT])
{
    const struct wm_candidates *before = sides[WM_OLD].candidates;
    const struct wm_candidates *after = sides[WM_NEW].candidates;
    for (int came = 0; came < 2; came++)
        for (size_t i = 0; i < after->count; i++)
            if ((after->partners[i] < 0) == came)
                add_pair(diff, sides, after->partners[i], (ptrdiff_t)i);
    for (size_t i = 0; i < before->count; i++)
        if (before->partners[i] < 0)
            add_pair(diff, sides, (ptrdiff_t)i, -1);
}

static void clear_side(struct side *side)
{
    for (size_t i = 0; i < side->name_count; i++) {
        struct stratum *stratum = side->profiles[i].strata;
        HASH_CLEAR(hh, side->profiles[i].strata);
        for (struct stratum *next; stratum; stratum = next) {
            next = stratum->hh.next;
            for (size_t metric = 0; metric < side->diff->metric_count; metric++)
                wm_launch_tally_clear(&stratum->tallies[metric]);
            free(stratum);
        }
        free(side->profiles[i].values);
    }
    free(side->profiles);
    free(side->candidates->kernels);
    free(side->candidates->partners);
}

bool wm_diff_kernels(struct wm_diff *diff, struct wm_problem *error)
{
    struct wm_candidates candidates[WM_AGE_COUNT];
    struct side sides[WM_AGE_COUNT];
    bool read = true, of_sites = wm_diff_is_of_sites(diff);
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++) {
        struct wm_report *report = &diff->reports[age];
        size_t count = of_sites ? report->spots.count : report->recording->kernel_count;
        candidates[age] = (struct wm_candidates){wm_alloc(count, sizeof(struct wm_kernel *)), 0,
                                                 wm_alloc(count, sizeof(ptrdiff_t))};
        sides[age] = (struct side){diff,
                                   age,
                                   of_sites ? report->spots.names : report->recording->kernels,
                                   count,
                                   wm_alloc(count, sizeof(struct profile)),
                                   &candidates[age]};
        read =
            read &&
            wm_report_visit(report, of_sites ? WM_ROWS_SITES : WM_ROWS_KERNELS, add_kernel,
                            &sides[age], error) &&
            (of_sites || wm_report_visit(report, WM_ROWS_COPIES, add_kernel, &sides[age], error)) &&
            wm_report_visit(report, WM_ROWS_SOME_LAUNCHES, add_launch, &sides[age], error);
    }
    if (read) {
        wm_match_kernels(candidates);
        add_pairs(diff, sides);
    }
    clear_side(&sides[WM_OLD]);
    clear_side(&sides[WM_NEW]);
    return read;
}
