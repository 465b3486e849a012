/* The PM samples that ncu prints with --print-metric-instances. */
#ifndef WM_IMPORT_TEXT_NCU_SAMPLES_H
#define WM_IMPORT_TEXT_NCU_SAMPLES_H

#include "import/text/columns.h"
#include "import/text/number.h"

/* Those of one launch. A zeroed struct is empty. */
struct wm_ncu_samples {
    struct wm_ncu_list *lists;
    size_t count;
    /* Gives an index plus 1. */
    struct wm_index *by_name;
};

/* Keeps a value's instances, if they are samples or tell of some. */
void wm_ncu_samples_add(struct wm_ncu_samples *samples, const struct wm_label *label,
                        const char *text, const struct wm_notation *notation);
/* Adds a timeline for each pass group of the launch, and empties the struct. */
void wm_ncu_samples_store(struct wm_ncu_samples *samples, struct wm_builder *builder, int gpu,
                          int64_t launch);
void wm_ncu_samples_clear(struct wm_ncu_samples *samples);

#endif
