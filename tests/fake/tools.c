/* The driver's callbacks to CUPTI, which CUPTI turns on with its trace and never off. */
#include "fake/parts.h"

enum {
    LAUNCHES = 3,
    CALLS = 6,
    DESCRIPTORS = 11,
    MOST_DOMAINS = 32,
    MOST_IDS = 2048,
};

typedef void callback(void *data, uint32_t domain, uint32_t id, const void *params);

static atomic_bool is_muted[MOST_DOMAINS][MOST_IDS];
static atomic_int launches_inside;
static atomic_long launches_heard;
static _Thread_local bool has_begun_muted, is_launch_heard;

/* The real one frees memory twice after it has heard the inside of a call but not its start. */
static void cupti_hears(void *data, uint32_t domain, uint32_t id, const void *params)
{
    (void)data;
    if (domain == CALLS) {
        fake_callback(CUPTI_CB_DOMAIN_DRIVER_API, id, params);
    } else {
        REQUIRE(!has_begun_muted);
        is_launch_heard = true;
    }
}

static callback *_Atomic subscribed = cupti_hears;

static int subscribe(void *subscriber, callback *listener, void *data, void *fourth, void *fifth,
                     void *sixth)
{
    REQUIRE(!subscriber && !data && !fourth && !fifth && sixth == &subscribed);
    subscribed = listener;
    return 0;
}

static int enable_callback(uint32_t on, uintptr_t subscriber, uint32_t domain, uint32_t id)
{
    REQUIRE(subscriber == 1 && (on || domain == CALLS || domain == DESCRIPTORS ||
                                (domain == LAUNCHES && !launches_inside)));
    is_muted[domain][id] = !on;
    return 0;
}

static struct {
    size_t size;
    void *before[5];
    __typeof__(enable_callback) *_Atomic enable_callback;
    void *between[4];
    __typeof__(subscribe) *_Atomic subscribe;
} table = {.size = sizeof(table), .enable_callback = enable_callback, .subscribe = subscribe};

CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    (void)pExportTableId;
    *ppExportTable = &table;
    return getenv("FAKE_OTHER_TABLES") ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

void fake_attach_to_launches(void)
{
    static atomic_flag is_attached = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_attached))
        return;
    table.subscribe(NULL, cupti_hears, NULL, NULL, NULL, (void *)&subscribed);
    table.enable_callback(1, 1, LAUNCHES, 1);
    table.enable_callback(1, 1, DESCRIPTORS, 1);
    table.enable_callback(1, 1, DESCRIPTORS, 3);
    table.enable_callback(1, 1, LAUNCHES + 16, 4);
    table.enable_callback(1, 1, CALLS, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
    table.enable_callback(1, 1, CALLS, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx);
    table.enable_callback(1, 1, CALLS, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch);
    table.enable_callback(1, 1, CALLS, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize);
}

bool fake_hears_call(CUpti_CallbackId id)
{
    return !is_muted[CALLS][id];
}

void fake_report_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER)
        has_begun_muted = !fake_hears_call(id);
    if (!has_begun_muted && fake_hears_call(id))
        subscribed(NULL, CALLS, id, data);
}

bool fake_launch_begins(bool is_graph)
{
    uint32_t descriptor = is_graph ? 3 : 1;
    launches_heard += !is_muted[LAUNCHES][1] || !is_muted[DESCRIPTORS][descriptor];
    is_launch_heard = false;
    if (!is_muted[LAUNCHES][1])
        subscribed(NULL, LAUNCHES, 1, NULL);
    launches_inside += is_launch_heard;
    return is_launch_heard;
}

void fake_launch_ends(void)
{
    launches_inside--;
}

long fake_launches_heard(void)
{
    return launches_heard;
}
