/* Sorts launches into classes that do like work, and gives each class its unknowns. */
#ifndef WM_ATTRIBUTE_CLASSES_H
#define WM_ATTRIBUTE_CLASSES_H

#include "attribute/nnls.h"
#include "attribute/scene.h"

enum {
    WM_MOST_PIECES = 5,
    WM_MOST_TERMS = WM_MOST_PIECES + 1
};

/* A kernel's work is not even over its time: it ramps up, and its last blocks trail off. So a
 * launch is cut into pieces, whose unknowns are the work of a whole launch at that piece's pace.
 * Where durations vary, one more unknown is the work that comes with the extra time. */
struct wm_class {
    uint64_t key;
    uint64_t shape_key;
    enum wm_likeness likeness;
    double launches;
    double mean_ns;
    double shortest_ns;
    double longest_ns;
    /* The slices that it touches, and those that end inside one of its launches. */
    double slices;
    double cuts;
    int first_unknown;
    int pieces;
    bool stretches;
};

struct wm_classes {
    struct wm_class *items;
    size_t count;
    size_t unknown_count;
};

/* Sets each stint's class. The caller frees the items. */
struct wm_classes wm_classify(struct wm_scene *scene, int most_pieces);

/* As a share of the launch. */
double wm_piece_width(const struct wm_class *class, int piece);
/* The work in a part of a launch, as terms over the unknowns. Gives their number. */
int wm_terms_of(const struct wm_classes *classes, const struct wm_stint *stint, struct wm_part part,
                struct wm_term terms[WM_MOST_TERMS]);

#endif
