/* The fit here takes work to be even over a launch, as pieces would hide a lag. Real work is not
 * quite even, which looks like a lag of a microsecond, so only a clear gain counts. */
#include "attribute/lag.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "attribute/fit.h"

#define CLEAR_GAIN 0.8
enum {
    MOST_STINTS = 16384,
    MOST_COUNTERS = 3,
    QUOTA = 200,
    SLICES_FOR_AN_UNKNOWN = 4,
    FIRST_STEP_NS = 1000,
    LAST_STEP_NS = 125,
};

/* The geometric mean of some counters' noise, or NaN where the slices are too few to tell. */
static double noise_at(struct wm_scene scene, const enum wm_nature *natures, int64_t lag_ns)
{
    scene.lag_ns = lag_ns;
    wm_scene_measure(&scene);
    struct wm_equations equations;
    wm_equations_open(&equations, &scene, 1, QUOTA);
    bool tells =
        equations.data_count > SLICES_FOR_AN_UNKNOWN * (equations.classes.unknown_count + 4);
    double logarithms = 0, count = 0;
    for (size_t i = 0; tells && i < scene.width && count < MOST_COUNTERS; i++) {
        bool is_work = natures[i] == WM_NATURE_COUNT || natures[i] == WM_NATURE_FLOW;
        double noise = is_work ? wm_fit_noise(&equations, i) : 0;
        logarithms += noise > 0 ? log(noise) : 0;
        count += noise > 0;
    }
    wm_equations_close(&equations);
    return count > 0 ? exp(logarithms / count) : NAN;
}

/* The middle of the scene, which leaves out most programs' start-up. */
static struct wm_scene excerpt_of(const struct wm_scene *scene)
{
    struct wm_scene part = *scene;
    part.stint_count = MIN(scene->stint_count, MOST_STINTS);
    if (part.stint_count == scene->stint_count)
        return part;
    part.stints += (scene->stint_count - part.stint_count) / 2;
    int64_t start_ns = part.stints[0].start_ns, end_ns = part.stints[part.stint_count - 1].start_ns;
    for (const struct wm_stint *earlier = scene->stints; earlier < part.stints; earlier++)
        start_ns = MAX(start_ns, earlier->end_ns);
    while (part.slice_count && part.slices[part.slice_count - 1].end_ns > end_ns)
        part.slice_count--;
    for (; part.slice_count && part.slices->start_ns < start_ns; part.slice_count--) {
        part.slices++;
        part.amounts += part.width;
    }
    return part;
}

void wm_fit_lag(struct wm_scene *scene, const enum wm_nature *natures)
{
    struct wm_scene part = excerpt_of(scene);
    int64_t best_ns = scene->lag_ns;
    double before = noise_at(part, natures, best_ns), best = before;
    /* The step doubles while it gains. When neither way does, it halves. */
    int64_t step = FIRST_STEP_NS;
    for (int misses = 0; !isnan(before) && llabs(step) >= LAST_STEP_NS;) {
        double noise = llabs(best_ns + step) <= WM_LONGEST_LAG_NS
                           ? noise_at(part, natures, best_ns + step)
                           : NAN;
        if (noise < 0.98 * best) {
            best = noise;
            best_ns += step;
            step *= misses < 2 ? 2 : 1;
        } else {
            step = ++misses % 2 ? -step : step / 2;
        }
    }
    if (best < CLEAR_GAIN * before)
        scene->lag_ns = best_ns;
}
