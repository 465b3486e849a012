#include "attribute/feed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "attribute/lag.h"
#include "base/order.h"

enum {
    IDLE_SAMPLES_KEPT = 255,
    FEWEST_IDLE_SAMPLES = 16,
    /* Inside long launches, samples are joined down to this many, which bounds memory. */
    SLICES_IN_A_LAUNCH = 16,
    /* Launches that are closer than this have no hole in the trace between them. */
    SHORTEST_HOLE_NS = 20000000,
};

/* A level that follows what runs, such as the warps in flight, is solved for as a ratio is. */
static enum wm_nature nature_for_solving(const struct wm_counter *counter)
{
    enum wm_nature nature = wm_nature_of(counter);
    bool is_steady = strstr(counter->name, "cycles_elapsed") ||
                     strstr(counter->name, ".peak_sustained") || strcmp(counter->unit, "Hz") == 0;
    return nature == WM_NATURE_LEVEL && !is_steady ? WM_NATURE_RATIO : nature;
}

void wm_feed_open(struct wm_feed *feed, const struct wm_feed_source *source)
{
    size_t width = source->request->counter_count;
    *feed = (struct wm_feed){.source = *source,
                             .natures = wm_alloc(width, sizeof(*feed->natures)),
                             .background = wm_alloc(width, sizeof(double)),
                             .scene.width = width,
                             .idle_paces = wm_alloc(width, IDLE_SAMPLES_KEPT * sizeof(double))};
    for (size_t i = 0; i < width; i++)
        feed->natures[i] = nature_for_solving(&source->request->counters[i]);
}

static void drop_slices(struct wm_feed *feed)
{
    free(feed->scene.slices);
    free(feed->scene.amounts);
    free(feed->absences);
    feed->scene.slices = NULL;
    feed->scene.amounts = NULL;
    feed->absences = NULL;
    feed->scene.slice_count = feed->absence_count = 0;
}

void wm_feed_close(struct wm_feed *feed)
{
    drop_slices(feed);
    free(feed->natures);
    free(feed->background);
    free(feed->idle_paces);
}

/* Amounts add up over time, so a mean is multiplied by its length. */
static double amount_of(const struct wm_feed *feed, const struct wm_sample *sample, size_t counter)
{
    double value = sample->values[counter * sample->stride];
    if (feed->source.request->counters[counter].combine == WM_COMBINE_MEAN)
        value *= (double)(sample->end_ns - sample->start_ns);
    return isfinite(value) ? value : NAN;
}

static void note_idle(struct wm_feed *feed, const struct wm_sample *sample)
{
    size_t slot = feed->idle_count++ % IDLE_SAMPLES_KEPT;
    for (size_t i = 0; i < feed->scene.width; i++)
        feed->idle_paces[i * IDLE_SAMPLES_KEPT + slot] =
            fmax(amount_of(feed, sample, i) / (double)(sample->end_ns - sample->start_ns), 0);
}

static void note_absence(struct wm_feed *feed, const struct wm_sample *sample)
{
    struct wm_absence *last = feed->absence_count ? &feed->absences[feed->absence_count - 1] : NULL;
    if (last && last->owner == sample->owner && last->end_ns == sample->start_ns)
        last->end_ns = sample->end_ns;
    else
        *WM_APPEND(feed->absences, feed->absence_count) =
            (struct wm_absence){sample->start_ns, sample->end_ns, sample->owner};
}

static bool joins_last(const struct wm_scene *scene, const struct wm_sweep *near,
                       const struct wm_sample *sample)
{
    const struct wm_slice *last =
        scene->slice_count ? &scene->slices[scene->slice_count - 1] : NULL;
    bool joins = last && last->end_ns == sample->start_ns;
    for (size_t i = 0; joins && i < near->count; i++) {
        const struct wm_stint *stint = near->running[i];
        joins = stint->start_ns + WM_LONGEST_LAG_NS <= last->start_ns &&
                sample->end_ns <= stint->end_ns - WM_LONGEST_LAG_NS &&
                sample->end_ns - last->start_ns <=
                    (stint->end_ns - stint->start_ns) / SLICES_IN_A_LAUNCH;
    }
    return joins;
}

