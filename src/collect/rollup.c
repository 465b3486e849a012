#include "collect/rollup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/order.h"
#include "collect/ageing.h"
#include "store/laps.h"

enum {
    MOST_PAGES = 128,
    /* Once shapes are folded, more of them are before the periods get fewer than this. */
    FEWEST_PAGES = 16,
    LAPS_IN_SIZE = 8,
    /* Each halves the ranges, shapes or sites. */
    MOST_FOLDS = 48,
};

enum trait {
    RANGE,
    SHAPE,
    SITE,
    TRAIT_COUNT,
};

struct wm_rollup_page {
    int64_t id;
    struct wm_period period;
    size_t bytes;
};

static size_t bytes_of(const struct wm_subtotals *set)
{
    size_t bytes = 0;
    for (size_t i = 0; i < set->count; i++)
        bytes += wm_subtotal_bytes(set->items[i]->width) +
                 (set->items[i]->extras ? sizeof(struct wm_extras) * 5 / 4 : 0);
    return bytes;
}

static bool is_past(int64_t id, int64_t first_folded)
{
    return first_folded && id >= first_folded;
}

/* Rows with less time than the given lose their shape. */
static void refold(const struct wm_rollup *rollup, struct wm_subtotals *set, double least_seconds)
{
    struct wm_subtotals folded = {0};
    for (size_t i = 0; i < set->count; i++) {
        struct wm_subtotal part = *set->items[i];
        struct wm_launch *launch = &part.launch;
        if (is_past(launch->range, rollup->first_folded_range)) {
            launch->range =
                wm_writer_fold_range(rollup->writer, launch->range, rollup->first_folded_range);
            part.is_folded = true;
        }
        if (is_past(launch->site, rollup->first_folded_site)) {
            launch->site = 0;
            part.is_folded = true;
        }
        if (part.seconds < least_seconds) {
            launch->shape = (struct wm_shape){0};
            part.is_folded = true;
        }
        wm_subtotals_add(&folded, &part);
    }
    wm_subtotals_clear(set);
    *set = folded;
}

/* Restarted workers would each have rows of their own, which no total tells apart. */
static void fold_processes(const struct wm_rollup *rollup, struct wm_subtotals *set)
{
    int64_t context = 0, first = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct wm_launch *launch = &set->items[i]->launch;
        if (launch->context != context)
            first = wm_writer_first_like(rollup->writer, context = launch->context);
        launch->context = first;
    }
    refold(rollup, set, 0);
}

/* A number that tells the trait's values apart, or 0 where there is nothing left to fold. */
static double value_of(const struct wm_rollup *rollup, const struct wm_launch *launch,
                       enum trait trait)
{
    if (trait == RANGE)
        return is_past(launch->range, rollup->first_folded_range) ? 0 : (double)launch->range;
    if (trait == SITE)
        return (double)launch->site;
    uint32_t hash = launch->shape.shared_bytes;
    for (int axis = 0; axis < 3; axis++)
        hash = (hash * 1000003 + launch->shape.grid[axis]) * 1031 + launch->shape.block[axis];
    return hash;
}

/* Gives how many different values the trait has, and the middle one. */
static size_t count_values(const struct wm_rollup *rollup, const struct wm_subtotals *set,
                           enum trait trait, double *middle)
{
    double *values = wm_alloc(set->count, sizeof(*values));
    for (size_t i = 0; i < set->count; i++)
        values[i] = value_of(rollup, &set->items[i]->launch, trait);
    wm_sort_doubles(values, set->count);
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (values[i] > 0 && (!count || values[i] != values[count - 1]))
            values[count++] = values[i];
    *middle = values[count / 2];
    free(values);
    return count;
}

static double past_shorter_half(const struct wm_subtotals *set)
{
    double *seconds = wm_alloc(set->count, sizeof(*seconds));
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (memcmp(&set->items[i]->launch.shape, &(struct wm_shape){0}, sizeof(struct wm_shape)) !=
            0)
            seconds[count++] = set->items[i]->seconds;
    wm_sort_doubles(seconds, count);
    double middle = nextafter(seconds[count / 2], INFINITY);
    free(seconds);
    return middle;
}

/* Halves the trait that has the most values. False where none has any. */
static bool fold_once(struct wm_rollup *rollup, struct wm_subtotals *set)
{
    enum trait widest = RANGE;
    size_t counts[TRAIT_COUNT];
    double middles[TRAIT_COUNT];
    for (enum trait trait = RANGE; trait < TRAIT_COUNT; trait++) {
        counts[trait] = count_values(rollup, set, trait, &middles[trait]);
        widest = counts[trait] > counts[widest] ? trait : widest;
    }
    if (!counts[widest])
        return false;
    if (widest == RANGE)
        rollup->first_folded_range = (int64_t)middles[RANGE];
    if (widest == SITE)
        rollup->first_folded_site = (int64_t)middles[SITE];
    rollup->has_folded_shapes |= widest == SHAPE;
    refold(rollup, set, widest == SHAPE ? past_shorter_half(set) : 0);
    return true;
}

