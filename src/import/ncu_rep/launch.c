/* Turns a result into a launch. */
#include "import/ncu_rep/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "model/name.h"

#define ATTRIBUTE "device__attribute_"

enum {
    DEEPEST_RANGE = 64
};

/* Text and lists that have no total are no values. Nor is NaN in a formula of ncu's sections or
 * in a limit on occupancy, which says only that it does not apply. */
static bool has_total(const Ncu__Metric *entry, const char *name)
{
    const Ncu__Value *value = entry->value;
    return value && value->kind_case && value->kind_case != NCU__VALUE__KIND_TEXT &&
           !(isnan(wm_ncu_number(value)) &&
             wm_cell_matches("derived_* launch__occupancy_limit_*", name));
}

static void add_metric(struct wm_ncu_report *report, struct wm_ncu_name *name, bool sampled)
{
    wm_ncu_describe(name);
    struct wm_foreign_metric metric = {.name = name->text,
                                       .unit = name->facts.unit,
                                       .counter = name->facts.counter,
                                       .known = true};
    char *counter =
        sampled && !wm_is_setting(name->text) ? wm_ncu_mark_sampled(&metric, NULL) : NULL;
    name->metric = wm_builder_metric(report->builder, &metric) + 1;
    free(counter);
}

static void take_values(struct wm_ncu_report *report, const struct wm_ncu_result *result)
{
    for (size_t i = 0; i < result->metric_count; i++) {
        const Ncu__Metric *entry = result->metrics[i];
        if (entry->name >= report->name_count) {
            report->unnamed_values++;
            continue;
        }
        struct wm_ncu_name *name = &report->names[entry->name];
        name->entry = entry;
        name->result = report->result;
        if (!has_total(entry, name->text))
            continue;
        if (!name->metric) {
            /* "group:" and "breakdown:" entries only list other metrics. */
            if (strchr(wm_name_without_prefix(name->text), ':'))
                continue;
            add_metric(report, name, entry->sampled);
        }
        wm_builder_set(report->builder, name->metric - 1,
                       wm_ncu_number(entry->value) * name->facts.scale);
    }
}

/* 0 where it is absent or out of range. */
static int small_number(struct wm_ncu_report *report, const char *name)
{
    const Ncu__Metric *entry = wm_ncu_entry(report, name);
    double number = entry ? wm_ncu_number(entry->value) : 0;
    return number >= 0 && number <= INT32_MAX ? (int)number : 0;
}

static void store_attributes(struct wm_ncu_report *report)
{
    static const struct {
        const char *key;
        const char *name;
        double scale;
    } attributes[] = {
        {"sm_count", ATTRIBUTE "multiprocessor_count", 1},
        {"sm_clock_hz", ATTRIBUTE "clock_rate", 1000},
        {"memory_clock_hz", ATTRIBUTE "memory_clock_rate", 1000},
        {"memory_bus_bits", ATTRIBUTE "global_memory_bus_width", 1},
        {"max_threads_per_sm", ATTRIBUTE "max_threads_per_multiprocessor", 1},
    };
    for (size_t i = 0; i < WM_COUNT_OF(attributes); i++) {
        int number = small_number(report, attributes[i].name);
        if (number)
            wm_writer_set_info(wm_builder_writer(report->builder), attributes[i].key, "%.0f",
                               number * attributes[i].scale);
    }
}

static int64_t context_of(struct wm_ncu_report *report, const struct wm_ncu_result *result)
{
    const Ncu__Metric *entry = wm_ncu_entry(report, ATTRIBUTE "display_name");
    bool is_named = entry && entry->value && entry->value->kind_case == NCU__VALUE__KIND_TEXT;
    char capability[32];
    snprintf(capability, sizeof(capability), "%u.%u", result->capability / 10,
             result->capability % 10);
    return wm_builder_context(report->builder, NULL, result->pid, result->gpu,
                              is_named ? entry->value->text : NULL,
                              result->capability ? capability : NULL);
}

struct nesting {
    struct wm_writer *writer;
    int64_t range;
    size_t depth;
};

static void enter(struct nesting *nesting, const char *name)
{
    if (name && *name && nesting->depth++ < DEEPEST_RANGE)
        nesting->range = wm_writer_add_range(nesting->writer, name, nesting->range);
}

/* Ranges with a start and an end are taken to enclose the thread's stacks. */
static void enter_domains(struct nesting *nesting, const struct wm_ncu_result *result, bool named)
{
    const Ncu__Nvtx *nvtx = result->nvtx;
    for (size_t domain = 0; domain < nvtx->n_started; domain++) {
        const Ncu__NvtxOpenRanges *open = nvtx->started[domain];
        for (size_t i = 0; (open->domain != 0) == named && i < open->n_ranges; i++)
            enter(nesting, open->ranges[i]->name);
    }
    for (size_t index = 0; index < nvtx->n_threads; index++) {
        const Ncu__NvtxThread *thread = nvtx->threads[index];
        for (size_t domain = 0; thread->id == result->thread && domain < thread->n_stacks;
             domain++) {
            const Ncu__NvtxStack *stack = thread->stacks[domain];
            for (size_t i = 0; (stack->domain != 0) == named && i < stack->n_ranges; i++)
                enter(nesting, stack->ranges[i]->name);
        }
    }
}

/* The default domain comes first, so that no library's range is the parent of the program's. */
static int64_t range_of(struct wm_ncu_report *report, const struct wm_ncu_result *result)
{
    struct nesting nesting = {.writer = wm_builder_writer(report->builder)};
    if (result->nvtx) {
        enter_domains(&nesting, result, false);
        enter_domains(&nesting, result, true);
    }
    return nesting.range;
}

void wm_ncu_add_launch(struct wm_ncu_report *report, struct wm_ncu_result *result)
{
    report->result++;
    take_values(report, result);
    if (report->result == 1)
        store_attributes(report);
    struct wm_launch *launch = &result->launch;
    result->gpu = small_number(report, ATTRIBUTE "device_index");
    result->capability = 10 * (uint32_t)small_number(report, ATTRIBUTE "compute_capability_major") +
                         (uint32_t)small_number(report, ATTRIBUTE "compute_capability_minor");
    launch->context = context_of(report, result);
    launch->range = range_of(report, result);
    launch->shape.shared_bytes =
        (uint32_t)small_number(report, "launch__shared_mem_per_block_dynamic");
    launch->id = wm_builder_add_launch(report->builder, launch);
    wm_ncu_add_timelines(report, result);
    wm_ncu_add_absent(report, result);
}
