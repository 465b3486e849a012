/* What the solver sees of one GPU in one stretch of time. */
#ifndef WM_ATTRIBUTE_SCENE_H
#define WM_ATTRIBUTE_SCENE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WM_LONGEST_LAG_NS = 64000
};

/* How closely launches must agree to be taken for like work. */
enum wm_likeness {
    /* The shape, and what ran before it: products of one grid differ in their weights. */
    WM_LIKE_CONTEXT,
    WM_LIKE_SHAPE,
    WM_LIKE_KERNEL,
    WM_LIKENESS_COUNT,
};

/* A launch's time on the GPU. */
struct wm_stint {
    int64_t start_ns;
    int64_t end_ns;
    /* Hashes. */
    uint64_t keys[WM_LIKENESS_COUNT];
    /* The caller's number for it. */
    uint32_t place;
    uint32_t class;
};

/* A slice is a sample that holds only the program's work, or several in a row. */
struct wm_slice {
    int64_t start_ns;
    int64_t end_ns;
    /* The time in which anything ran, and the sum of the launches' times. */
    double busy_ns;
    double summed_ns;
};

struct wm_scene {
    /* Both by start. */
    struct wm_stint *stints;
    size_t stint_count;
    struct wm_slice *slices;
    size_t slice_count;
    /* For each slice, the amount of each counter, or NaN. */
    double *amounts;
    size_t width;
    /* Work is counted this long after the launches' stamps. */
    int64_t lag_ns;
};

/* Follows the launches that touch each of a series of later and later times. Starts with only its
 * scene set. */
struct wm_sweep {
    const struct wm_scene *scene;
    size_t next;
    /* By start. */
    const struct wm_stint **running;
    size_t count;
    size_t room;
};

void wm_sweep_to(struct wm_sweep *sweep, int64_t start_ns, int64_t end_ns);
void wm_sweep_clear(struct wm_sweep *sweep);

static inline double wm_stint_length(const struct wm_stint *stint)
{
    return (double)(stint->end_ns - stint->start_ns);
}

/* The part of a launch that lies between two times, as shares of its length. */
struct wm_part {
    double from;
    double to;
};

struct wm_part wm_part_of(const struct wm_scene *scene, const struct wm_stint *stint,
                          int64_t start_ns, int64_t end_ns);

/* Sets the slices' busy and summed times, for the present lag. */
void wm_scene_measure(struct wm_scene *scene);

/* Mixes a number into a hash. */
static inline uint64_t wm_mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9E3779B97F4A7C15 + 1;
    hash = (hash ^ hash >> 31) * 0xBF58476D1CE4E5B9;
    return hash ^ hash >> 29;
}

#endif
