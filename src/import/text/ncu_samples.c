#include "import/text/ncu_samples.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "import/builder/ncu_facts.h"
#include "import/builder/ncu_pass.h"

#define GROUPS "profiler__pmsampler_pass_groups"
#define UNTIMED_NOTE                                                                               \
    "printed without their times, so those of other contexts are among them; "                     \
    "--print-metric-instances details has the times"
#define ROUNDED_NOTE "rounded to the unit of their total; --print-units base has them in full"

struct wm_ncu_list {
    char *name;
    char *unit;
    double scale;
    /* In the base unit, or NaN. */
    double total;
    struct wm_points points;
    /* Of GROUPS: each one's names, with commas between them. */
    struct wm_strings groups;
};

/* Without spaces, since a text table breaks its lines anywhere. */
static char *instances_of(const char *text)
{
    char *list = wm_alloc(strlen(text) + 1, 1), *end = list;
    const char *bracket = strchr(text, '(');
    for (text = bracket ? bracket + 1 : ""; *text; text++)
        if (*text != ' ')
            *end++ = *text;
    /* A list that lost its end is no use. */
    *(end > list && end[-1] == ')' ? end - 1 : list) = 0;
    return list;
}

/* "1798197508715134880(+100000):0.12" has one, and "0.12" has none. */
static int64_t key_of(const char *instance)
{
    int64_t key = strchr(instance, ':') ? 0 : -1;
    for (; key >= 0 && *instance != '(' && *instance != ':'; instance++)
        if (isdigit((unsigned char)*instance))
            key = key < WM_NCU_LATEST_NS / 10 ? 10 * key + (*instance - '0') : -1;
    return key;
}

static double number_in(const char *text, const struct wm_notation *notation)
{
    struct wm_number number;
    return wm_read_number(text, &number) ? wm_notation_value(notation, &number) : NAN;
}

void wm_ncu_samples_add(struct wm_ncu_samples *samples, const struct wm_label *label,
                        const char *text, const struct wm_notation *notation)
{
    bool is_wanted = wm_ncu_is_sampled(label->name) ||
                     wm_starts_with(label->name, "profiler__pmsampler_") ||
                     wm_starts_with(label->name, "profiler__timestamp_workload_") ||
                     strcmp(label->name, WM_DURATION_COUNTER) == 0;
    if (!is_wanted || wm_index_find(samples->by_name, label->name))
        return;
    struct wm_ncu_list *list = WM_APPEND(samples->lists, samples->count);
    *wm_index_at(&samples->by_name, label->name) = (int64_t)samples->count;
    list->name = wm_strdup(label->name);
    list->unit = wm_base_unit(label->unit, false, &list->scale);
    list->total = number_in(text, notation) * list->scale;
    char *instances = instances_of(text);
    for (char *rest = *instances ? instances : NULL, *each; (each = strsep(&rest, ";"));) {
        const char *colon = isdigit((unsigned char)*each) ? strchr(each, ':') : NULL;
        const char *value = colon ? colon + 1 : each;
        if (strcmp(list->name, GROUPS) == 0)
            wm_strings_add(&list->groups, value);
        else
            *WM_APPEND(list->points.items, list->points.count) =
                (struct wm_pass_point){key_of(each), number_in(value, notation) * list->scale};
    }
    free(instances);
}

static struct wm_ncu_list *list_of(const struct wm_ncu_samples *samples, const char *name)
{
    int64_t number = wm_index_find(samples->by_name, name);
    return number ? &samples->lists[number - 1] : NULL;
}

static struct wm_points take_points(struct wm_ncu_list *list)
{
    struct wm_points points = {0};
    if (list) {
        points = list->points;
        list->points = (struct wm_points){0};
    }
    return points;
}

/* Of a metric that each group has under a name of its own. */
static struct wm_points take_numbered(struct wm_ncu_samples *samples, const char *stem,
                                      size_t group)
{
    char name[64];
    snprintf(name, sizeof(name), "%s_%zu", stem, group);
    return take_points(list_of(samples, name));
}

/* Of a metric that has a value for each group, or one for all. NaN where it is absent. */
static double setting_of(const struct wm_ncu_samples *samples, const char *name, size_t group)
{
    const struct wm_ncu_list *list = list_of(samples, name);
    return !list ? NAN : group < list->points.count ? list->points.items[group].value : list->total;
}

