/* One pass group of ncu's PM sampling: a run of the kernel of its own, with a clock of its own. */
#ifndef WM_IMPORT_BUILDER_NCU_PASS_H
#define WM_IMPORT_BUILDER_NCU_PASS_H

#include "import/builder/builder.h"

#define WM_NCU_LATEST_NS (INT64_MAX / 2)

enum {
    WM_NCU_MOST_PASSES = 256
};

struct wm_pass_point {
    /* A time, or a pass group. -1 where it is not known. */
    int64_t key;
    double value;
};

struct wm_points {
    struct wm_pass_point *items;
    size_t count;
};

/* It starts zeroed, and owns its points. */
struct wm_ncu_pass {
    /* The caller sets its GPU, its launch, and its interval where that is known. */
    struct wm_timeline timeline;
    /* A range or graph has a start and an end for each of its kernels. */
    struct wm_points starts, ends;
    struct wm_points switches;
    bool has_dropped;

    /* One for each counter. */
    struct wm_points *series;
    size_t series_count;
};

/* The values are in the series' unit. */
void wm_ncu_pass_add(struct wm_ncu_pass *pass, const struct wm_foreign_metric *series,
                     struct wm_points points);
/* Stores it if it has a series, and frees what it holds. */
void wm_ncu_pass_store(struct wm_ncu_pass *pass, struct wm_builder *builder);

#endif
