/* ncu stores nothing for an n/a. It shows only as a name that a section asks for in vain. */
#include "import/ncu_rep/report.h"

#include <stdlib.h>
#include <string.h>

#include "model/name.h"

/* The suffixes that ncu tries on a name that has none. */
static const char *const suffixes[] = {"", ".sum", ".ratio", ".pct",
                                       ".avg.pct_of_peak_sustained_elapsed"};

struct check {
    struct wm_ncu_report *report;
    uint32_t capability;
    struct wm_request *empty_series;
};

static bool is_measured(struct wm_ncu_report *report, const char *name, const char *prefix)
{
    bool found = false;
    for (size_t i = 0; i < WM_COUNT_OF(suffixes) && !found; i++) {
        char *full = wm_format("%s%s%s", prefix, name, suffixes[i]);
        found = wm_ncu_entry(report, full) != NULL;
        free(full);
    }
    return found;
}

static bool is_within(uint32_t capability, uint32_t oldest, uint32_t newest)
{
    return capability >= oldest && (!newest || capability <= newest);
}

/* `granted` stands for the conditions that cannot be checked: those on the driver, the platform or
 * the kind of launch, and on a chip that is not known. */
static bool holds(const Ncu__Filter *filter, uint32_t capability, bool granted)
{
    if (!filter || !capability)
        return !filter || granted;
    bool within = !filter->n_choices && is_within(capability, filter->oldest, filter->newest);
    for (size_t i = 0; i < filter->n_choices; i++) {
        const Ncu__FilterChoice *choice = filter->choices[i];
        within |= (granted || !choice->base.n_unknown_fields) &&
                  is_within(capability, choice->oldest, choice->newest);
    }
    return within && (granted || !filter->base.n_unknown_fields);
}

/* The name that was asked of this chip, if the launch has it under none of its names. */
static const char *absent_name(const struct check *check, const Ncu__Wanted *wanted,
                               const char *prefix)
{
    const char *asked = NULL;
    for (size_t i = 0; i <= wanted->n_others; i++) {
        const char *name = i ? wanted->others[i - 1]->name : wanted->name;
        if (!name || !*name || strchr(wm_name_without_prefix(name), ':'))
            continue;
        if (is_measured(check->report, name, "") || is_measured(check->report, name, prefix))
            return NULL;
        /* A name that ncu tried is often among the strings, but so are some of other chips. */
        const Ncu__Filter *filter = i ? wanted->others[i - 1]->filter : wanted->filter;
        if (!asked && holds(filter, check->capability, wm_ncu_name(check->report, name) != NULL))
            asked = name;
    }
    return asked;
}

static void check_series(const struct check *check, Ncu__Wanted **wanted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = absent_name(check, wanted[i], WM_SAMPLING_PREFIX);
        if (name && !wm_is_tool_value(wm_name_without_prefix(name)))
            wm_ncu_add_empty_series(check->report, check->empty_series, name);
    }
}

static void check_item(const struct check *check, const Ncu__SectionItem *item)
{
    const Ncu__Timeline *timeline = item->timeline;
    if (!timeline || !holds(item->filter, check->capability, false))
        return;
    check_series(check, timeline->metrics, timeline->n_metrics);
    for (size_t group = 0; group < timeline->n_groups; group++)
        for (size_t i = 0; i < timeline->groups[group]->n_rows; i++) {
            const Ncu__TimelineRow *row = timeline->groups[group]->rows[i];
            check_series(check, row->metrics, row->n_metrics);
        }
}

static void check_section(const struct check *check, const Ncu__Section *section)
{
    for (size_t i = 0; section->table && i < section->table->n_metrics; i++) {
        const char *name = absent_name(check, section->table->metrics[i], "");
        if (name)
            wm_builder_metric(check->report->builder, &(struct wm_foreign_metric){.name = name});
    }
    for (size_t body = 0; body < section->n_bodies; body++)
        for (size_t i = 0; i < section->bodies[body]->n_items; i++)
            check_item(check, section->bodies[body]->items[i]);
}

/* Remembers the section for the next result. */
static bool is_repeated(struct wm_ncu_report *report, size_t index, ProtobufCBinaryData section)
{
    if (index == report->section_count)
        (void)WM_APPEND(report->sections, report->section_count);
    ProtobufCBinaryData *last = &report->sections[index];
    if (!section.len ||
        (last->len == section.len && memcmp(last->data, section.data, section.len) == 0))
        return true;
    last->len = section.len;
    last->data = memcpy(wm_realloc(last->data, section.len, 1), section.data, section.len);
    return false;
}

void wm_ncu_add_absent(struct wm_ncu_report *report, const struct wm_ncu_result *result)
{
    struct wm_timeline empty = {.source = "ncu", .gpu = result->gpu, .launch = result->launch.id};
    for (size_t i = 0; i < result->section_count; i++) {
        if (is_repeated(report, i, result->sections[i]))
            continue;
        const Ncu__Section *section =
            wm_container_unpack(report->container, &ncu__section__descriptor, result->sections[i]);
        if (section)
            check_section(&(struct check){report, result->capability, &empty.request}, section);
    }
    if (empty.request.metric_count)
        wm_writer_add_timeline(wm_builder_writer(report->builder), &empty);
    wm_request_clear(&empty.request);
}

void wm_ncu_forget_sections(struct wm_ncu_report *report)
{
    for (size_t i = 0; i < report->section_count; i++)
        free(report->sections[i].data);
    free(report->sections);
}
