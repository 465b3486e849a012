/* The PM samples of a report. */
#include "import/ncu_rep/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/builder/ncu_pass.h"

static const Ncu__Instance *instance_of(struct wm_ncu_report *report, const Ncu__Metric *entry,
                                        size_t index)
{
    return wm_container_unpack(report->container, &ncu__instance__descriptor,
                               entry->instances[index]);
}

/* Nearly every sample is a nine-byte time and a double. Unpacking those as three messages each
 * would take a third of the whole import. */
static bool read_usual_sample(ProtobufCBinaryData packed, struct wm_pass_point *point)
{
    enum {
        TIME_AT = 3,
        TIME_BYTES = 9,
        VALUE_AT = 15
    };
    if (packed.len != VALUE_AT + sizeof(double) || memcmp(packed.data, "\x0a\x0a\x28", 3) != 0 ||
        memcmp(packed.data + TIME_AT + TIME_BYTES, "\x12\x09\x19", 3) != 0)
        return false;
    point->key = 0;
    for (int i = 0; i < TIME_BYTES; i++)
        point->key |= (int64_t)(packed.data[TIME_AT + i] & 0x7f) << 7 * i;
    memcpy(&point->value, packed.data + VALUE_AT, sizeof(double));
    return point->key <= WM_NCU_LATEST_NS;
}

static struct wm_pass_point point_of(struct wm_ncu_report *report, const Ncu__Metric *entry,
                                     size_t index)
{
    struct wm_pass_point usual;
    if (read_usual_sample(entry->instances[index], &usual))
        return usual;
    const Ncu__Instance *instance = instance_of(report, entry, index);
    if (!instance || !instance->key || instance->key->kind_case != NCU__VALUE__KIND_LARGE ||
        instance->key->large > WM_NCU_LATEST_NS)
        return (struct wm_pass_point){-1, NAN};
    return (struct wm_pass_point){(int64_t)instance->key->large, wm_ncu_number(instance->value)};
}

/* Of a metric that has a value for each group. 0 where it has none. */
static int64_t setting_of(struct wm_ncu_report *report, const char *name, size_t group)
{
    const Ncu__Metric *entry = wm_ncu_entry(report, name);
    double value = entry && group < entry->n_instances ? point_of(report, entry, group).value : 0;
    return value > 0 && value < (double)WM_NCU_LATEST_NS / 2 ? (int64_t)value : 0;
}

static struct wm_points points_of(struct wm_ncu_report *report, const Ncu__Metric *entry,
                                  double scale)
{
    struct wm_points points = {.count = entry ? entry->n_instances : 0};
    points.items = wm_alloc(points.count, sizeof(*points.items));
    for (size_t i = 0; i < points.count; i++) {
        points.items[i] = point_of(report, entry, i);
        points.items[i].value *= scale;
    }
    return points;
}

void wm_ncu_add_empty_series(struct wm_ncu_report *report, struct wm_request *request,
                             const char *text)
{
    if (request->counter_count >= WM_MAX_COUNTERS || (*wm_index_at(&report->explained, text))++)
        return;
    struct wm_metric *metric = wm_add_series(request, &(struct wm_foreign_metric){.name = text});
    wm_builder_explain(report->builder, text, WM_MODE_SAMPLE, NULL, &metric->problem);
}

static void add_series(struct wm_ncu_report *report, struct wm_ncu_pass *pass, const char *text)
{
    const Ncu__Metric *entry = wm_ncu_entry(report, text);
    if (!entry || !entry->n_instances) {
        wm_ncu_add_empty_series(report, &pass->timeline.request, text);
        return;
    }
    struct wm_ncu_name *name = wm_ncu_name(report, text);
    if (name->sampled_in == report->result)
        return;
    name->sampled_in = report->result;
    wm_ncu_describe(name);
    wm_ncu_pass_add(pass, &(struct wm_foreign_metric){.name = text, .unit = name->facts.unit},
                    points_of(report, entry, name->facts.scale));
}

/* Of a metric that each group has under a name of its own. */
static struct wm_points numbered(struct wm_ncu_report *report, const char *stem, size_t group)
{
    char name[64];
    snprintf(name, sizeof(name), "%s_%zu", stem, group);
    return points_of(report, wm_ncu_entry(report, name), 1);
}

static void add_group(struct wm_ncu_report *report, const struct wm_ncu_result *result,
                      size_t group, const struct wm_strings *names)
{
    struct wm_ncu_pass pass = {
        .timeline = {.gpu = result->gpu,
                     .interval_ns = setting_of(report, "profiler__pmsampler_interval_time", group),
                     .launch = result->launch.id},
        .starts = numbered(report, "profiler__timestamp_workload_start", group),
        .ends = numbered(report, "profiler__timestamp_workload_end", group),
        .switches = numbered(report, "profiler__pmsampler_ctxsw", group),
        .has_dropped = setting_of(report, "profiler__pmsampler_dropped_samples", group) > 0};
    for (size_t i = 0; i < names->count; i++)
        add_series(report, &pass, names->items[i]);
    wm_ncu_pass_store(&pass, report->builder);
}

/* A series that no group lists has no known trace or bounds, and stands alone. */
static void add_strays(struct wm_ncu_report *report, const struct wm_ncu_result *result)
{
    for (size_t i = 0; i < result->metric_count; i++) {
        const Ncu__Metric *entry = result->metrics[i];
        if (!entry->sampled || entry->name >= report->name_count)
            continue;
        struct wm_ncu_name *name = &report->names[entry->name];
        if (name->sampled_in != report->result && !wm_is_setting(name->text))
            add_group(report, result, SIZE_MAX, &(struct wm_strings){&name->text, 1});
    }
}

void wm_ncu_add_timelines(struct wm_ncu_report *report, const struct wm_ncu_result *result)
{
    const Ncu__Metric *groups = wm_ncu_entry(report, "profiler__pmsampler_pass_groups");
    for (size_t group = 0; groups && group < groups->n_instances && group < WM_NCU_MOST_PASSES;
         group++) {
        const Ncu__Instance *list = instance_of(report, groups, group);
        if (!list || !list->value || list->value->kind_case != NCU__VALUE__KIND_TEXT)
            continue;
        struct wm_strings names = {0};
        wm_strings_split(&names, list->value->text, ",");
        add_group(report, result, group, &names);
        wm_strings_clear(&names);
    }
    add_strays(report, result);
}
