/* What the names in ncu's and nvprof's output stand for. */
#ifndef WM_IMPORT_TEXT_LABELS_H
#define WM_IMPORT_TEXT_LABELS_H

#include "import/text/columns.h"

/* Sets the metric's counter, kind and unit, where they are known. The label has a base unit. Texts
 * that it makes go to `texts`. */
void wm_describe_label(const struct wm_label *label, bool takes_counter,
                       struct wm_foreign_metric *metric, struct wm_strings *texts);
/* Whether it is known which of NVIDIA's metrics the label stands for in its place. */
bool wm_label_has_counter(const struct wm_label *label);
/* Whether ncu has this name or label, in this unit as ncu writes it. */
bool wm_is_ncu_label(const char *name, const char *unit);

#endif
