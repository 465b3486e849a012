#include "library/counting.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvidia/explain.h"

enum {
    ONE_PASS,
    ALL_PASSES
};

static bool prepare_set(struct wm_counting *counting, struct wm_counter_set *set,
                        const struct wm_strings *names, struct wm_fault *fault)
{
    const struct wm_binding *binding = counting->binding;
    if (!wm_setup_build(&set->setup, binding->cupti, binding->device.chip,
                        (const char *const *)names->items, names->count, true, fault))
        return false;
    counting->passes = set->setup.passes;
    return wm_batch_reader_open(&set->reader, binding->cupti, binding->device.chip, names,
                                counting->regions->request, fault);
}

/* The group of one pass that serves the earliest metric, apart from the duration. */
static const struct wm_group *first_group(const struct wm_request *request,
                                          const struct wm_plan *plan)
{
    for (size_t i = 0; i < request->counter_count; i++) {
        const char *name = request->counters[i].name;
        for (size_t j = 0; strcmp(name, WM_DURATION_COUNTER) != 0 && j < plan->group_count; j++)
            if (plan->groups[j].passes == 1 &&
                wm_strings_find(&plan->groups[j].counters, name) >= 0)
                return &plan->groups[j];
    }
    return &plan->groups[0];
}

static bool prepare_sets(struct wm_counting *counting, const struct wm_plan *plan,
                         struct wm_fault *fault)
{
    struct wm_strings all = {0};
    wm_request_counter_names(counting->regions->request, &all);
    const struct wm_group *first = first_group(counting->regions->request, plan);
    bool prepared =
        prepare_set(counting, &counting->sets[ONE_PASS], &first->counters, fault) &&
        (plan->group_count == 1 || prepare_set(counting, &counting->sets[ALL_PASSES], &all, fault));
    wm_strings_clear(&all);
    return prepared;
}

static bool close_batch(struct wm_counting *counting, struct wm_fault *fault)
{
    if (!counting->batcher.open)
        return true;
    struct wm_batch_reader *reader = &counting->set->reader;
    const struct wm_bytes *image = wm_batcher_close(&counting->batcher, fault);
    if (!image || !wm_evaluator_load(reader->evaluator, image->data, image->size, fault))
        return false;
    double values[WM_MAX_COUNTERS];
    for (size_t range = 0; range < counting->batcher.ranges; range++) {
        if (!wm_batch_reader_read(reader, range, values, fault))
            return false;
        wm_regions_add_stretch(counting->regions, counting->stretches[range], values);
    }
    counting->batcher.ranges = 0;
    return true;
}

/* Leaves a batch of this set open, with room for a stretch. */
static bool make_room(struct wm_counting *counting, struct wm_counter_set *set,
                      struct wm_fault *fault)
{
    if (wm_batcher_accepts(&counting->batcher, &set->setup, WM_METHOD_RANGE))
        return true;
    if (!close_batch(counting, fault))
        return false;
    counting->set = set;
    struct wm_session_options options = {.method = WM_METHOD_RANGE,
                                         .capacity = counting->capacity,
                                         .roomy = true,
                                         .pass = WM_EVERY_PASS};
    return wm_batcher_open(&counting->batcher, &set->setup, options, &set->setup, NULL, fault);
}

static bool wait_for_streams(const struct wm_counting *counting, struct wm_fault *fault)
{
    return !counting->waits || wm_context_synchronize(fault);
}

static bool begin_stretch(struct wm_counting *counting, size_t region, struct wm_fault *fault)
{
    counting->stretches[counting->batcher.ranges++] = region;
    wm_graph_watch_take(counting->graphs);
    counting->in_stretch = wm_batch_before_launch(counting->batcher.session, fault);
    return counting->in_stretch;
}

static bool end_stretch(struct wm_counting *counting, struct wm_fault *fault)
{
    if (!counting->in_stretch)
        return true;
    counting->in_stretch = false;
    if (wm_graph_watch_take(counting->graphs))
        wm_regions_note_graph(counting->regions, counting->stretches[counting->batcher.ranges - 1]);
    return wm_batch_after_launch(counting->batcher.session, fault);
}

static void void_batch(struct wm_counting *counting, size_t region, const struct wm_problem *why)
{
    for (size_t i = 0; i < counting->batcher.ranges; i++)
        wm_regions_fail(counting->regions, counting->stretches[i], why);
    if (region)
        wm_regions_fail(counting->regions, region, why);
    counting->batcher.ranges = 0;
}

static void drop_batch(struct wm_counting *counting, size_t region, const struct wm_problem *why)
{
    struct wm_fault ignored;
    end_stretch(counting, &ignored);
    wm_batcher_end_session(&counting->batcher);
    void_batch(counting, region, why);
}

/* Every use of the GPU lies between these two. `region` is one that the work is for, or 0. */
static bool enter(struct wm_counting *counting, size_t region)
{
    if (!counting->obstacle.reason && wm_binding_push(counting->binding))
        return true;
    if (!counting->obstacle.reason)
        wm_fail(&counting->obstacle, WM_NOT_COLLECTED,
                "the session's CUDA context has been destroyed, or is the parent process's");
    void_batch(counting, region, &counting->obstacle);
    return false;
}

