#include "import/kineto/launches.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "import/builder/ncu_facts.h"
#include "import/builder/open_ranges.h"
#include "import/kineto/stacks.h"

#define DAY_NS (86400 * (int64_t)WM_SECOND)

enum {
    WARP_THREADS = 32
};

struct storing {
    struct wm_kineto_trace *trace;
    struct wm_open_ranges *ranges;
    size_t next_annotation;
    struct wm_kineto_stacks *stacks;
    /* Of the trace's first event. */
    int64_t origin_ns;
    /* For work whose call the trace lacks. */
    int pid;
    /* The context that was asked for last. */
    struct {
        int pid, device;
        int64_t id;
    } last;
};

static int compare(int64_t left, int64_t right)
{
    return (left > right) - (left < right);
}

static int by_correlation(const void *left, const void *right)
{
    const struct wm_kineto_call *a = left, *b = right;
    return a->correlation != b->correlation ? compare(a->correlation, b->correlation)
                                            : compare(a->time_ns, b->time_ns);
}

static int by_start(const void *left, const void *right)
{
    const struct wm_kineto_annotation *a = left, *b = right;
    return a->start_ns != b->start_ns ? compare(a->start_ns, b->start_ns)
                                      : compare(b->end_ns, a->end_ns);
}

static int64_t call_time(const struct wm_kineto_call *calls, const struct wm_kineto_work *work)
{
    return calls && work->call ? calls[work->call - 1].time_ns : work->start_ns;
}

static int by_call_time(const void *left, const void *right, void *calls)
{
    const struct wm_kineto_work *a = left, *b = right;
    int order = compare(call_time(calls, a), call_time(calls, b));
    return order ? order : compare(a->start_ns, b->start_ns);
}

/* In traces that were merged, several processes have used one number. The last call wins that came
 * before the work. */
