#include "attribute/portions.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* More of a class's slices than this add time and no accuracy. */
#define QUOTA 1500.0
/* How far off a launch may be whose class holds other shapes too, and an idle time's work. */
#define POOLED_ERROR 0.5
#define BACKGROUND_ERROR 0.5

struct dealer {
    const struct wm_sharing *sharing;
    const struct wm_feed *feed;
    const ptrdiff_t *targets;
    struct wm_portion *portions;
    size_t stride;
    struct wm_sweep sweep;
    /* For each unknown, the work of each counter. */
    double *work;
    /* For each running launch, the time and then what is expected of each counter. */
    double *expected;
    size_t room;
    double *totals;
};

static void expect(struct dealer *dealer, const struct wm_slice *slice)
{
    size_t width = dealer->sharing->width;
    if (dealer->sweep.count > dealer->room)
        dealer->expected = wm_realloc(dealer->expected, dealer->room = 2 * dealer->sweep.count,
                                      (1 + width) * sizeof(double));
    for (size_t c = 0; c < width; c++)
        dealer->totals[c] = 0;
    for (size_t i = 0; i < dealer->sweep.count; i++) {
        const struct wm_stint *stint = dealer->sweep.running[i];
        struct wm_part part =
            wm_part_of(&dealer->feed->scene, stint, slice->start_ns, slice->end_ns);
        struct wm_term terms[WM_MOST_TERMS];
        int count = wm_terms_of(&dealer->sharing->classes, stint, part, terms);
        double *expected = &dealer->expected[i * (1 + width)];
        *expected++ = (part.to - part.from) * wm_stint_length(stint);
        for (size_t c = 0; c < width; c++) {
            double sum = 0;
            for (int n = 0; n < count; n++)
                sum += terms[n].factor * dealer->work[(size_t)terms[n].unknown * width + c];
            dealer->totals[c] += expected[c] = sum;
        }
    }
}

static double square(double number)
{
    return number * number;
}

static void deal(const struct dealer *dealer, const struct wm_slice *slice, size_t counter,
                 double amount)
{
    const struct wm_sharing *sharing = dealer->sharing;
    double length = (double)(slice->end_ns - slice->start_ns), total = dealer->totals[counter];
    /* Any of the launches may have done what the fit misses. */
    double missed = square(amount - total) + square(sharing->fits[counter].noise * amount);
    double idle =
        square(BACKGROUND_ERROR * dealer->feed->background[counter] * (length - slice->busy_ns));
    double inverse = total > 0 ? 1 / total : 0;
    for (size_t i = 0; i < dealer->sweep.count; i++) {
        const struct wm_stint *stint = dealer->sweep.running[i];
        const double *expected = &dealer->expected[i * (1 + sharing->width)];
        struct wm_portion *portion =
            &dealer->portions[stint->place * dealer->stride + (size_t)dealer->targets[counter]];
        portion->time_ns += *expected;
        if (!sharing->fits[counter].work) {
            portion->amount += amount * *expected / length;
            continue;
        }
        double share = dealer->sweep.count == 1 ? 1 : MIN(expected[1 + counter] * inverse, 1);
        portion->amount += amount * share;
        portion->variance += share * ((amount > 0 ? missed * (1 - share) : 0) + idle);
        if (sharing->classes.items[stint->class].likeness == WM_LIKE_KERNEL)
            portion->variance += square(POOLED_ERROR * amount * share * (1 - share));
    }
}

void wm_share_out(struct wm_sharing *sharing, struct wm_feed *feed, const ptrdiff_t *targets,
                  struct wm_portion *portions, size_t stride)
{
    struct wm_scene *scene = &feed->scene;
    size_t width = scene->width;
    *sharing = (struct wm_sharing){.fits = wm_alloc(width, sizeof(struct wm_fit)), .width = width};
    if (!scene->slice_count)
        return;
    struct wm_equations equations;
    wm_equations_open(&equations, scene, WM_MOST_PIECES, QUOTA);
    sharing->classes = equations.classes;
    struct dealer dealer = {.sharing = sharing,
                            .feed = feed,
                            .targets = targets,
                            .portions = portions,
                            .stride = stride,
                            .sweep.scene = scene,
                            .work =
                                wm_alloc(sharing->classes.unknown_count, width * sizeof(double)),
                            .totals = wm_alloc(width, sizeof(double))};
    for (size_t c = 0; c < width; c++) {
        if (targets[c] < 0 || !wm_is_solved(feed->natures[c]))
            continue;
        wm_fit_counter(&sharing->fits[c], &equations, c);
        for (size_t i = 0; i < sharing->classes.unknown_count; i++)
            dealer.work[i * width + c] = sharing->fits[c].work[i];
    }
    equations.classes.items = NULL;
    wm_equations_close(&equations);

    for (size_t i = 0; i < scene->slice_count; i++) {
        wm_sweep_to(&dealer.sweep, scene->slices[i].start_ns, scene->slices[i].end_ns);
        expect(&dealer, &scene->slices[i]);
        for (size_t c = 0; c < width; c++)
            if (targets[c] >= 0 && !isnan(scene->amounts[i * width + c]))
                deal(&dealer, &scene->slices[i], c, scene->amounts[i * width + c]);
    }
    wm_sweep_clear(&dealer.sweep);
    free(dealer.work);
    free(dealer.expected);
    free(dealer.totals);
}

void wm_sharing_clear(struct wm_sharing *sharing)
{
    for (size_t i = 0; i < sharing->width; i++)
        wm_fit_clear(&sharing->fits[i]);
    free(sharing->fits);
    free(sharing->classes.items);
    *sharing = (struct wm_sharing){0};
}