static bool leave(struct wm_counting *counting, size_t region, const struct wm_fault *fault)
{
    if (fault->result) {
        struct wm_problem problem = {0};
        wm_explain_fault(counting->binding->cupti, fault, WM_NOT_COLLECTED, &problem);
        drop_batch(counting, region, &problem);
        wm_problem_clear(&problem);
    }
    wm_context_pop();
    return !fault->result;
}

static void watch_graphs(struct wm_counting *counting)
{
    struct wm_regions *regions = counting->regions;
    bool needed = false;
    for (size_t i = 0; i < regions->request->counter_count; i++)
        needed |= wm_is_blind_to_graphs(&regions->request->counters[i]);
    struct wm_fault ignored;
    if (needed)
        counting->graphs =
            wm_graph_watch_open(counting->binding->cupti, counting->binding->context, &ignored);
    counting->graphs_unwatched = needed && !counting->graphs;
}

bool wm_counting_start(struct wm_counting *counting, const struct wm_plan *plan,
                       struct wm_problem *error)
{
    struct wm_fault fault;
    counting->batcher = (struct wm_batcher){.cupti = counting->binding->cupti,
                                            .context = counting->binding->context};
    counting->stretches = wm_alloc(counting->capacity, sizeof(*counting->stretches));
    if (!prepare_sets(counting, plan, &fault))
        return wm_explain_fault(counting->binding->cupti, &fault, WM_NOT_SCHEDULABLE, error);
    if (!enter(counting, 0))
        return true;
    watch_graphs(counting);
    bool started =
        wm_context_synchronize(&fault) && make_room(counting, &counting->sets[ONE_PASS], &fault);
    wm_context_pop();
    return started || wm_explain_fault(counting->binding->cupti, &fault, WM_NOT_COLLECTED, error);
}

void wm_counting_stop(struct wm_counting *counting)
{
    /* Where the context is gone, ending its session would crash, so that is left behind. */
    if (counting->batcher.session && wm_binding_push(counting->binding)) {
        struct wm_fault ignored;
        end_stretch(counting, &ignored);
        wm_batcher_end_session(&counting->batcher);
        wm_context_pop();
    }
    if (counting->binding->pid == getpid())
        wm_graph_watch_close(counting->graphs);
    for (size_t i = 0; i < WM_COUNT_OF(counting->sets); i++) {
        wm_setup_clear(&counting->sets[i].setup);
        wm_batch_reader_close(&counting->sets[i].reader);
    }
    free(counting->stretches);
    wm_problem_clear(&counting->obstacle);
}

void wm_counting_switch(struct wm_counting *counting, size_t region)
{
    struct wm_fault fault = {0};
    if (!enter(counting, region))
        return;
    if (wait_for_streams(counting, &fault) && end_stretch(counting, &fault) && region &&
        make_room(counting, &counting->sets[ONE_PASS], &fault))
        begin_stretch(counting, region, &fault);
    leave(counting, region, &fault);
}

bool wm_counting_begin_pass(struct wm_counting *counting, size_t region, size_t pass)
{
    struct wm_fault fault = {0};
    if (!enter(counting, region))
        return false;
    struct wm_counter_set *set =
        &counting->sets[counting->sets[ALL_PASSES].reader.count ? ALL_PASSES : ONE_PASS];
    /* Each pass repeats the batch's one stretch. */
    if (pass > 0)
        counting->batcher.ranges = 0;
    if (wait_for_streams(counting, &fault) &&
        (pass > 0 ? wm_batch_next_pass(counting->batcher.session, &fault)
                  : make_room(counting, set, &fault)))
        begin_stretch(counting, region, &fault);
    return leave(counting, region, &fault);
}

bool wm_counting_end_pass(struct wm_counting *counting, size_t pass)
{
    struct wm_fault fault = {0};
    if (!enter(counting, 0))
        return false;
    if (wait_for_streams(counting, &fault) && end_stretch(counting, &fault) && pass > 0 &&
        pass + 1 == counting->passes)
        close_batch(counting, &fault);
    return leave(counting, 0, &fault);
}

void wm_counting_cancel(struct wm_counting *counting, const struct wm_problem *why)
{
    if (counting->passes == 1) {
        wm_regions_fail(counting->regions, counting->stretches[counting->batcher.ranges - 1], why);
        wm_counting_end_pass(counting, 0);
    } else if (enter(counting, 0)) {
        /* Only a new session starts at the first pass again. */
        drop_batch(counting, 0, why);
        wm_context_pop();
    }
}

void wm_counting_flush(struct wm_counting *counting)
{
    struct wm_fault fault = {0};
    if (!counting->batcher.ranges || !enter(counting, 0))
        return;
    close_batch(counting, &fault);
    leave(counting, 0, &fault);
}
