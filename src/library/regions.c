#include "library/regions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "base/clock.h"

struct wm_region_name {
    UT_hash_handle hh;
    char *path;
    /* Its id in the recording that is being written. */
    int64_t kernel;
};

static struct wm_region_name *intern(struct wm_regions *regions, const char *name, size_t parent)
{
    char *path =
        parent ? wm_format("%s/%s", regions->items[parent - 1].name->path, name) : wm_strdup(name);
    struct wm_region_name *found;
    HASH_FIND_STR(regions->names, path, found);
    if (found) {
        free(path);
        return found;
    }
    found = wm_alloc(1, sizeof(*found));
    found->path = path;
    HASH_ADD_KEYPTR(hh, regions->names, path, strlen(path), found);
    return found;
}

static struct wm_accumulator *totals_of(const struct wm_regions *regions, size_t id)
{
    return &regions->totals[(id - 1) * regions->request->counter_count];
}

size_t wm_regions_add(struct wm_regions *regions, const char *name, size_t parent, bool partial)
{
    struct wm_region region = {intern(regions, name, parent), parent, wm_now(), .partial = partial};
    for (size_t i = 0; i < regions->request->counter_count; i++)
        *WM_APPEND(regions->totals, regions->total_count) = (struct wm_accumulator){0};
    *WM_APPEND(regions->items, regions->count) = region;
    return regions->count;
}

void wm_regions_add_stretch(struct wm_regions *regions, size_t id, const double *values)
{
    const struct wm_request *request = regions->request;
    ptrdiff_t duration = wm_request_find_counter(request, WM_DURATION_COUNTER);
    double seconds = duration < 0 ? NAN : values[duration];
    for (; id; id = regions->items[id - 1].parent) {
        for (size_t i = 0; i < request->counter_count; i++)
            wm_accumulate(&totals_of(regions, id)[i], values[i], seconds, 1);
        regions->items[id - 1].stretches++;
    }
}

void wm_regions_note_graph(struct wm_regions *regions, size_t id)
{
    for (; id; id = regions->items[id - 1].parent)
        regions->items[id - 1].has_graph = true;
}

void wm_regions_fail(struct wm_regions *regions, size_t id, const struct wm_problem *problem)
{
    size_t count = regions->problem_count;
    if (!count || !wm_problem_repeats(&regions->problems[count - 1], problem))
        wm_problem_copy(WM_APPEND(regions->problems, regions->problem_count), problem);
    for (; id; id = regions->items[id - 1].parent)
        if (!regions->items[id - 1].problem)
            regions->items[id - 1].problem = regions->problem_count;
}

static int64_t finding_of(const struct wm_regions *regions, const struct wm_region *region,
                          struct wm_writer *writer)
{
    const struct wm_problem one_pass = {
        WM_NOT_COLLECTED,
        "the metrics need several passes, and a region that is begun and ended has one",
        &(struct wm_alternative){.command = "warpmeter_measure(session, name, work, argument)",
                                 .note = "repeats the work for each pass"},
        1};
    const struct wm_problem graph = {
        WM_NOT_COLLECTED, "SASS counters do not see the kernels of a CUDA graph",
        &(struct wm_alternative){.command = "launch the kernels directly",
                                 .note = "in this region"},
        1};
    if (region->problem)
        return wm_writer_add_finding(writer, &regions->problems[region->problem - 1]);
    if (region->has_graph && !region->partial)
        return wm_writer_add_finding(writer, &graph);
    return region->partial ? wm_writer_add_finding(writer, &one_pass) : 0;
}

/* A ratio has no value for a stretch in which nothing ran, but a count needs them all. */
static double value_of(const struct wm_regions *regions, size_t id, size_t index)
{
    const struct wm_region *region = &regions->items[id - 1];
    const struct wm_counter *counter = &regions->request->counters[index];
    const struct wm_accumulator *total = &totals_of(regions, id)[index];
    if ((counter->combine == WM_COMBINE_SUM && total->count < region->stretches) ||
        (region->has_graph && wm_is_blind_to_graphs(counter)))
        return NAN;
    return wm_accumulated(total, counter->combine);
}

void wm_regions_write(struct wm_regions *regions, struct wm_writer *writer, int64_t context,
                      uint64_t zero)
{
    for (struct wm_region_name *name = regions->names; name; name = name->hh.next)
        name->kernel = wm_writer_add_kernel(
            writer, &(struct wm_kernel){.name = name->path, .symbol = name->path});
    for (size_t id = 1; id <= regions->count; id++) {
        const struct wm_region *region = &regions->items[id - 1];
        int64_t launch = wm_writer_add_launch(
            writer, &(struct wm_launch){.kernel = region->name->kernel,
                                        .context = context,
                                        .time_ns = (int64_t)(region->began - zero),
                                        .finding = finding_of(regions, region, writer)});
        double values[WM_MAX_COUNTERS];
        for (size_t i = 0; i < regions->request->counter_count; i++)
            values[i] = value_of(regions, id, i);
        if (!region->problem)
            wm_writer_add_values(writer, launch, values);
    }
}

void wm_regions_clear(struct wm_regions *regions)
{
    struct wm_region_name *name = regions->names;
    HASH_CLEAR(hh, regions->names);
    for (struct wm_region_name *next; name; name = next) {
        next = name->hh.next;
        free(name->path);
        free(name);
    }
    for (size_t i = 0; i < regions->problem_count; i++)
        wm_problem_clear(&regions->problems[i]);
    free(regions->problems);
    free(regions->items);
    free(regions->totals);
    *regions = (struct wm_regions){.request = regions->request};
}