static int64_t interval_of(const struct wm_ncu_samples *samples, size_t group, size_t count)
{
    const double longest_seconds = 100;
    double seconds = setting_of(samples, "profiler__pmsampler_interval_time", group);
    if (!(seconds > 0))
        seconds = setting_of(samples, WM_DURATION_COUNTER, SIZE_MAX) / (double)count;
    return seconds > 1e-9 && seconds < longest_seconds ? llround(seconds * 1e9) : 1;
}

static void add_series(struct wm_ncu_samples *samples, struct wm_ncu_pass *pass, size_t group,
                       struct wm_ncu_list *list)
{
    if (!list || !list->points.count || !wm_ncu_is_sampled(list->name))
        return;
    struct wm_points points = take_points(list);
    bool is_timed = points.items[0].key >= 0;
    if (!pass->timeline.interval_ns && (!is_timed || points.count == 1))
        pass->timeline.interval_ns = interval_of(samples, group, points.count);
    for (size_t i = 0; !is_timed && i < points.count; i++)
        points.items[i].key = (int64_t)(i + 1) * pass->timeline.interval_ns;

    struct wm_ncu_facts facts = wm_ncu_facts_of(list->name);
    struct wm_foreign_metric series = {.name = list->name,
                                       .unit = *facts.unit ? facts.unit : list->unit};
    char *counter = !is_timed || list->scale > 1
                        ? wm_ncu_mark_sampled(&series, is_timed ? ROUNDED_NOTE : UNTIMED_NOTE)
                        : NULL;
    wm_ncu_pass_add(pass, &series, points);
    free(counter);
    free(facts.unit);
}

static void store_group(struct wm_ncu_samples *samples, struct wm_builder *builder,
                        struct wm_timeline timeline, size_t group, const char *names)
{
    struct wm_ncu_pass pass = {
        .timeline = timeline,
        .starts = take_numbered(samples, "profiler__timestamp_workload_start", group),
        .ends = take_numbered(samples, "profiler__timestamp_workload_end", group),
        .switches = take_numbered(samples, "profiler__pmsampler_ctxsw", group),
        .has_dropped = setting_of(samples, "profiler__pmsampler_dropped_samples", group) > 0};
    struct wm_strings members = {0};
    wm_strings_split(&members, names, ",");
    for (size_t i = 0; i < members.count; i++)
        add_series(samples, &pass, group, list_of(samples, members.items[i]));
    wm_strings_clear(&members);
    wm_ncu_pass_store(&pass, builder);
}

void wm_ncu_samples_store(struct wm_ncu_samples *samples, struct wm_builder *builder, int gpu,
                          int64_t launch)
{
    const struct wm_timeline timeline = {.gpu = gpu, .launch = launch};
    int64_t listing = wm_index_find(samples->by_name, GROUPS);
    const struct wm_strings groups =
        listing ? samples->lists[listing - 1].groups : (struct wm_strings){0};
    for (size_t i = 0; i < MIN(groups.count, WM_NCU_MOST_PASSES); i++)
        store_group(samples, builder, timeline, i, groups.items[i]);
    /* Where no group lists a series, only a launch with a single trace tells which is its own. */
    bool has_one_group = !wm_index_find(samples->by_name, "profiler__pmsampler_ctxsw_1");
    struct wm_strings strays = {0};
    for (size_t i = 0; i < samples->count; i++)
        if (samples->lists[i].points.count && wm_ncu_is_sampled(samples->lists[i].name))
            wm_strings_add(&strays, samples->lists[i].name);
    char *all = has_one_group && strays.count ? wm_strings_join(&strays, ",") : NULL;
    if (all)
        store_group(samples, builder, timeline, 0, all);
    for (size_t i = 0; !all && i < strays.count; i++)
        store_group(samples, builder, timeline, SIZE_MAX, strays.items[i]);
    free(all);
    wm_strings_clear(&strays);
    wm_ncu_samples_clear(samples);
}

void wm_ncu_samples_clear(struct wm_ncu_samples *samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        free(samples->lists[i].name);
        free(samples->lists[i].unit);
        free(samples->lists[i].points.items);
        wm_strings_clear(&samples->lists[i].groups);
    }
    free(samples->lists);
    wm_index_clear(&samples->by_name);
    *samples = (struct wm_ncu_samples){0};
}
