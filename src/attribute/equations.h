/* One equation for each slice: its amount is the sum of the work of what ran in it. */
#ifndef WM_ATTRIBUTE_EQUATIONS_H
#define WM_ATTRIBUTE_EQUATIONS_H

#include "attribute/classes.h"

struct wm_equations {
    const struct wm_scene *scene;
    struct wm_classes classes;
    /* Those of the slices, and then the prior's. For each class these are its work in a launch,
     * each piece's departure from that if it has several, and its stretch if it has one. */
    struct wm_matrix rows;
    /* The slice of each row before the prior's. Classes that are common do not need them all. */
    size_t *slices;
    size_t data_count;
    /* For each unknown. */
    uint32_t *class_of;
    /* For each unknown, as wm_find_lockstep gives it. */
    double *locks;
    struct wm_nnls *system;
};

/* Each class gets about `quota` of the slices that it touches. */
void wm_equations_open(struct wm_equations *equations, struct wm_scene *scene, int most_pieces,
                       double quota);
void wm_equations_close(struct wm_equations *equations);

#endif
