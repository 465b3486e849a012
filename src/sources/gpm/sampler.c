/* Samples NVML's GPM metrics, which need neither CUPTI nor the counters. */
#include "sources/sampler.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/units.h"
#include "nvidia/explain.h"
#include "nvidia/nvml_abi.h"
#include "nvidia/nvml_gpm.h"
#include "platform/preflight.h"
#include "sources/gpm/plan.h"

/* NVML refreshes its readings every 100 ms, and wants ours further apart than that. */
#define SHORTEST_SAMPLE (110 * WM_MILLISECOND)
#define SHORTEST_INTERVAL (200 * WM_MILLISECOND)
#define POLL (20 * WM_MILLISECOND)

struct gpm_sampler {
    struct wm_sampler base;
    struct wm_gpm_meter *meter;
    unsigned *ids;
    double *scales;
    double *values;
    bool *told_of_refusal;
    bool told_of_fault;
    /* Not yet handed over. */
    struct wm_problem coarser;
    /* By wm_now. */
    uint64_t read_at;
    uint64_t due;
    /* By the clock of the samples. */
    int64_t sampled_until;
};

static void hand_over(struct wm_problem *finding, const struct wm_sample_sink *sink)
{
    if (finding->reason)
        sink->finding(sink->argument, finding);
    wm_problem_clear(finding);
}

static void convert(struct gpm_sampler *sampler, const struct wm_sample_sink *sink)
{
    const struct wm_request *request = &sampler->base.timeline.request;
    for (size_t i = 0; i < request->counter_count; i++) {
        sampler->values[i] *= sampler->scales[i];
        if (!isnan(sampler->values[i]) || sampler->told_of_refusal[i])
            continue;
        sampler->told_of_refusal[i] = true;
        struct wm_problem problem = {0};
        wm_fail(&problem, WM_NOT_COLLECTED, "NVML's GPM gave no value for %s on GPU %d",
                request->counters[i].name, sampler->base.timeline.gpu);
        hand_over(&problem, sink);
    }
}

static void take_sample(struct gpm_sampler *sampler, const struct wm_sample_sink *sink)
{
    struct wm_fault fault;
    enum wm_gpm_reading reading = wm_gpm_meter_read(sampler->meter, sampler->values, &fault);
    sampler->read_at = wm_now();
    int64_t start = sampler->sampled_until, end = wm_real_time();
    /* The clock was set back. */
    if (end <= start)
        return;
    sampler->sampled_until = end;
    if (reading == WM_GPM_READ) {
        convert(sampler, sink);
        sink->sample(sink->argument, start, end, sampler->values);
        return;
    }
    sink->gap(sink->argument, end, "NVML gave no reading");
    if (reading == WM_GPM_FAILED && !sampler->told_of_fault) {
        sampler->told_of_fault = true;
        struct wm_problem problem = {0};
        wm_explain_fault(NULL, &fault, WM_SAMPLES_LOST, &problem);
        hand_over(&problem, sink);
    }
}

static void poll_sampler(struct wm_sampler *base, const struct wm_sample_sink *sink)
{
    struct gpm_sampler *sampler = (struct gpm_sampler *)base;
    hand_over(&sampler->coarser, sink);
    if (wm_now() < sampler->due)
        return;
    take_sample(sampler, sink);
    sampler->due = MAX(sampler->due + (uint64_t)base->timeline.interval_ns,
                       sampler->read_at + SHORTEST_SAMPLE);
}

static void close_sampler(struct wm_sampler *base, const struct wm_sample_sink *sink)
{
    struct gpm_sampler *sampler = (struct gpm_sampler *)base;
    if (sink) {
        hand_over(&sampler->coarser, sink);
        /* The program's last moments are worth a short wait. */
        for (uint64_t age; (age = wm_now() - sampler->read_at) < SHORTEST_SAMPLE;)
            wm_sleep(SHORTEST_SAMPLE - age);
        take_sample(sampler, sink);
    }
    wm_gpm_meter_close(sampler->meter);
    wm_problem_clear(&sampler->coarser);
    wm_request_clear(&base->timeline.request);
    json_decref(base->info);
    free(base->timeline.source);
    free(sampler->ids);
    free(sampler->scales);
    free(sampler->values);
    free(sampler->told_of_refusal);
    free(sampler);
}

static struct gpm_sampler *create(const struct wm_device *device,
                                  const struct wm_sampler_options *options)
{
    struct gpm_sampler *sampler = wm_alloc(1, sizeof(*sampler));
    struct wm_sampler *base = &sampler->base;
    uint64_t interval = MAX(options->interval_ns, SHORTEST_INTERVAL);
    *base = (struct wm_sampler){
        .timeline = {wm_strdup("gpm"), device->ordinal, .interval_ns = (int64_t)interval},
        .info = wm_device_info(device),
        .poll_ns = POLL,
        .poll = poll_sampler,
        .close = close_sampler};
    snprintf(base->device, sizeof(base->device), "%s", device->name);
    snprintf(base->chip, sizeof(base->chip), "%s", device->chip);
    snprintf(base->uuid, sizeof(base->uuid), "%s", device->uuid);

    /* Each cycle of the memory clock makes two transfers. */
    double peak =
        2e3 * device->attributes.memory_clock_khz * device->attributes.memory_bus_bits / 8;
    wm_gpm_plan(options, device->chip, peak, &base->timeline.request, &sampler->ids,
                &sampler->scales);
    sampler->values = wm_alloc(base->timeline.request.counter_count, sizeof(*sampler->values));
    sampler->told_of_refusal = wm_alloc(base->timeline.request.counter_count, sizeof(bool));
    if (interval > options->interval_ns)
        wm_fail(&sampler->coarser, WM_NOT_COLLECTED,
                "NVML's GPM takes a sample every %s, not every %s, and of the whole GPU",
                wm_format_quantity((double)interval / WM_SECOND, "s").text,
                wm_format_quantity((double)options->interval_ns / WM_SECOND, "s").text);
    return sampler;
}

struct wm_sampler *wm_gpm_open(int gpu, const char *uuid, const struct wm_sampler_options *options,
                               struct wm_problem *error)
{
    struct wm_device device;
    if (!wm_device_count(error) || !wm_device_describe(NULL, gpu, &device, error))
        return NULL;
    wm_name_chip(&device);
    struct gpm_sampler *sampler = create(&device, options);
    struct wm_fault fault;
    sampler->meter = wm_gpm_meter_open(uuid && *uuid ? uuid : device.uuid, sampler->ids,
                                       sampler->base.timeline.request.counter_count, &fault);
    if (!sampler->meter) {
        if (fault.result == WM_NVML_NOT_SUPPORTED)
            wm_fail(error, WM_UNSUPPORTED_PLATFORM,
                    "NVML has no GPM metrics for the %s; they begin with Hopper", device.name);
        else
            wm_explain_fault(NULL, &fault, WM_UNSUPPORTED_PLATFORM, error);
        close_sampler(&sampler->base, NULL);
        return NULL;
    }
    sampler->read_at = wm_now();
    sampler->due = sampler->read_at + (uint64_t)sampler->base.timeline.interval_ns;
    sampler->sampled_until = wm_real_time();
    return &sampler->base;
}
