/* Finds how far the samples' clock is from the launches'. */
#ifndef WM_ATTRIBUTE_LAG_H
#define WM_ATTRIBUTE_LAG_H

#include "attribute/scene.h"
#include "model/column.h"

/* Sets the scene's lag, where another one than it has fits far better. The slices must
 * then be measured again. */
void wm_fit_lag(struct wm_scene *scene, const enum wm_nature *natures);

#endif
