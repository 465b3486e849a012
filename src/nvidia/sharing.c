#include "nvidia/sharing.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "nvidia/activity.h"
#include "nvidia/api/cupti_calls.h"
#include "nvidia/undocumented/redirect.h"

#define QUIET_TIME (50 * WM_MILLISECOND)
enum {
    MOST_KINDS = 128,
    MOST_DOMAINS = 16,
    MOST_CALLBACKS = 2048,
};

/* warpmeter makes these calls through struct wm_cupti, whose pointers stay as they are. Each has
 * the function that passes it on, and notes what it leaves behind. */
#define CLAIMS(X)                                                                                  \
    X(cuptiSubscribe, subscribe)                                                                   \
    X(cuptiSubscribe_v2, subscribe)                                                                \
    X(cuptiUnsubscribe, unsubscribe)                                                               \
    X(cuptiEnableCallback, enable_callback)                                                        \
    X(cuptiEnableDomain, enable_domain)                                                            \
    X(cuptiEnableAllDomains, enable_all_domains)                                                   \
    X(cuptiFinalize, finalize)                                                                     \
    X(cuptiActivityRegisterCallbacks, register_buffers)                                            \
    X(cuptiActivityRegisterTimestampCallback, register_clock)                                      \
    X(cuptiActivityEnable, enable_kind)                                                            \
    X(cuptiActivityEnableAndDump, enable_kind)                                                     \
    X(cuptiActivityDisable, disable_kind)                                                          \
    X(cuptiActivityEnableDriverApi, enable_one_call)                                               \
    X(cuptiActivityEnableRuntimeApi, enable_one_call)                                              \
    X(cuptiActivitySetAttribute, pass_on)                                                          \
    X(cuptiActivityGetNextRecord, pass_on)                                                         \
    X(cuptiActivityEnableContext, keep_for_good)                                                   \
    X(cuptiActivityRegisterCallbacks_v2, keep_for_good)                                            \
    X(cuptiProfilerBeginSession, keep_for_good)                                                    \
    X(cuptiRangeProfilerEnable, keep_for_good)

#define X(name, handler) CLAIM_##name,
enum {
    CLAIMS(X) CLAIM_COUNT
};
#undef X

/* Each takes up to four pointers or integers, in registers. */
typedef CUptiResult any_claim(void *first, void *second, void *third, void *fourth);

struct claim {
    any_claim *original;
    void *arguments[4];
};

static const struct wm_cupti *watched;
static struct wm_redirection claims[CLAIM_COUNT];
static void (*on_claim)(bool is_in_callback);
static atomic_int claims_running;
static _Atomic uint64_t last_claim;
static _Thread_local int callbacks_running;

/* What the program's profiler has set up. */
static struct {
    /* It does something whose end cannot be seen. */
    atomic_bool keeps_cupti;
    atomic_bool is_subscribed;
    void *_Atomic subscriber;
    _Atomic CUpti_CallbackFunc callback;
    atomic_bool callbacks[MOST_DOMAINS][MOST_CALLBACKS];
    atomic_bool kinds[MOST_KINDS];
    _Atomic CUpti_BuffersCallbackRequestFunc give_buffer;
    _Atomic CUpti_BuffersCallbackCompleteFunc take_buffer;
    atomic_long buffers;
} program;

static uint32_t integer_at(const struct claim *claim, size_t place)
{
    return (uint32_t)(uintptr_t)claim->arguments[place];
}

static CUptiResult pass_on(struct claim *claim)
{
    void **arguments = claim->arguments;
    return claim->original(arguments[0], arguments[1], arguments[2], arguments[3]);
}

static CUptiResult keep_for_good(struct claim *claim)
{
    program.keeps_cupti = true;
    return pass_on(claim);
}

static void CUPTIAPI relay_callback(void *argument, CUpti_CallbackDomain domain,
                                    CUpti_CallbackId id, const void *data)
{
    CUpti_CallbackFunc callback = program.callback;
    if ((wm_hooks_hear(domain, id, data) && !program.callbacks[domain][id]) || !callback)
        return;
    callbacks_running++;
    callback(argument, domain, id, data);
    callbacks_running--;
}

