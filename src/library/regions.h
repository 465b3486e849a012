/* The regions of a session since its last read, with their counters. */
#ifndef WM_LIBRARY_REGIONS_H
#define WM_LIBRARY_REGIONS_H

#include "model/accumulator.h"
#include "store/writer.h"

/* A region's id is its place plus 1, and 0 means none. The hardware counts one stretch at a time,
 * so a region with others inside it is the sum of several. */
struct wm_region {
    struct wm_region_name *name;
    size_t parent;
    uint64_t began;
    /* Why it has no counters: an id among the problems, or 0. */
    size_t problem;
    size_t stretches;
    /* It had one pass, where the metrics need more. */
    bool partial;
    bool has_graph;
};

/* Set the request, and zero the rest. */
struct wm_regions {
    const struct wm_request *request;
    struct wm_region *items;
    size_t count;
    /* Region by region, one for each of the request's counters. */
    struct wm_accumulator *totals;
    size_t total_count;
    struct wm_problem *problems;
    size_t problem_count;
    struct wm_region_name *names;
};

size_t wm_regions_add(struct wm_regions *regions, const char *name, size_t parent, bool partial);
/* These three apply to the region and to those around it. */
void wm_regions_add_stretch(struct wm_regions *regions, size_t id, const double *values);
void wm_regions_note_graph(struct wm_regions *regions, size_t id);
void wm_regions_fail(struct wm_regions *regions, size_t id, const struct wm_problem *problem);

/* Each region becomes a launch of a kernel with its name. Times count from `zero`. */
void wm_regions_write(struct wm_regions *regions, struct wm_writer *writer, int64_t context,
                      uint64_t zero);
/* Keeps the request. */
void wm_regions_clear(struct wm_regions *regions);

#endif
