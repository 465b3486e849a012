/* Solves the equations for one counter, and draws the errors that each class's work may have. */
#ifndef WM_ATTRIBUTE_FIT_H
#define WM_ATTRIBUTE_FIT_H

#include "attribute/equations.h"
#include "model/spread.h"

struct wm_fit {
    /* One for each unknown. All are positive, unless the counter is zero throughout. */
    double *work;
    /* For each class, that of a whole launch once the slices are shared out. */
    struct wm_spread *spreads;
    /* A slice's usual distance from the fit, as a share of its amount. */
    double noise;
};

void wm_fit_counter(struct wm_fit *fit, struct wm_equations *equations, size_t counter);
void wm_fit_clear(struct wm_fit *fit);
/* Only the noise, which is quicker. 0 for a counter that is zero throughout. */
double wm_fit_noise(struct wm_equations *equations, size_t counter);

#endif
