#include "attribute/lockstep.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"

/* How often an unknown is seen twice running beside the same one. Kernels that drift apart only
 * slowly reach the first, and can still be told apart. */
#define BY_CHANCE 0.6
#define ALWAYS 0.8

struct company {
    uint64_t last;
    double sightings;
    double repeats;
};

static int unknown_at(const struct wm_sweep *sweep, const struct wm_classes *classes, size_t index,
                      int64_t time_ns)
{
    struct wm_term terms[WM_MOST_TERMS] = {{0}};
    const struct wm_stint *stint = sweep->running[index];
    wm_terms_of(classes, stint, wm_part_of(sweep->scene, stint, time_ns - 1, time_ns), terms);
    return terms[0].unknown;
}

double *wm_find_lockstep(const struct wm_scene *scene, const struct wm_classes *classes)
{
    struct company *companies = wm_alloc(classes->unknown_count, sizeof(*companies));
    struct wm_sweep sweep = {.scene = scene};
    for (size_t i = 0; i < scene->slice_count; i++) {
        int64_t time_ns = scene->slices[i].end_ns;
        wm_sweep_to(&sweep, time_ns - 1, time_ns);
        uint64_t all = 0;
        for (size_t n = 0; n < sweep.count; n++)
            all += wm_mix(1, (uint64_t)unknown_at(&sweep, classes, n, time_ns));
        for (size_t n = 0; n < sweep.count; n++) {
            struct company *company = &companies[unknown_at(&sweep, classes, n, time_ns)];
            company->sightings++;
            company->repeats += sweep.count > 1 && company->last == all;
            company->last = all;
        }
    }
    wm_sweep_clear(&sweep);
    double *locks = wm_alloc(classes->unknown_count, sizeof(*locks));
    for (size_t i = 0; i < classes->unknown_count; i++) {
        double share = companies[i].repeats / fmax(companies[i].sightings, 1);
        locks[i] = fmin(fmax((share - BY_CHANCE) / (ALWAYS - BY_CHANCE), 0), 1);
    }
    free(companies);
    return locks;
}
