#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "catalog/catalog.h"
#include "library/counting.h"
#include "library/guard.h"
#include "library/read.h"
#include "wire/protocol.h"

enum {
    DEFAULT_BATCH = 128,
    LARGEST_BATCH = 4096,
    DEEPEST_NESTING = 64
};

struct warpmeter_session {
    struct wm_binding binding;
    struct wm_request request;
    struct wm_regions regions;
    struct wm_counting counting;
    uint64_t opened_at;
    /* The innermost open region, or 0. */
    size_t open;
    size_t depth;
    /* Inside the work of warpmeter_measure. */
    bool measuring;
};

/* The arguments and the outcome of one call. */
struct call {
    struct warpmeter_session *session;
    const char *text;
    const void *options;
    struct warpmeter_results *results;

    size_t region;
    size_t pass;
    bool counted;
    int work_result;
};

static size_t passes_of(struct wm_catalog *catalog, const struct wm_request *request)
{
    struct wm_strings names = {0};
    wm_request_counter_names(request, &names);
    size_t passes = wm_catalog_passes(catalog, &names);
    wm_strings_clear(&names);
    return passes;
}

/* Adds the duration, unless that takes a second pass, as it does beside SASS counters. */
static void resolve(struct wm_catalog *catalog, const char *metrics, struct wm_request *request)
{
    struct wm_request timed = {0};
    wm_resolve(catalog, "duration", &timed);
    wm_resolve(catalog, metrics, &timed);
    wm_resolve(catalog, metrics, request);
    if (passes_of(catalog, &timed) > 1 && passes_of(catalog, request) == 1) {
        wm_request_clear(&timed);
    } else {
        wm_request_clear(request);
        *request = timed;
    }
}

static bool plan_metrics(struct warpmeter_session *session, const char *metrics,
                         struct wm_plan *plan, struct wm_problem *error)
{
    struct wm_request *request = &session->request;
    struct wm_catalog *catalog = wm_catalog_open(
        session->binding.cupti, session->binding.device.chip, WM_MODE_KERNEL, error);
    if (!catalog)
        return false;
    resolve(catalog, metrics ? metrics : "@default", request);
    if (!request->counter_count)
        wm_problem_copy(error, &request->metrics[0].problem);
    else if (request->counter_count > WM_MAX_COUNTERS)
        wm_fail(error, WM_BAD_USAGE, "these metrics need %zu counters, and a session holds %d",
                request->counter_count, WM_MAX_COUNTERS);
    else
        wm_plan_groups(catalog, request, plan);
    wm_catalog_close(catalog);
    return !error->reason;
}

static bool open_session(void *argument, struct wm_problem *error)
{
    struct call *call = argument;
    struct warpmeter_session_options options;
    if (!wm_take_options(&options, sizeof(options), call->options, error))
        return false;
    if (options.batch > LARGEST_BATCH)
        return wm_fail(error, WM_BAD_USAGE, "a batch holds at most %d regions, not %zu",
                       LARGEST_BATCH, options.batch);
    struct warpmeter_session *session = call->session = wm_alloc(1, sizeof(*session));
    session->opened_at = wm_now();
    session->regions.request = &session->request;
    session->counting = (struct wm_counting){&session->binding, &session->regions,
                                             options.batch ? options.batch : DEFAULT_BATCH,
                                             .waits = !options.no_wait};
    if (getenv(WM_RUN_VARIABLE)) {
        wm_fail(&session->counting.obstacle, WM_COUNTERS_BUSY,
                "the program runs under the warpmeter command, which has the counters");
        wm_offer_command(&session->counting.obstacle, "PROGRAM",
                         "alone, it counts its own regions");
    }
    struct wm_plan plan = {0};
    bool opened = wm_bind(&session->binding, options.cupti, options.device, error) &&
                  plan_metrics(session, call->text, &plan, error) &&
                  wm_counting_start(&session->counting, &plan, error);
    wm_plan_clear(&plan);
    return opened;
}

struct warpmeter_session *warpmeter_open(const char *metrics,
                                         const struct warpmeter_session_options *options)
{
    struct call call = {.text = metrics, .options = options};
    if (wm_guarded(WM_GUARD_LOCKED, open_session, &call))
        return call.session;
    warpmeter_close(call.session);
    return NULL;
}

void warpmeter_close(struct warpmeter_session *session)
{
    if (!session)
        return;
    wm_counting_stop(&session->counting);
    wm_unbind(&session->binding);
    wm_regions_clear(&session->regions);
    wm_request_clear(&session->request);
    free(session);
}

static bool on_session(enum wm_guard guard, wm_guarded_work *work, struct call *call)
{
    if (!call->session)
        wm_guard_no_handle();
    return call->session && wm_guarded(guard, work, call);
}

static bool is_free(const struct warpmeter_session *session, struct wm_problem *error)
{
    return !session->measuring ||
           wm_fail(error, WM_BAD_USAGE, "the work of warpmeter_measure must not use the session");
}

static bool is_between_regions(const struct warpmeter_session *session, struct wm_problem *error)
{
    return is_free(session, error) &&
           (!session->open || wm_fail(error, WM_BAD_USAGE, "a region is still open"));
}

static bool is_named(const struct call *call, struct wm_problem *error)
{
    return (call->text && *call->text) || wm_fail(error, WM_BAD_USAGE, "a region needs a name");
}