static void write_page(const struct wm_rollup *rollup, struct wm_rollup_page *page,
                       struct wm_subtotals *set)
{
    page->bytes = bytes_of(set);
    for (size_t i = 0; i < set->count; i++)
        wm_writer_add_subtotal(rollup->writer, page->id, set->items[i]);
    wm_subtotals_clear(set);
}

/* A range or site is folded in every period or in none, so that no total of one is a part. */
static void store(struct wm_rollup *rollup, struct wm_rollup_page *page, struct wm_subtotals *set)
{
    const struct wm_rollup before = *rollup;
    if (rollup->first_folded_range || rollup->first_folded_site)
        refold(rollup, set, 0);
    if (bytes_of(set) > rollup->most_bytes / 2)
        fold_processes(rollup, set);
    for (int i = 0; i < MOST_FOLDS && bytes_of(set) > rollup->most_bytes / 2; i++)
        if (!fold_once(rollup, set))
            break;
    write_page(rollup, page, set);
    if (before.first_folded_range == rollup->first_folded_range &&
        before.first_folded_site == rollup->first_folded_site)
        return;
    for (size_t i = 0; i < rollup->totals.count; i++) {
        wm_writer_take_subtotals(rollup->writer, rollup->totals.items[i].id, set);
        refold(rollup, set, 0);
        write_page(rollup, &rollup->totals.items[i], set);
    }
}

static bool are_too_many(const struct wm_rollup_pages *pages, size_t most_bytes)
{
    size_t bytes = 0;
    for (size_t i = 0; i < pages->count; i++)
        bytes += pages->items[i].bytes;
    return pages->count > MOST_PAGES || (pages->count > 1 && bytes > most_bytes);
}

/* Gives the page that takes the time of the next one, whose rows the caller moves. */
static struct wm_rollup_page *join_a_pair(struct wm_rollup_pages *pages, int64_t *next_id)
{
    struct wm_rollup_page *end = pages->items + pages->count, *best = pages->items;
    int64_t now_ns = end[-1].period.end_ns;
    for (struct wm_rollup_page *page = pages->items; page + 1 < end; page++)
        if (wm_cost_of_joining(page->period, page[1].period, now_ns) <
            wm_cost_of_joining(best->period, best[1].period, now_ns))
            best = page;
    *next_id = best[1].id;
    best->period.end_ns = best[1].period.end_ns;
    memmove(best + 1, best + 2, (size_t)(end - best - 2) * sizeof(*best));
    pages->count--;
    return best;
}

static struct wm_rollup_page *add_page(struct wm_rollup_pages *pages, int64_t id,
                                       struct wm_period period)
{
    pages->items = wm_realloc(pages->items, pages->count + 1, sizeof(*pages->items));
    pages->items[pages->count] = (struct wm_rollup_page){.id = id, .period = period};
    return &pages->items[pages->count++];
}

static void add_lap(struct wm_rollup *rollup, struct wm_period period,
                    const struct wm_subtotals *set)
{
    struct wm_rollup_page *page = add_page(&rollup->laps, rollup->last_id, period);
    page->bytes = WM_BYTES_OF_A_LAP_ROW * wm_writer_add_lap(rollup->writer, page->id, set);
    for (int64_t next; are_too_many(&rollup->laps, rollup->most_bytes / LAPS_IN_SIZE);) {
        page = join_a_pair(&rollup->laps, &next);
        page->bytes = WM_BYTES_OF_A_LAP_ROW * wm_writer_join_laps(rollup->writer, page->id, next);
    }
}

/* Gives whether that made much room. */
static bool fold_shapes_of_largest(struct wm_rollup *rollup)
{
    struct wm_rollup_page *largest = rollup->totals.items;
    for (size_t i = 1; i < rollup->totals.count; i++)
        largest =
            rollup->totals.items[i].bytes > largest->bytes ? &rollup->totals.items[i] : largest;
    size_t before = largest->bytes;
    struct wm_subtotals set = {0};
    wm_writer_take_subtotals(rollup->writer, largest->id, &set);
    refold(rollup, &set, past_shorter_half(&set));
    write_page(rollup, largest, &set);
    return largest->bytes < before - before / 8;
}

void wm_rollup_add(struct wm_rollup *rollup, struct wm_period period, struct wm_subtotals *set)
{
    if (!set->count)
        return;
    struct wm_rollup_page *page = add_page(&rollup->totals, ++rollup->last_id, period);
    add_lap(rollup, period, set);
    store(rollup, page, set);
    for (int64_t next; are_too_many(&rollup->totals, rollup->most_bytes);) {
        if (rollup->has_folded_shapes && rollup->totals.count <= FEWEST_PAGES &&
            fold_shapes_of_largest(rollup))
            continue;
        page = join_a_pair(&rollup->totals, &next);
        wm_writer_take_subtotals(rollup->writer, page->id, set);
        wm_writer_take_subtotals(rollup->writer, next, set);
        store(rollup, page, set);
    }
}

void wm_rollup_clear(struct wm_rollup *rollup)
{
    free(rollup->totals.items);
    free(rollup->laps.items);
}