static uint32_t find_call(const struct wm_kineto_trace *trace, const struct wm_kineto_work *work)
{
    const struct wm_kineto_call wanted = {.time_ns = work->start_ns,
                                          .correlation = work->correlation};
    size_t low = 0, high = MIN(trace->call_count, UINT32_MAX - 1);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_correlation(&trace->calls[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    /* The GPU's clock may be a little ahead of the host's. */
    for (size_t number = MAX(low, 1); number <= low + 1 && number <= trace->call_count; number++)
        if (trace->calls[number - 1].correlation == work->correlation)
            return (uint32_t)number;
    return 0;
}

/* CUPTI gives the start 0 to work whose time it lost. */
static void drop_untimed(struct wm_kineto_trace *trace)
{
    int64_t latest_ns = 0;
    for (size_t i = 0; i < trace->work_count; i++)
        latest_ns = MAX(latest_ns, trace->work[i].start_ns);
    size_t kept = 0;
    for (size_t i = 0; i < trace->work_count; i++)
        if (trace->work[i].start_ns || latest_ns < DAY_NS)
            trace->work[kept++] = trace->work[i];
    trace->untimed += trace->work_count - kept;
    trace->work_count = kept;
}

static void put_in_order(struct wm_kineto_trace *trace)
{
    if (trace->call_count)
        qsort(trace->calls, trace->call_count, sizeof(*trace->calls), by_correlation);
    if (trace->annotation_count)
        qsort(trace->annotations, trace->annotation_count, sizeof(*trace->annotations), by_start);
    for (size_t i = 0; i < trace->work_count; i++)
        trace->work[i].call = find_call(trace, &trace->work[i]);
    if (trace->work_count)
        qsort_r(trace->work, trace->work_count, sizeof(*trace->work), by_call_time, trace->calls);
}

static void store_figure(struct wm_builder *builder, const char *key, int figure)
{
    if (figure > 0)
        wm_writer_set_info(wm_builder_writer(builder), key, "%d", figure);
}

static int64_t context_of(struct storing *storing, int pid, int id)
{
    struct wm_kineto_trace *trace = storing->trace;
    if (storing->last.id && storing->last.pid == pid && storing->last.device == id)
        return storing->last.id;
    struct wm_kineto_device device = {0};
    for (size_t i = 0; i < trace->device_count; i++)
        if (trace->devices[i].id == id)
            device = trace->devices[i];
    if (!storing->last.id) {
        store_figure(trace->builder, "sm_count", device.sm_count);
        store_figure(trace->builder, "max_threads_per_sm", device.threads_per_sm);
    }
    /* AMD's GPUs have versions that look like compute capabilities. */
    bool is_cuda = device.major && (!device.warp_size || device.warp_size == WARP_THREADS) &&
                   !(device.name && wm_starts_with(device.name, "AMD"));
    char capability[32];
    snprintf(capability, sizeof(capability), "%d.%d", device.major, device.minor);
    storing->last.pid = pid;
    storing->last.device = id;
    return storing->last.id = wm_builder_context(trace->builder, trace->host, pid, id, device.name,
                                                 is_cuda ? capability : NULL);
}

static void open_annotations(struct storing *storing, int64_t time_ns)
{
    const struct wm_kineto_trace *trace = storing->trace;
    for (; storing->next_annotation < trace->annotation_count; storing->next_annotation++) {
        const struct wm_kineto_annotation *each = &trace->annotations[storing->next_annotation];
        if (each->start_ns > time_ns)
            return;
        struct wm_foreign_range range = {.name = each->name,
                                         .span = {.pid = each->pid,
                                                  .thread = each->thread,
                                                  .start_ns = trace->base_ns + each->start_ns,
                                                  .end_ns = trace->base_ns + each->end_ns}};
        wm_open_ranges_add(storing->ranges, &range, wm_kineto_main_thread(trace, each->pid));
    }
}

static void store_work(struct storing *storing, const struct wm_kineto_work *work)
{
    const struct wm_kineto_trace *trace = storing->trace;
    const struct wm_kineto_call *call = work->call ? &trace->calls[work->call - 1] : NULL;
    struct wm_launch launch = {
        .kernel = work->kernel,
        .context = context_of(storing, call ? call->pid : storing->pid, work->device),
        .time_ns = call_time(trace->calls, work) - storing->origin_ns,
        .shape = work->shape,
        .start_ns = trace->base_ns + work->start_ns,
        .end_ns = trace->base_ns + work->end_ns,
        .stream = work->stream};
    if (call) {
        launch.called_ns = trace->base_ns + call->time_ns;
        launch.site = wm_kineto_site_of(storing->stacks, call);
        open_annotations(storing, call->time_ns);
        launch.range = wm_open_ranges_at(storing->ranges, call->pid, call->thread,
                                         wm_kineto_main_thread(trace, call->pid),
                                         trace->base_ns + call->time_ns);
    }
    wm_builder_set_duration(trace->builder, (double)(work->end_ns - work->start_ns) / 1e9);
    wm_builder_add_launch(trace->builder, &launch);
}

static void store_counted(struct storing *storing, const struct wm_kineto_counted *counted)
{
    struct wm_builder *builder = storing->trace->builder;
    for (size_t i = 0; i < counted->counters.count; i++) {
        const char *name = counted->counters.items[i];
        struct wm_ncu_facts facts = wm_ncu_facts_of(name);
        size_t metric = wm_builder_metric(
            builder, &(struct wm_foreign_metric){.name = name, .unit = facts.unit});
        wm_builder_set(builder, metric, counted->values[i] * facts.scale);
        free(facts.unit);
    }
    wm_builder_add_launch(
        builder,
        &(struct wm_launch){.kernel = wm_builder_kernel(builder, counted->name),
                            .context = context_of(storing, storing->pid, counted->device)});
}

static int64_t origin_of(const struct wm_kineto_trace *trace)
{
    int64_t origin_ns =
        trace->annotation_count ? trace->annotations->start_ns : WM_KINETO_LATEST_NS;
    return trace->work_count ? MIN(origin_ns, call_time(trace->calls, trace->work)) : origin_ns;
}

/* A trace with no base counts from 1970, unless it was made up. */
static void store_start(const struct storing *storing)
{
    const int64_t year_2010_ns = 1262304000 * (int64_t)WM_SECOND;
    int64_t start_ns = storing->trace->base_ns + storing->origin_ns;
    if (start_ns > year_2010_ns && storing->origin_ns < WM_KINETO_LATEST_NS)
        wm_builder_set_start(storing->trace->builder, start_ns);
}

void wm_kineto_store(struct wm_kineto_trace *trace)
{
    drop_untimed(trace);
    put_in_order(trace);
    struct storing storing = {.trace = trace,
                              .ranges = wm_open_ranges_create(wm_builder_writer(trace->builder)),
                              .stacks = wm_kineto_stacks_open(trace),
                              .origin_ns = origin_of(trace),
                              .pid = trace->call_count ? trace->calls->pid : 0};
    store_start(&storing);
    for (size_t i = 0; i < trace->work_count; i++)
        store_work(&storing, &trace->work[i]);
    for (size_t i = 0; !trace->kernels && i < trace->counted_count; i++)
        store_counted(&storing, &trace->counted[i]);
    open_annotations(&storing, INT64_MAX);
    wm_kineto_stacks_close(storing.stacks);
    wm_open_ranges_close(storing.ranges, 0);
}
