/* An Nsight Compute report that is being read. */
#ifndef WM_IMPORT_NCU_REP_REPORT_H
#define WM_IMPORT_NCU_REP_REPORT_H

#include "base/index.h"
#include "import/builder/ncu_facts.h"
#include "import/ncu_rep/container.h"
#include "ncu.pb-c.h"

/* One of the report's strings, each of which names a metric. */
struct wm_ncu_name {
    char *text;
    /* Set by wm_ncu_describe. */
    struct wm_ncu_facts facts;
    /* The builder's, plus 1. */
    size_t metric;
    /* Its entry in the latest result that has one, and that result's number. */
    const Ncu__Metric *entry;
    uint64_t result;
    /* The latest result that made a series of it. */
    uint64_t sampled_in;
};

struct wm_ncu_report {
    struct wm_builder *builder;
    struct wm_container *container;
    struct wm_ncu_name *names;
    size_t name_count;
    /* Gives an index plus 1. */
    struct wm_index *by_text;

    /* The number of the current result, from 1. */
    uint64_t result;
    uint64_t unnamed_values;
    /* The sections of the result before, which the next mostly repeats. */
    ProtobufCBinaryData *sections;
    size_t section_count;
    /* The series whose absence has been explained. */
    struct wm_index *explained;
};

/* A kernel's, or that of a range, command list or graph. */
struct wm_ncu_result {
    int pid;
    uint32_t thread;
    Ncu__Metric **metrics;
    size_t metric_count;
    const ProtobufCBinaryData *sections;
    size_t section_count;
    const Ncu__Nvtx *nvtx;
    /* The caller gives its kernel, grid and block. */
    struct wm_launch launch;
    int gpu;
    /* Such as 87, or 0. */
    uint32_t capability;
};

void wm_ncu_add_name(struct wm_ncu_report *report, const char *text);
void wm_ncu_clear_names(struct wm_ncu_report *report);
/* NULL where the report has no such string. */
struct wm_ncu_name *wm_ncu_name(struct wm_ncu_report *report, const char *text);
void wm_ncu_describe(struct wm_ncu_name *name);
/* The current result's entry for a name, or NULL. */
const Ncu__Metric *wm_ncu_entry(struct wm_ncu_report *report, const char *text);
/* NaN for NULL, or for text. */
double wm_ncu_number(const Ncu__Value *value);

void wm_ncu_add_launch(struct wm_ncu_report *report, struct wm_ncu_result *result);
/* A timeline for each pass group of the launch, which has been added. */
void wm_ncu_add_timelines(struct wm_ncu_report *report, const struct wm_ncu_result *result);
/* Adds a series that has no samples, with its cause, unless an earlier launch has done so. */
void wm_ncu_add_empty_series(struct wm_ncu_report *report, struct wm_request *request,
                             const char *text);
/* Adds the metrics and series that the launch's sections ask for, and that it lacks. */
void wm_ncu_add_absent(struct wm_ncu_report *report, const struct wm_ncu_result *result);
void wm_ncu_forget_sections(struct wm_ncu_report *report);

#endif