static CUptiResult subscribe(struct claim *claim)
{
    bool is_first = !atomic_exchange(&program.is_subscribed, true);
    if (is_first) {
        program.callback = (CUpti_CallbackFunc)claim->arguments[1];
        claim->arguments[1] = (void *)relay_callback;
    }
    CUptiResult result = pass_on(claim);
    if (is_first && result == CUPTI_SUCCESS)
        program.subscriber = *(void **)claim->arguments[0];
    else if (is_first)
        program.is_subscribed = false;
    else if (result == CUPTI_SUCCESS)
        program.keeps_cupti = true;
    return result;
}

/* Of the domains and the ids from each `first` up to each `end`. */
static void note_callbacks(bool on, size_t first_domain, size_t end_domain, size_t first_id,
                           size_t end_id)
{
    if (end_domain > MOST_DOMAINS || end_id > MOST_CALLBACKS) {
        program.keeps_cupti = true;
        return;
    }
    for (size_t domain = first_domain; domain < end_domain; domain++)
        for (size_t id = first_id; id < end_id; id++)
            atomic_store_explicit(&program.callbacks[domain][id], on, memory_order_relaxed);
}

static void forget_subscription(void)
{
    note_callbacks(false, 0, MOST_DOMAINS, 0, MOST_CALLBACKS);
    program.is_subscribed = false;
}

static CUptiResult unsubscribe(struct claim *claim)
{
    CUptiResult result = pass_on(claim);
    if (result == CUPTI_SUCCESS && claim->arguments[0] == program.subscriber)
        forget_subscription();
    return result;
}

static CUptiResult enable_callback(struct claim *claim)
{
    size_t domain = integer_at(claim, 2), id = integer_at(claim, 3);
    note_callbacks(integer_at(claim, 0), domain, domain + 1, id, id + 1);
    return pass_on(claim);
}

static CUptiResult enable_domain(struct claim *claim)
{
    size_t domain = integer_at(claim, 2);
    note_callbacks(integer_at(claim, 0), domain, domain + 1, 0, MOST_CALLBACKS);
    return pass_on(claim);
}

static CUptiResult enable_all_domains(struct claim *claim)
{
    note_callbacks(integer_at(claim, 0), 0, MOST_DOMAINS, 0, MOST_CALLBACKS);
    return pass_on(claim);
}

static CUptiResult end_programs_profiler(void)
{
    for (size_t kind = 0; kind < MOST_KINDS; kind++)
        if (atomic_exchange(&program.kinds[kind], false))
            watched->cuptiActivityDisable((CUpti_ActivityKind)kind);
    if (program.buffers > 0)
        watched->cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    if (program.is_subscribed)
        watched->cuptiUnsubscribe(program.subscriber);
    forget_subscription();
    return CUPTI_SUCCESS;
}

static CUptiResult finalize(struct claim *claim)
{
    /* A graph that has been traced goes on using CUPTI's memory, and would fault. */
    if (wm_activity_has_traced_graphs())
        return end_programs_profiler();
    CUptiResult result = pass_on(claim);
    if (result != CUPTI_SUCCESS)
        return result;
    forget_subscription();
    for (size_t kind = 0; kind < MOST_KINDS; kind++)
        program.kinds[kind] = false;
    program.give_buffer = NULL;
    program.buffers = 0;
    wm_activity_note_clock(NULL);
    return result;
}

static void CUPTIAPI relay_request(uint8_t **buffer, size_t *size, size_t *most_records)
{
    CUpti_BuffersCallbackRequestFunc give = program.give_buffer;
    *buffer = NULL;
    if (give)
        give(buffer, size, most_records);
    program.buffers += *buffer != NULL;
}

static void CUPTIAPI relay_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                  size_t used)
{
    /* A launch on another thread may have taken one of ours after our last flush. */
    if (wm_activity_take_back(buffer, used))
        return;
    program.take_buffer(context, stream, buffer, size, used);
    last_claim = wm_now();
    program.buffers -= buffer != NULL;
}

