#include "attribute/scene.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

void wm_sweep_to(struct wm_sweep *sweep, int64_t start_ns, int64_t end_ns)
{
    const struct wm_scene *scene = sweep->scene;
    start_ns -= scene->lag_ns;
    end_ns -= scene->lag_ns;
    size_t kept = 0;
    for (size_t i = 0; i < sweep->count; i++)
        if (sweep->running[i]->end_ns > start_ns)
            sweep->running[kept++] = sweep->running[i];
    for (; sweep->next < scene->stint_count && scene->stints[sweep->next].start_ns < end_ns;
         sweep->next++) {
        if (kept == sweep->room)
            sweep->running =
                wm_realloc(sweep->running, sweep->room = 2 * kept + 16, sizeof(*sweep->running));
        if (scene->stints[sweep->next].end_ns > start_ns)
            sweep->running[kept++] = &scene->stints[sweep->next];
    }
    sweep->count = kept;
}

void wm_sweep_clear(struct wm_sweep *sweep)
{
    free(sweep->running);
}

struct wm_part wm_part_of(const struct wm_scene *scene, const struct wm_stint *stint,
                          int64_t start_ns, int64_t end_ns)
{
    int64_t from = MAX(start_ns - scene->lag_ns, stint->start_ns) - stint->start_ns;
    int64_t to = MIN(end_ns - scene->lag_ns, stint->end_ns) - stint->start_ns;
    double length = wm_stint_length(stint);
    return (struct wm_part){(double)from / length, (double)to / length};
}

void wm_scene_measure(struct wm_scene *scene)
{
    struct wm_sweep sweep = {.scene = scene};
    for (size_t i = 0; i < scene->slice_count; i++) {
        struct wm_slice *slice = &scene->slices[i];
        wm_sweep_to(&sweep, slice->start_ns, slice->end_ns);
        int64_t start_ns = slice->start_ns - scene->lag_ns, reached_ns = start_ns;
        slice->busy_ns = slice->summed_ns = 0;
        for (size_t n = 0; n < sweep.count; n++) {
            int64_t from = MAX(sweep.running[n]->start_ns, start_ns);
            int64_t to = MIN(sweep.running[n]->end_ns, slice->end_ns - scene->lag_ns);
            slice->summed_ns += (double)(to - from);
            slice->busy_ns += (double)MAX(to - MAX(from, reached_ns), 0);
            reached_ns = MAX(reached_ns, to);
        }
    }
    wm_sweep_clear(&sweep);
}
