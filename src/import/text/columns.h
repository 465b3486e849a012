/* Which metric each value of a file belongs to. ncu repeats a label in other sections, now for the
 * same value and now for another, and only a survey of the whole file tells which. */
#ifndef WM_IMPORT_TEXT_COLUMNS_H
#define WM_IMPORT_TEXT_COLUMNS_H

#include "base/index.h"
#include "import/builder/builder.h"

enum wm_column_source {
    WM_FROM_NCU,
    WM_FROM_NVPROF_METRICS,
    WM_FROM_NVPROF_EVENTS,
    WM_FROM_NVPROF_TRACE,
};

struct wm_label {
    enum wm_column_source source;
    /* None is NULL. A table is a part of a section's body. */
    const char *section;
    const char *table;
    const char *name;
    const char *unit;
    /* nvprof's start or duration. */
    bool is_time;
    /* The tool counted it and got no number, so its name is not at fault. */
    bool failed;
};

struct wm_text_unit {
    char *base;
    double scale;
};

/* A zeroed struct is empty. */
struct wm_columns {
    struct wm_text_column *items;
    size_t count;
    /* Some values were left out. */
    bool overflowed;

    uint64_t launch;
    /* Plus 1. */
    size_t last_put;
    /* These three give an index plus 1. */
    struct wm_index *by_place;
    struct wm_index *by_name_and_unit;
    struct wm_index *by_spelling;
    struct wm_text_unit *units;
    size_t unit_count;
};

/* It lasts until the next call. */
const struct wm_text_unit *wm_columns_unit(struct wm_columns *columns,
                                           const struct wm_label *label);
void wm_columns_next_launch(struct wm_columns *columns);
/* Whether an earlier launch ended with the column that was put last. */
bool wm_columns_at_usual_end(const struct wm_columns *columns);
/* The value is in the base unit, or NaN. With no builder, it is only surveyed. */
void wm_columns_put(struct wm_columns *columns, struct wm_builder *builder,
                    const struct wm_label *label, const struct wm_text_unit *unit, double value);
/* Makes a metric of each surveyed column that does not repeat another. */
void wm_columns_declare(struct wm_columns *columns, struct wm_builder *builder);
void wm_columns_clear(struct wm_columns *columns);

#endif
