#include "analysis/report/launches.h"

#include <stdlib.h>
#include <string.h>

#include "model/range_path.h"

struct visit {
    const struct wm_launches *launches;
    wm_shown_launch_visitor *visitor;
    void *argument;
    double *values;
};

void wm_launches_open(struct wm_launches *launches, const struct wm_recording *recording,
                      const struct wm_request *request, const regex_t *only, const regex_t *except)
{
    size_t count = recording->range_count;
    *launches = (struct wm_launches){.recording = recording,
                                     .request = request,
                                     .ranges = wm_alloc(count, sizeof(*launches->ranges)),
                                     .selected = wm_alloc(count + 1, sizeof(*launches->selected))};
    struct wm_selection selection = {only, except};
    struct wm_range_path *paths = wm_alloc(count + 1, sizeof(*paths));
    paths[0] = wm_range_root(selection);
    for (size_t id = 1; id <= count; id++) {
        const struct wm_range *range = &recording->ranges[id - 1];
        paths[id] = wm_range_inside(&paths[range->parent], range->name, selection);
        launches->ranges[id - 1].name = paths[id].text;
    }
    for (size_t id = 0; id <= count; id++)
        launches->selected[id] = wm_range_is_selected(&paths[id]);
    free(paths);
}

void wm_launches_close(struct wm_launches *launches)
{
    for (size_t i = 0; i < launches->recording->range_count; i++)
        free(launches->ranges[i].name);
    wm_shares_free(launches->shares);
    free(launches->ranges);
    free(launches->selected);
}

static void visit_launch(void *argument, const struct wm_launch *launch, const double *values)
{
    struct visit *visit = argument;
    const struct wm_launches *launches = visit->launches;
    if (!launches->selected[launch->range])
        return;
    unsigned blurs = 0;
    if (launches->shares) {
        size_t own = launches->recording->request.counter_count;
        values = memcpy(visit->values, values, own * sizeof(*values));
        blurs = wm_shares_of(launches->shares, launch, visit->values + own);
    }
    visit->visitor(visit->argument, launch, values, blurs);
}

bool wm_launches_visit(const struct wm_launches *launches, bool in_order,
                       wm_shown_launch_visitor *visitor, void *argument, struct wm_problem *error)
{
    struct visit visit = {launches, visitor, argument,
                          wm_alloc(launches->request->counter_count, sizeof(*visit.values))};
    bool read = wm_recording_visit(launches->recording, in_order, visit_launch, &visit, error);
    free(visit.values);
    return read;
}
