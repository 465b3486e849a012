#include "nvidia/undocumented/streaming.h"

#include <dlfcn.h>

#include "nvidia/api/cupti_calls.h"

/* Every NVPerf 13 exports NVPW_RawCounterConfig_*, but only the headers of 13.0 declare it. */
enum {
    DOMAIN_SM_B = 3,
    DOMAIN_SM_C = 4,
    MAX_DOMAINS = 128
};

struct create_params {
    size_t structSize;
    void *reserved;
    const char *chip;
    const uint8_t *availability;
    uint32_t activity;
    void *config;
};

struct config_params {
    size_t structSize;
    void *reserved;
    void *config;
};

struct domain_params {
    struct config_params head;
    size_t count;
    uint32_t *domains;
};

struct counter_request {
    void *reserved;
    const char *name;
    uint32_t domain;
    uint8_t keep_instances;
};

struct add_params {
    struct config_params head;
    size_t request_size;
    size_t count;
    const struct counter_request *requests;
};

struct image_params {
    struct config_params head;
    size_t allocated;
    uint8_t *buffer;
    size_t copied;
};

static bool call(const struct wm_cupti *cupti, const char *name, void *params)
{
    int (*function)(void *) = (int (*)(void *))dlsym(cupti->nvperf_host, name);
    return function && function(params) == 0;
}

static bool schedule(const struct wm_cupti *cupti, void *config, const char *const *raw_counters,
                     size_t count)
{
    uint32_t domains[MAX_DOMAINS];
    struct domain_params group = {{sizeof(group), NULL, config}, MAX_DOMAINS, domains};
    if (!call(cupti, "NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains", &group))
        return false;
    size_t available = group.count;
    group.count = 0;
    for (size_t i = 0; i < available && i < MAX_DOMAINS; i++)
        if (domains[i] != DOMAIN_SM_B && domains[i] != DOMAIN_SM_C)
            domains[group.count++] = domains[i];

    bool ok = call(cupti, "NVPW_RawCounterConfig_BeginPassGroup", &group);
    for (size_t i = 0; ok && i < count; i++) {
        struct counter_request request = {.name = raw_counters[i], .keep_instances = true};
        struct add_params add = {{sizeof(add), NULL, config},
                                 CUPTI_PROFILER_STRUCT_SIZE(struct counter_request, keep_instances),
                                 1,
                                 &request};
        ok = call(cupti, "NVPW_RawCounterConfig_AddRawCounters", &add);
    }
    return ok && call(cupti, "NVPW_RawCounterConfig_EndPassGroup", &group);
}

bool wm_streaming_config(struct wm_bytes *config, const struct wm_cupti *cupti, const char *chip,
                         const char *const *raw_counters, size_t count)
{
    struct create_params create = {
        .structSize = sizeof(create), .chip = chip, .activity = NVPA_ACTIVITY_KIND_PROFILER};
    if (!call(cupti, "NVPW_CUDA_RawCounterConfig_Create", &create))
        return false;

    struct config_params whole = {sizeof(whole), NULL, create.config};
    struct image_params image = {.head = {sizeof(image), NULL, create.config}};
    struct wm_fault ignored;
    bool ok = schedule(cupti, create.config, raw_counters, count) &&
              call(cupti, "NVPW_RawCounterConfig_GenerateConfigImage", &whole) &&
              call(cupti, "NVPW_RawCounterConfig_GetConfigImage", &image) &&
              wm_bytes_allocate(config, image.copied, &ignored);
    image.allocated = config->size;
    image.buffer = config->data;
    ok = ok && call(cupti, "NVPW_RawCounterConfig_GetConfigImage", &image);
    call(cupti, "NVPW_RawCounterConfig_Destroy", &whole);
    return ok;
}
