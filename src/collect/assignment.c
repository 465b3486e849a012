#include "collect/assignment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t wm_runs_needed(const struct wm_collect_options *options)
{
    size_t runs = 1;
    for (size_t i = 0; options->passes == WM_PASSES_RERUN && i < options->chips->count; i++) {
        size_t passes = wm_plan_passes(&options->chips->items[i].groups);
        runs = passes > runs ? passes : runs;
    }
    return runs;
}

static bool replays(const struct wm_collect_options *options, const struct wm_plan *plan)
{
    return !plan->apart && options->passes != WM_PASSES_RERUN && wm_plan_passes(plan) > 1;
}

bool wm_needs_replay(const struct wm_collect_options *options)
{
    for (size_t i = 0; options->work == WM_WORK_COUNT && i < options->chips->count; i++)
        if (replays(options, &options->chips->items[i].groups))
            return true;
    return false;
}

/* One pass of one of the groups for a rerun, else all. */
static void choose_groups(struct wm_assignment *assignment, bool rerun, size_t run_index)
{
    const struct wm_plan *plan = &assignment->plan->groups;
    struct wm_orders *orders = &assignment->orders;
    size_t first_pass = 0;
    for (size_t i = 0; i < plan->group_count; first_pass += plan->groups[i++].passes) {
        const struct wm_group *group = &plan->groups[i];
        if (rerun ? run_index - first_pass >= group->passes
                  : group->passes > 1 || orders->turn_groups == WM_MAX_GROUPS)
            continue;
        orders->pass = rerun ? (uint32_t)(run_index - first_pass) : 0;
        orders->passes = (uint32_t)group->passes;
        orders->has_duration[orders->turn_groups] =
            group->passes == 1 && wm_strings_find(&group->counters, WM_DURATION_COUNTER) >= 0;
        assignment->groups[orders->turn_groups++] = &group->counters;
    }
    assignment->groups[wm_duration_group(orders)] = &assignment->plan->clocks;
    assignment->groups[wm_replay_group(orders)] = &assignment->plan->counters;
}

struct wm_assignments wm_assign(const struct wm_collect_options *options,
                                const struct wm_orders *common, size_t run_index)
{
    static const struct wm_chip_plan nothing;
    size_t count = options->chips ? options->chips->count : 1;
    struct wm_assignment *items = wm_alloc(count, sizeof(*items));
    for (size_t i = 0; i < count; i++) {
        items[i].plan = options->chips ? &options->chips->items[i] : &nothing;
        items[i].orders = *common;
        items[i].orders.chip_replays = replays(options, &items[i].plan->groups);
        choose_groups(&items[i], options->passes == WM_PASSES_RERUN, run_index);
    }
    return (struct wm_assignments){items, count};
}

const struct wm_assignment *wm_assignment_of(const struct wm_assignments *assignments,
                                             const char *chip)
{
    size_t i = assignments->count - 1;
    while (i && strcmp(assignments->items[i].plan->chip, chip) != 0)
        i--;
    return &assignments->items[i];
}

static bool write_orders(const struct wm_assignment *assignment, const char *path)
{
    /* A process left from an earlier run still has the old file mapped. */
    unlink(path);
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    fwrite(&assignment->orders, sizeof(assignment->orders), 1, file);
    for (uint32_t group = 0; group <= wm_replay_group(&assignment->orders); group++) {
        for (size_t i = 0; i < assignment->groups[group]->count; i++)
            fprintf(file, "%s%c", assignment->groups[group]->items[i], 0);
        fputc(0, file);
    }
    return !(ferror(file) | fclose(file));
}

bool wm_assignments_write(const struct wm_assignments *assignments, const char *folder,
                          struct wm_problem *error)
{
    bool written = true;
    for (size_t i = 0; written && i < assignments->count; i++) {
        const struct wm_assignment *assignment = &assignments->items[i];
        char *path = wm_format("%s/" WM_ORDERS_FILE "%s", folder, i ? assignment->plan->chip : "");
        written = write_orders(assignment, path) ||
                  wm_fail(error, WM_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
        free(path);
    }
    return written;
}
