#include "compare/sketch.h"

#include "base/index.h"

#define MILLISECOND INT64_C(1000000)

static struct wm_writer *writer;
static struct wm_index *kernels;
static int64_t context;

/* Adds a counter, with the unit that its name suggests, and its metric. */
static void add_counter(struct wm_request *request, const char *item)
{
    const char *equals = strchr(item, '='), *name = equals ? equals + 1 : item;
    bool is_time = strcmp(name, TIME) == 0;
    bool is_percent = strstr(name, "pct") || wm_ends_with(name, "_active") || strstr(name, "effic");
    bool is_level = wm_ends_with(name, "utilization");
    const char *unit = is_time ? "s" : is_percent ? "%" : strstr(name, "bytes") ? "B" : "";
    *WM_APPEND(request->counters, request->counter_count) =
        (struct wm_counter){wm_strdup(name), wm_strdup(unit), 1,
                            is_percent || is_level ? WM_COMBINE_MEAN : WM_COMBINE_SUM};
    *WM_APPEND(request->metrics, request->metric_count) = (struct wm_metric){
        .request = is_time ? wm_strdup("duration") : wm_strndup(item, strcspn(item, "=")),
        .formula = wm_strdup(name),
        .unit = wm_strdup(unit)};
}

struct wm_writer *begin(const char *path, const char *info, const char *counters)
{
    struct wm_strings words = {0};
    struct wm_request request = {0};
    remove(path);
    wm_strings_split(&words, counters, " ");
    for (size_t i = 0; i < words.count; i++)
        add_counter(&request, words.items[i]);
    wm_strings_clear(&words);
    writer = wm_writer_create_scratch(path, &request, &(struct wm_problem){0});
    assert_non_null(writer);
    wm_request_clear(&request);

    wm_strings_split(&words, info, " =");
    for (size_t i = 0; i + 1 < words.count; i += 2)
        wm_writer_set_info(writer, words.items[i], "%s", words.items[i + 1]);
    wm_strings_clear(&words);
    context = 0;
    return writer;
}

void as_rank(const char *rank, const char *host)
{
    context = wm_writer_add_context(
        writer, &(struct wm_context){.pid = 1, .rank = (char *)rank, .host = (char *)host});
}

static void add(const char *kernel, struct wm_launch launch, const double *values)
{
    if (!context)
        as_rank(NULL, NULL);
    int64_t *id = wm_index_at(&kernels, kernel);
    if (!*id)
        *id = wm_writer_add_kernel(
            writer, &(struct wm_kernel){.name = (char *)kernel, .symbol = (char *)kernel});
    launch.kernel = *id;
    launch.context = context;
    wm_writer_add_values(writer, wm_writer_add_launch(writer, &launch), values);
}

void add_launches(const char *kernel, unsigned blocks, int count, const double *values)
{
    for (int i = 0; i < count; i++)
        add(kernel, (struct wm_launch){.shape = {{blocks, 1, 1}, {256, 1, 1}, 0}}, values);
}

void traced(const char *kernel, int start, int end)
{
    add(kernel, (struct wm_launch){.start_ns = start * MILLISECOND, .end_ns = end * MILLISECOND},
        &(double){(end - start) / 1e3});
}

void add_series(const char *counter, int count, const double *values)
{
    struct wm_timeline timeline = {.source = "pm", .interval_ns = MILLISECOND};
    add_counter(&timeline.request, counter);
    int64_t id = wm_writer_add_timeline(writer, &timeline);
    for (int i = 0; i < count; i++)
        wm_writer_add_sample(writer, id, i * MILLISECOND, (i + 1) * MILLISECOND, &values[i]);
    wm_request_clear(&timeline.request);
}

void end(void)
{
    wm_index_clear(&kernels);
    assert_true(wm_writer_close(writer, &(struct wm_problem){0}));
}

json_t *at(json_t *json, const char *path)
{
    struct wm_strings steps = {0};
    wm_strings_split(&steps, path, "/");
    json_t *found = json;
    for (size_t i = 0; i < steps.count; i++)
        found = json_is_array(found) ? json_array_get(found, strtoul(steps.items[i], NULL, 10))
                                     : json_object_get(found, steps.items[i]);
    wm_strings_clear(&steps);
    if (!found)
        fail_msg("no %s in %s", path, json_dumps(json, 0));
    return found;
}

void assert_text(json_t *json, const char *path, const char *expected)
{
    const char *text = json_string_value(at(json, path));
    if (!text || strcmp(text, expected) != 0)
        fail_msg("%s is not %s in %s", path, expected, json_dumps(json, 0));
}

void assert_number(json_t *json, const char *path, double expected)
{
    json_t *number = at(json, path);
    if (!json_is_number(number) ||
        fabs(json_number_value(number) - expected) > 1e-9 * fabs(expected))
        fail_msg("%s is not %.12g in %s", path, expected, json_dumps(json, 0));
}
