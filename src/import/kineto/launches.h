/* Stores a trace's GPU work in the order of its calls, each with the range and the site of its
 * call. */
#ifndef WM_IMPORT_KINETO_LAUNCHES_H
#define WM_IMPORT_KINETO_LAUNCHES_H

#include "import/kineto/trace.h"

void wm_kineto_store(struct wm_kineto_trace *trace);

#endif
