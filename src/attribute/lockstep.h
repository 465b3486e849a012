/* Finds kernels that run side by side in the same way each time, whose work only a guess can part.
 */
#ifndef WM_ATTRIBUTE_LOCKSTEP_H
#define WM_ATTRIBUTE_LOCKSTEP_H

#include "attribute/classes.h"

/* For each unknown, from 0 where its company varies or it has none, to 1 where it always runs
 * beside the same other one. The caller frees it. */
double *wm_find_lockstep(const struct wm_scene *scene, const struct wm_classes *classes);

#endif