static CUptiResult register_buffers(struct claim *claim)
{
    if (!claim->arguments[0] || !claim->arguments[1])
        return pass_on(claim);
    program.take_buffer = (CUpti_BuffersCallbackCompleteFunc)claim->arguments[1];
    program.give_buffer = (CUpti_BuffersCallbackRequestFunc)claim->arguments[0];
    return claim->original((void *)relay_request, (void *)relay_buffer, NULL, NULL);
}

static CUptiResult register_clock(struct claim *claim)
{
    CUptiResult result = pass_on(claim);
    if (result == CUPTI_SUCCESS)
        wm_activity_note_clock((uint64_t(*)(void))claim->arguments[0]);
    return result;
}

static CUptiResult note_kind(struct claim *claim, bool on)
{
    CUptiResult result = pass_on(claim);
    if (result == CUPTI_SUCCESS && integer_at(claim, 0) < MOST_KINDS)
        program.kinds[integer_at(claim, 0)] = on;
    else if (result == CUPTI_SUCCESS)
        program.keeps_cupti = true;
    return result;
}

static CUptiResult enable_kind(struct claim *claim)
{
    return note_kind(claim, true);
}

static CUptiResult disable_kind(struct claim *claim)
{
    return note_kind(claim, false);
}

static CUptiResult enable_one_call(struct claim *claim)
{
    return (uint8_t)integer_at(claim, 1) ? keep_for_good(claim) : pass_on(claim);
}

#define X(name, handler)                                                                           \
    static CUptiResult before_##name(void *first, void *second, void *third, void *fourth)         \
    {                                                                                              \
        claims_running++;                                                                          \
        on_claim(callbacks_running > 0);                                                           \
        CUptiResult result = handler(&(struct claim){(any_claim *)claims[CLAIM_##name].original,   \
                                                     {first, second, third, fourth}});             \
        last_claim = wm_now();                                                                     \
        claims_running--;                                                                          \
        return result;                                                                             \
    }
CLAIMS(X)
#undef X

bool wm_sharing_is_free(const struct wm_cupti *cupti, struct wm_fault *fault)
{
    /* No call of CUPTI's tells: a flush succeeds with no buffers too, against its documentation.
     * A tool that can subscribe does that first. */
    bool is_taken = wm_is_bound(cupti->library, "cuptiActivityRegisterCallbacks") &&
                    !wm_is_bound(cupti->library, "cuptiSubscribe") &&
                    !wm_is_bound(cupti->library, "cuptiSubscribe_v2");
    return wm_succeeded(fault, "cuptiActivityRegisterCallbacks",
                        is_taken ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS);
}

void wm_sharing_watch(const struct wm_cupti *cupti, void (*give_way)(bool is_in_callback))
{
    watched = cupti;
    on_claim = give_way;
#define X(call, handler)                                                                           \
    claims[CLAIM_##call] = (struct wm_redirection){.name = #call, .replacement = before_##call};
    CLAIMS(X)
#undef X
    wm_redirect(cupti->library, claims, CLAIM_COUNT);
}

/* A profiler at rest may still watch for contexts, streams and modules, as PyTorch's does. */
static bool follows_calls(void)
{
    for (size_t domain = 0; domain < MOST_DOMAINS; domain++)
        for (size_t id = 0; id < MOST_CALLBACKS; id++)
            if (atomic_load_explicit(&program.callbacks[domain][id], memory_order_relaxed) &&
                (domain != CUPTI_CB_DOMAIN_RESOURCE || id > CUPTI_CBID_RESOURCE_MODULE_PROFILED))
                return true;
    return false;
}

bool wm_sharing_is_over(void)
{
    if (claims_running || program.keeps_cupti || program.buffers > 0 ||
        wm_now() - last_claim < QUIET_TIME)
        return false;
    for (size_t kind = 0; kind < MOST_KINDS; kind++)
        if (program.kinds[kind])
            return false;
    return !follows_calls();
}

bool wm_sharing_come_back(const struct wm_hooks *hooks, struct wm_fault *fault)
{
    return program.is_subscribed ? wm_hooks_borrow(watched, program.subscriber, hooks, fault)
                                 : wm_hooks_install(watched, hooks, fault);
}

void wm_sharing_restore(void)
{
    if (program.give_buffer)
        watched->cuptiActivityRegisterCallbacks(relay_request, relay_buffer);
}
