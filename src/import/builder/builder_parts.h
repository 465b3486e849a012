/* The builder as its own files see it. */
#ifndef WM_IMPORT_BUILDER_BUILDER_PARTS_H
#define WM_IMPORT_BUILDER_BUILDER_PARTS_H

#include "base/index.h"
#include "import/builder/builder.h"
#include "model/chip.h"

enum {
    /* The metric `duration`, which is shown if it gets a value. */
    WM_DURATION_METRIC = 0,
};

struct wm_built_metric {
    char *name;
    char *note;
    struct wm_counter counter;
    /* Among a launch's values, or -1 until it has had one. */
    ptrdiff_t slot;
    bool gives_duration;
    bool known;
    bool proxy;
    /* The reader gave its counter, which is then the name to check. */
    bool has_alias;
    bool overflowed;
};

struct wm_builder {
    struct wm_writer *writer;

    char *chosen_chip;
    char *device;
    char *capability;
    struct wm_chip chip;
    struct wm_index *contexts;
    struct wm_index *kernels;

    struct wm_built_metric *metrics;
    size_t metric_count;
    /* Both give an index plus 1. */
    struct wm_index *by_name_and_unit;
    struct wm_index *by_counter;
    /* Of the next launch. */
    double *values;
    size_t value_count;

    char *blame;
    /* By mode. */
    struct wm_strings not_found[2];
    struct wm_causes *causes;
};

void wm_builder_store_metrics(struct wm_builder *builder);
void wm_builder_free_metrics(struct wm_builder *builder);
void wm_builder_store_not_found(struct wm_builder *builder);
void wm_builder_free_causes(struct wm_builder *builder);

#endif