static void add_slice(struct wm_feed *feed, const struct wm_sample *sample, bool joins)
{
    struct wm_scene *scene = &feed->scene;
    if (!joins) {
        scene->amounts = wm_grow(scene->amounts, scene->slice_count, scene->width * sizeof(double));
        WM_APPEND(scene->slices, scene->slice_count)->start_ns = sample->start_ns;
    }
    scene->slices[scene->slice_count - 1].end_ns = sample->end_ns;
    for (size_t i = 0; i < scene->width; i++)
        scene->amounts[(scene->slice_count - 1) * scene->width + i] += amount_of(feed, sample, i);
}

static bool is_surely_idle(const struct wm_feed *feed, const struct wm_sweep *near)
{
    const struct wm_scene *scene = &feed->scene;
    return !feed->source.has_holes ||
           (near->next && near->next < scene->stint_count &&
            scene->stints[near->next].start_ns - scene->stints[near->next - 1].end_ns <
                SHORTEST_HOLE_NS);
}

static void take_samples(struct wm_feed *feed, int64_t until_ns)
{
    struct wm_sweep near = {.scene = &feed->scene};
    const struct wm_sample *sample = &feed->ahead;
    size_t shared_before = 0;
    while ((feed->has_ahead ||
            (feed->has_ahead = feed->source.next(feed->source.argument, &feed->ahead))) &&
           sample->end_ns - feed->scene.lag_ns <= until_ns) {
        wm_sweep_to(&near, sample->start_ns - WM_LONGEST_LAG_NS,
                    sample->end_ns + WM_LONGEST_LAG_NS);
        if (near.count && sample->owner == WM_OWN)
            add_slice(feed, sample,
                      near.count == shared_before && joins_last(&feed->scene, &near, sample));
        else if (near.count)
            note_absence(feed, sample);
        else if (sample->owner == WM_OWN && is_surely_idle(feed, &near))
            note_idle(feed, sample);
        shared_before = near.count;
        feed->has_ahead = false;
    }
    wm_sweep_clear(&near);
    feed->reached_ns = feed->has_ahead ? sample->start_ns : INT64_MAX;
}

static double median_idle_pace(const struct wm_feed *feed, size_t counter)
{
    double paces[IDLE_SAMPLES_KEPT];
    size_t count = MIN(feed->idle_count, IDLE_SAMPLES_KEPT);
    for (size_t i = 0; i < count; i++)
        paces[i] = feed->idle_paces[counter * IDLE_SAMPLES_KEPT + i];
    wm_sort_doubles(paces, count);
    return count < FEWEST_IDLE_SAMPLES ? 0 : paces[count / 2];
}

/* Leaves in each amount only what the launches did. A ratio holds for their time alone. */
static void remove_idle_time(struct wm_feed *feed, size_t counter)
{
    struct wm_scene *scene = &feed->scene;
    bool is_ratio = feed->natures[counter] == WM_NATURE_RATIO;
    feed->background[counter] = is_ratio ? 0 : median_idle_pace(feed, counter);
    for (size_t i = 0; i < scene->slice_count; i++) {
        const struct wm_slice *slice = &scene->slices[i];
        double *amount = &scene->amounts[i * scene->width + counter];
        double length = (double)(slice->end_ns - slice->start_ns);
        *amount = is_ratio ? *amount * slice->summed_ns / length
                           : *amount - feed->background[counter] * (length - slice->busy_ns);
        *amount = *amount < 0 ? 0 : *amount;
    }
}

void wm_feed_read(struct wm_feed *feed, int64_t until_ns)
{
    drop_slices(feed);
    take_samples(feed, until_ns);
    if (!feed->scene.slice_count)
        return;
    if (!feed->knows_lag)
        wm_fit_lag(&feed->scene, feed->natures);
    feed->knows_lag = true;
    wm_scene_measure(&feed->scene);
    for (size_t i = 0; i < feed->scene.width; i++)
        if (wm_is_solved(feed->natures[i]))
            remove_idle_time(feed, i);
}
