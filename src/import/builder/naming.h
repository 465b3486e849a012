/* Other tools' names and units, as a recording holds them. */
#ifndef WM_IMPORT_BUILDER_NAMING_H
#define WM_IMPORT_BUILDER_NAMING_H

#include "catalog/metrics.h"

enum wm_foreign_kind {
    /* Told from its counter's name and its unit. */
    WM_KIND_GUESSED,
    /* Summed over launches or samples. */
    WM_KIND_COUNT,
    /* A rate, ratio or setting: its mean is weighted by time. */
    WM_KIND_LEVEL,
};

struct wm_foreign_metric {
    /* The file's own, which may be any text. */
    const char *name;
    /* A base unit. NULL for none. */
    const char *unit;
    /* The NVIDIA, nvprof or portable name of the same thing, by which expressions find it. NULL for
     * the name itself, with _ for what an identifier cannot hold. */
    const char *counter;
    enum wm_foreign_kind kind;
    /* May be NULL. */
    const char *note;
    /* The tool measured it, so the name is not at fault for an n/a. */
    bool known;
    /* It stands in for what its name says, so its values are estimated. */
    bool proxy;
};

/* The base unit of one that a tool wrote, such as "Gbyte/second". A value times *scale is in that
 * unit. With `binary`, KB is 1,024 bytes, as nvprof has it. */
char *wm_base_unit(const char *unit, bool binary, double *scale);

/* The name, with _ for what an identifier cannot hold, and then in lower case. */
char *wm_identifier_of(const char *name);

/* A fact of the launch, the device or the profiler, which does not add up over launches. */
bool wm_is_setting(const char *name);
/* That, or anything else that ncu works out itself, and that CUPTI therefore lacks. */
bool wm_is_tool_value(const char *name);

/* The caller frees its name and unit. The name may not be unique yet. */
struct wm_counter wm_foreign_counter(const struct wm_foreign_metric *metric);
/* Adds a counter, and a metric that shows it, to a timeline's request. The result lasts until the
 * next call. */
struct wm_metric *wm_add_series(struct wm_request *request, const struct wm_foreign_metric *series);

#endif
