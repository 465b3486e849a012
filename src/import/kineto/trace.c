#include "import/kineto/trace.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define STEP "ProfilerStep"
#define MODULE "nn.Module: "
#define BACKWARD "autograd::engine::evaluate_function: "
#define DIGITS "0123456789"

enum {
    MOST_DEVICES = 256
};

static const char *keep(struct wm_kineto_trace *trace, const char *text)
{
    int64_t *number = wm_index_at(&trace->by_text, text);
    if (!*number) {
        wm_strings_add(&trace->texts, text);
        *number = (int64_t)trace->texts.count;
    }
    return trace->texts.items[*number - 1];
}

static int id_of(int64_t number)
{
    return (int)(number & INT_MAX);
}

static bool has_times(const struct wm_kineto_event *event)
{
    return event->start_ns >= 0 && event->duration_ns >= 0 &&
           event->duration_ns < WM_KINETO_LATEST_NS - event->start_ns;
}

static void add_work(struct wm_kineto_trace *trace, const struct wm_kineto_event *event,
                     int64_t (*kernel_of)(struct wm_builder *, const char *))
{
    if (!has_times(event)) {
        trace->untimed++;
        return;
    }
    *WM_APPEND(trace->work, trace->work_count) = (struct wm_kineto_work){
        .start_ns = event->start_ns,
        .end_ns = event->start_ns + event->duration_ns,
        .correlation = event->correlation,
        .kernel =
            (uint32_t)kernel_of(trace->builder, *event->name ? event->name : "(unnamed kernel)"),
        .stream = (uint32_t)event->stream,
        .device = id_of(event->device),
        .shape = event->shape};
}

static void add_kernel(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    trace->kernels++;
    add_work(trace, event, wm_builder_kernel);
}

static void add_copy(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    add_work(trace, event, wm_builder_copy);
}

ptrdiff_t wm_kineto_find_thread(const struct wm_kineto_trace *trace, int pid, int id)
{
    for (size_t i = trace->thread_count; i-- > 0;)
        if (trace->threads[i].id == id && trace->threads[i].pid == pid)
            return (ptrdiff_t)i;
    return -1;
}

/* "nn.Module: Linear_0" is the first of its class, and "train.py(12): main" a function. */
static struct wm_site place_of(enum wm_site_kind kind, const char *name)
{
    if (kind == WM_SITE_OP && wm_starts_with(name, BACKWARD))
        return (struct wm_site){.kind = WM_SITE_BACKWARD,
                                .name = wm_strdup(name + strlen(BACKWARD))};
    if (kind == WM_SITE_PYTHON && wm_starts_with(name, MODULE)) {
        name += strlen(MODULE);
        const char *end = strrchr(name, '_');
        bool is_numbered = end && end[1] && !end[1 + strspn(end + 1, DIGITS)];
        return (struct wm_site){
            .kind = WM_SITE_MODULE,
            .name = wm_strndup(name, is_numbered ? (size_t)(end - name) : strlen(name))};
    }
    const char *end = kind == WM_SITE_PYTHON ? strstr(name, "): ") : NULL;
    const char *line = end ? memrchr(name, '(', (size_t)(end - name)) : NULL;
    if (!line)
        return (struct wm_site){.kind = kind, .name = wm_strdup(name)};
    return (struct wm_site){.kind = kind,
                            .name = wm_strdup(end + strlen("): ")),
                            .file = wm_strndup(name, (size_t)(line - name)),
                            .line = (uint32_t)strtoul(line + 1, NULL, 10)};
}

static void add_frame(struct wm_kineto_trace *trace, const struct wm_kineto_event *event,
                      enum wm_site_kind kind, const char *name)
{
    ptrdiff_t thread = wm_kineto_find_thread(trace, id_of(event->pid), id_of(event->thread));
    if (!has_times(event) || (thread < 0 && trace->thread_count == WM_KINETO_MOST_THREADS))
        return;
    if (thread < 0) {
        thread = (ptrdiff_t)trace->thread_count;
        *WM_APPEND(trace->threads, trace->thread_count) =
            (struct wm_kineto_thread){id_of(event->pid), id_of(event->thread)};
    }
    int64_t *number = wm_index_at(&trace->places_by_name, name);
    if (!*number) {
        *WM_APPEND(trace->places, trace->place_count) = place_of(kind, name);
        *number = (int64_t)trace->place_count;
    }
    *WM_APPEND(trace->frames, trace->frame_count) = (struct wm_kineto_frame){
        .start_ns = event->start_ns,
        .end_ns = event->start_ns + event->duration_ns,
        .place = (uint32_t)*number - 1,
        .thread = (unsigned)thread % WM_KINETO_MOST_THREADS,
        .sequence = (unsigned)event->sequence % (1 << WM_KINETO_SEQUENCE_BITS)};
}

/* The name of a built-in holds its object's address, and tells no line. */
static void add_python(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    if (!wm_starts_with(event->name, "<built-in "))
        add_frame(trace, event, WM_SITE_PYTHON, event->name);
}

static void add_call(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    trace->launch_calls += strstr(event->name, "Launch") && !strstr(event->name, "HostFunc");
    if (strstr(event->name, "Synchronize") ||
        (strstr(event->name, "Memcpy") && !strstr(event->name, "Async")))
        add_frame(trace, event, WM_SITE_SYNC, event->name);
    if (event->correlation && event->start_ns >= 0)
        *WM_APPEND(trace->calls, trace->call_count) = (struct wm_kineto_call){
            event->start_ns, event->correlation, id_of(event->pid), id_of(event->thread)};
}