static bool begin_region(void *argument, struct wm_problem *error)
{
    const struct call *call = argument;
    struct warpmeter_session *session = call->session;
    if (!is_free(session, error) || !is_named(call, error))
        return false;
    if (session->depth == DEEPEST_NESTING)
        return wm_fail(error, WM_BAD_USAGE, "%d regions are open; is a warpmeter_end lacking?",
                       DEEPEST_NESTING);
    session->open =
        wm_regions_add(&session->regions, call->text, session->open, session->counting.passes > 1);
    session->depth++;
    wm_counting_switch(&session->counting, session->open);
    return true;
}

static bool end_region(void *argument, struct wm_problem *error)
{
    struct warpmeter_session *session = ((struct call *)argument)->session;
    if (!is_free(session, error))
        return false;
    if (!session->open)
        return wm_fail(error, WM_BAD_USAGE, "no region is open");
    session->open = session->regions.items[session->open - 1].parent;
    session->depth--;
    wm_counting_switch(&session->counting, session->open);
    return true;
}

int warpmeter_begin(struct warpmeter_session *session, const char *name)
{
    struct call call = {.session = session, .text = name};
    return on_session(WM_GUARD_UNLOCKED, begin_region, &call) ? 0 : -1;
}

int warpmeter_end(struct warpmeter_session *session)
{
    return on_session(WM_GUARD_UNLOCKED, end_region, &(struct call){.session = session}) ? 0 : -1;
}

static bool refuse_no_work(void *argument, struct wm_problem *error)
{
    (void)argument;
    return wm_fail(error, WM_BAD_USAGE, "the work is NULL");
}

static bool begin_measuring(void *argument, struct wm_problem *error)
{
    struct call *call = argument;
    struct warpmeter_session *session = call->session;
    if (!is_between_regions(session, error) || !is_named(call, error))
        return false;
    call->region = wm_regions_add(&session->regions, call->text, 0, false);
    call->counted = wm_counting_begin_pass(&session->counting, call->region, 0);
    return true;
}

/* Ends the pass in hand, and begins the next where there is one. */
static bool after_work(void *argument, struct wm_problem *error)
{
    struct call *call = argument;
    struct wm_counting *counting = &call->session->counting;
    if (call->work_result) {
        wm_fail(error, WM_NOT_COLLECTED, "the work returned %d in pass %zu of %zu",
                call->work_result, call->pass + 1, counting->passes);
        if (call->counted)
            wm_counting_cancel(counting, error);
        return false;
    }
    call->counted = call->counted && wm_counting_end_pass(counting, call->pass) &&
                    ++call->pass < counting->passes &&
                    wm_counting_begin_pass(counting, call->region, call->pass);
    return true;
}

int warpmeter_measure(struct warpmeter_session *session, const char *name,
                      int (*work)(void *argument), void *argument)
{
    struct call call = {.session = session, .text = name};
    if (!on_session(WM_GUARD_UNLOCKED, work ? begin_measuring : refuse_no_work, &call) || !work)
        return -1;
    /* The work runs outside the guard, in the program's own locale and context. */
    do {
        session->measuring = true;
        call.work_result = work(argument);
        session->measuring = false;
        if (!wm_guarded(WM_GUARD_UNLOCKED, after_work, &call))
            return -1;
    } while (call.counted);
    return 0;
}

static bool write_recording(struct warpmeter_session *session, const char *path,
                            struct wm_problem *error)
{
    struct wm_writer *writer = wm_writer_create_scratch(path, &session->request, error);
    if (!writer)
        return false;
    struct wm_device *device = &session->binding.device;
    json_t *info = wm_device_info(device), *value;
    const char *key;
    json_object_foreach(info, key, value)
        wm_writer_set_info(writer, key, "%s", json_string_value(value));
    json_decref(info);
    wm_writer_set_info(writer, "passes", "%zu", session->counting.passes);
    int64_t context = wm_writer_add_context(writer, &(struct wm_context){.pid = getpid(),
                                                                         .gpu = device->ordinal,
                                                                         .device = device->name,
                                                                         .chip = device->chip});
    if (session->counting.graphs_unwatched)
        wm_writer_add_finding(
            writer,
            &(struct wm_problem){
                .reason = WM_COUNTERS_BUSY,
                .message = "another tool has CUPTI's callbacks, so a CUDA graph in a region would "
                           "go unnoticed, and SASS counters would leave it out"});
    wm_regions_write(&session->regions, writer, context, session->opened_at);
    return wm_writer_close(writer, error);
}

static bool end_pass(void *argument, struct wm_problem *error)
{
    struct warpmeter_session *session = ((struct call *)argument)->session;
    if (!is_between_regions(session, error))
        return false;
    wm_counting_flush(&session->counting);
    return true;
}

/* The regions go through a recording, so that they get their states by the command's rules. */
static bool report_regions(void *argument, struct wm_problem *error)
{
    struct call *call = argument;
    const char *folder = getenv("TMPDIR");
    char *path = wm_format("%s/warpmeter.XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        wm_fail(error, WM_SYSTEM_ERROR, "cannot create a temporary file (set TMPDIR): %s",
                strerror(errno));
    } else {
        close(file);
        if (write_recording(call->session, path, error))
            call->results = wm_results_read(path, call->options, error);
        unlink(path);
    }
    free(path);
    if (call->results)
        wm_regions_clear(&call->session->regions);
    return call->results;
}

struct warpmeter_results *warpmeter_read(struct warpmeter_session *session,
                                         const struct warpmeter_read_options *options)
{
    struct call call = {.session = session, .options = options};
    return on_session(WM_GUARD_UNLOCKED, end_pass, &call) &&
                   wm_guarded(WM_GUARD_LOCKED, report_regions, &call)
               ? call.results
               : NULL;
}
