#include "fake/session.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MOST_CALLBACKS = 2048
};

static CUpti_CallbackFunc subscribed;
static void *callback_argument;
static bool has_subscriber;
static atomic_bool enabled_callbacks[CUPTI_CB_DOMAIN_SIZE][MOST_CALLBACKS];

bool fake_calls_back(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return enabled_callbacks[domain][id] &&
           (domain != CUPTI_CB_DOMAIN_DRIVER_API || fake_hears_call(id));
}

void fake_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (fake_calls_back(domain, id))
        subscribed(callback_argument, domain, id, data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    MAY_FAIL();
    if (has_subscriber)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    has_subscriber = true;
    *subscriber = NULL;
    subscribed = callback;
    callback_argument = userdata;
    return CUPTI_SUCCESS;
}

void fake_unsubscribe(void)
{
    for (size_t domain = 0; domain < CUPTI_CB_DOMAIN_SIZE; domain++)
        for (size_t id = 0; id < MOST_CALLBACKS; id++)
            enabled_callbacks[domain][id] = false;
    has_subscriber = false;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    (void)subscriber;
    REQUIRE(has_subscriber);
    fake_unsubscribe();
    return CUPTI_SUCCESS;
}

void fake_cupti_shut_down(void)
{
    fake_sessions_shut_down();
    fake_callback(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                  &(CUpti_StateData){.notification.result = CUPTI_ERROR_HARDWARE});
    fake_unsubscribe();
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    (void)subscriber;
    MAY_FAIL();
    enabled_callbacks[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
    (void)pParams;
    MAY_FAIL();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams)
{
    MAY_FAIL();
    const char *second = pParams->deviceIndex == 1 ? getenv("FAKE_CHIP_1") : NULL;
    pParams->pChipName = second ?: getenv("FAKE_CHIP") ?: "GH100";
    return CUPTI_SUCCESS;
}

int fake_take_hardware(int gpu)
{
    char name[32];
    snprintf(name, sizeof(name), ".fake-gpu-%d", fake_physical_gpu(gpu));
    int file = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(file >= 0);
    if (flock(file, LOCK_EX | LOCK_NB) == 0)
        return file;
    close(file);
    return -1;
}