/* Without their numbers, the steps are one range, which two traces have in common. */
static void add_annotation(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    bool is_step = wm_starts_with(event->name, STEP "#");
    if (!has_times(event))
        return;
    /* It shows a wait for data even in a trace with no stacks. */
    if (wm_starts_with(event->name, "enumerate(DataLoader)#"))
        add_frame(trace, event, WM_SITE_PYTHON, "torch/utils/data/dataloader.py(0): __next__");
    if (is_step)
        trace->stepping_thread = id_of(event->thread);
    *WM_APPEND(trace->annotations, trace->annotation_count) = (struct wm_kineto_annotation){
        event->start_ns, event->start_ns + event->duration_ns,
        is_step ? STEP : keep(trace, *event->name ? event->name : "(unnamed)"), id_of(event->pid),
        id_of(event->thread)};
}

/* Before PyTorch 1.12, a step was an operator. */
static void add_operator(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    trace->operators++;
    if (wm_starts_with(event->name, STEP "#"))
        add_annotation(trace, event);
    else
        add_frame(trace, event, WM_SITE_OP, event->name);
}

static void add_counted(struct wm_kineto_trace *trace, const struct wm_kineto_event *event)
{
    struct wm_kineto_counted *counted = WM_APPEND(trace->counted, trace->counted_count);
    counted->name = keep(trace, event->name);
    counted->device = id_of(event->pid);
    counted->values = wm_alloc(event->counters.count, sizeof(*counted->values));
    for (size_t i = 0; i < event->counters.count; i++) {
        wm_strings_add(&counted->counters, event->counters.items[i]);
        counted->values[i] = event->values[i];
    }
}

static void take_event(void *state, const struct wm_kineto_event *event)
{
    /* With those of older releases. */
    static const struct {
        const char *category;
        void (*add)(struct wm_kineto_trace *, const struct wm_kineto_event *);
    } takers[] = {
        {"cpu_op", add_operator},
        {"python_function", add_python},
        {"cuda_runtime", add_call},
        {"kernel", add_kernel},
        {"cuda_driver", add_call},
        {"gpu_memcpy", add_copy},
        {"gpu_memset", add_copy},
        {"user_annotation", add_annotation},
        {"cuda_profiler_range", add_counted},
        {"Operator", add_operator},
        {"Runtime", add_call},
        {"Memcpy", add_copy},
        {"Memset", add_copy},
    };
    for (size_t i = 0; i < WM_COUNT_OF(takers); i++)
        if (strcasecmp(takers[i].category, event->category) == 0) {
            takers[i].add(state, event);
            return;
        }
}

static void describe_device(struct wm_kineto_trace *trace, size_t index, const char *key,
                            const char *value)
{
    while (trace->device_count <= index) {
        int id = (int)trace->device_count;
        WM_APPEND(trace->devices, trace->device_count)->id = id;
    }
    struct wm_kineto_device *device = &trace->devices[index];
    const struct {
        const char *key;
        int *number;
    } numbers[] = {{"id", &device->id},
                   {"computeMajor", &device->major},
                   {"computeMinor", &device->minor},
                   {"warpSize", &device->warp_size},
                   {"numSms", &device->sm_count},
                   {"maxThreadsPerMultiprocessor", &device->threads_per_sm}};
    for (size_t i = 0; i < WM_COUNT_OF(numbers); i++)
        if (strcmp(numbers[i].key, key) == 0)
            *numbers[i].number = id_of(strtoll(value, NULL, 10));
    if (strcmp(key, "name") == 0 && !device->name)
        device->name = wm_strdup(value);
}

static void take_fact(void *state, const char *top, size_t index, const char *key,
                      const char *value)
{
    struct wm_kineto_trace *trace = state;
    int64_t number = strtoll(value, NULL, 10);
    if (strcmp(top, "deviceProperties") == 0 && index < MOST_DEVICES) {
        describe_device(trace, index, key, value);
    } else if (strcmp(top, "distributedInfo") == 0 && number >= 0) {
        if (strcmp(key, "rank") == 0 || strcmp(key, "world_size") == 0)
            wm_writer_set_info(wm_builder_writer(trace->builder), *key == 'r' ? "rank" : "ranks",
                               "%d", id_of(number));
    } else if (strcmp(top, "baseTimeNanoseconds") == 0) {
        trace->base_ns = number > 0 && number < WM_KINETO_LATEST_NS ? number : 0;
    } else if (strcmp(top, "host_name") == 0 && !trace->host) {
        trace->host = wm_strdup(value);
    } else if (strcmp(top, "ERROR") == 0 || strcmp(top, "WARNING") == 0) {
        wm_messages_add(&trace->messages, value);
    }
}

struct wm_kineto_progress wm_kineto_read(struct wm_kineto_trace *trace, FILE *file)
{
    return wm_kineto_stream(file, &(struct wm_kineto_handler){trace, take_event, take_fact});
}

void wm_kineto_clear(struct wm_kineto_trace *trace)
{
    for (size_t i = 0; i < trace->counted_count; i++) {
        wm_strings_clear(&trace->counted[i].counters);
        free(trace->counted[i].values);
    }
    for (size_t i = 0; i < trace->device_count; i++)
        free(trace->devices[i].name);
    for (size_t i = 0; i < trace->place_count; i++) {
        free(trace->places[i].name);
        free(trace->places[i].file);
    }
    free(trace->places);
    wm_index_clear(&trace->places_by_name);
    free(trace->frames);
    free(trace->threads);
    free(trace->work);
    free(trace->calls);
    free(trace->annotations);
    free(trace->counted);
    free(trace->devices);
    free(trace->host);
    wm_messages_clear(&trace->messages);
    wm_strings_clear(&trace->texts);
    wm_index_clear(&trace->by_text);
}
