#include "nvidia/undocumented/muting.h"

#include <stdatomic.h>

#include "nvidia/api/call_names.h"
#include "nvidia/api/cupti_calls.h"
#include "nvidia/undocumented/redirect.h"

#include <cupti.h>

enum {
    /* What has been tried: CUPTI 13.0, and a table of this size, as driver 580 has. */
    FIRST_CUPTI = 130000,
    LAST_CUPTI = 130099,
    TABLE_SIZE = 96,
    ENABLE_CALLBACK = 6,
    SUBSCRIBE = 11,

    /* The driver's domains of callbacks. That of calls has CUPTI's public ids. */
    LAUNCHES = 3,
    CALLS = 6,
    COPIES = 8,
    FILLS = 9,
    DESCRIPTORS = 11,
    GRAPHS = 19,
    MOST_REQUESTS = 1024,
};

/* By domain, the ids that come inside a launch, as bits. The others tell CUPTI of modules, streams
 * and new graphs, and must go on. */
static const uint64_t inside_launch[] = {
    [LAUNCHES] = UINT64_MAX,
    [COPIES] = UINT64_MAX,
    [FILLS] = UINT64_MAX,
    [DESCRIPTORS] = 1 << 1 | 1 << 3,
    [GRAPHS] = 1 << 5 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 25,
};

/* The driver's table for tools' callbacks. */
static const CUuuid table_id = {"\x2c\x8e\x0a\xd8\x07\x10\xab\x4e\x90\xdd\x54\x71\x9f\xe5\xf7\x4b"};

struct request {
    uintptr_t subscriber;
    uint32_t domain;
    uint32_t id;
};

typedef void callback(void *data, uint32_t domain, uint32_t id, const void *params);

static int (*subscribe)(void *subscriber, callback *listener, void *data, void *fourth, void *fifth,
                        void *sixth);
static callback *cupti_callback;
static int (*enable_callback)(uint32_t on, uintptr_t subscriber, uint32_t domain, uint32_t id);
static const struct wm_cupti *listened_to;
static struct request requests[MOST_REQUESTS];
static size_t request_count;
static bool is_as_expected = true;
static _Thread_local bool is_listening;
/* Odd from before the first callback is muted until the last is heard again. */
static atomic_uint changes;

static bool is_inside_launch(uint32_t domain, uint32_t id)
{
    return domain < sizeof(inside_launch) / sizeof(inside_launch[0]) && id < 64 &&
           inside_launch[domain] >> id & 1;
}

/* CUPTI learns what is traced as a call begins. Of a call that began muted it must hear nothing:
 * it would act on what it knew at the thread's last call, and later free a launch's times twice. */
static void relay(void *data, uint32_t domain, uint32_t id, const void *params)
{
    static _Thread_local unsigned changes_at_last_call;
    if (is_inside_launch(domain, id) && changes_at_last_call != changes)
        return;
    cupti_callback(data, domain, id, params);
    if (domain == CALLS)
        changes_at_last_call = changes & ~1U;
}

static int subscribe_relay(void *subscriber, callback *listener, void *data, void *fourth,
                           void *fifth, void *sixth)
{
    bool relays = is_listening && !cupti_callback;
    if (relays)
        cupti_callback = listener;
    return subscribe(subscriber, relays ? relay : listener, data, fourth, fifth, sixth);
}

static bool is_of_each_launch(uint32_t domain, uint32_t id)
{
    const char *name = NULL;
    if (domain == CALLS &&
        listened_to->cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS)
        return wm_call_puts_work(name) && !wm_call_launches_graph(name);
    return is_inside_launch(domain, id);
}

static int overhear(uint32_t on, uintptr_t subscriber, uint32_t domain, uint32_t id)
{
    int result = enable_callback(on, subscriber, domain, id);
    if (!is_listening || !on)
        return result;
    is_as_expected &= on == 1 && result == CUDA_SUCCESS && request_count < MOST_REQUESTS;
    if (is_as_expected)
        requests[request_count++] = (struct request){subscriber, domain, id};
    return result;
}

void wm_muting_listen(const struct wm_cupti *cupti)
{
    listened_to = cupti;
    uint32_t version = 0;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(cuGetExportTable) *get_table =
        driver ? (__typeof__(get_table))dlsym(driver, "cuGetExportTable") : NULL;
    const void *found = NULL;
    if (cupti->cuptiGetVersion(&version) != CUPTI_SUCCESS || version < FIRST_CUPTI ||
        version > LAST_CUPTI || !get_table || get_table(&found, &table_id) != CUDA_SUCCESS ||
        *(const size_t *)found != TABLE_SIZE)
        return;
    void **table = (void **)found;
    enable_callback = (__typeof__(enable_callback))table[ENABLE_CALLBACK];
    subscribe = (__typeof__(subscribe))table[SUBSCRIBE];
    is_listening = subscribe && wm_redirect_entry(table + ENABLE_CALLBACK, (void *)overhear) &&
                   wm_redirect_entry(table + SUBSCRIBE, (void *)subscribe_relay);
}

static bool has_request(uint32_t domain, uint32_t id)
{
    for (size_t i = 0; i < request_count; i++)
        if (requests[i].domain == domain && requests[i].id == id)
            return true;
    return false;
}

bool wm_muting_learn(void)
{
    is_listening = false;
    size_t noted = request_count;
    request_count = 0;
    for (size_t i = 0; i < noted; i++)
        if (is_of_each_launch(requests[i].domain, requests[i].id) &&
            !has_request(requests[i].domain, requests[i].id))
            requests[request_count++] = requests[i];
    /* Another entry, or other arguments, would hardly have named both. */
    if (!is_as_expected || !cupti_callback ||
        !has_request(CALLS, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) ||
        !has_request(CALLS, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx))
        request_count = 0;
    return request_count > 0;
}

void wm_muting_set(bool mutes)
{
    changes += mutes;
    for (const struct request *request = requests; request < requests + request_count; request++)
        enable_callback(!mutes, request->subscriber, request->domain, request->id);
    changes += !mutes;
}
