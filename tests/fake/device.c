/* What the fake driver tells of itself and its GPUs. */
#include "fake/parts.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    API_OF_SAMPLING = 3
};

int fake_physical_gpu(int gpu)
{
    return gpu + (int)fake_setting("CUDA_VISIBLE_DEVICES", 0);
}

static void *take_signals(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    while (pause() < 0)
        continue;
    return unused;
}

/* The real driver's threads block no signal, so any of them may be given one. */
static void start_driver_thread(void)
{
    pthread_t thread;
    if (fake_setting("FAKE_DRIVER_THREAD", 0) &&
        pthread_create(&thread, NULL, take_signals, NULL) == 0)
        pthread_detach(thread);
}

CUresult cuInit(unsigned Flags)
{
    (void)Flags;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_driver_thread);
    MAY_FAIL();
    if (getenv("CUDA_INJECTION64_PATH") && !fake_in_program)
        fake_start();
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return getenv("FAKE_NO_DEVICE") || (visible && !*visible) ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
#define NAME(result) error == (result) ? #result:
    *pStr = NAME(CUDA_ERROR_NO_DEVICE) NAME(CUDA_ERROR_ILLEGAL_ADDRESS)
        NAME(CUDA_ERROR_OUT_OF_MEMORY) NAME(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) "CUDA_ERROR_UNKNOWN";
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    MAY_FAIL();
    *driverVersion = (int)fake_setting("FAKE_CUDA", 13020);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    MAY_FAIL();
    *count = getenv("CUDA_VISIBLE_DEVICES") ? 1 : (int)fake_setting("FAKE_GPUS", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    MAY_FAIL();
    snprintf(name, (size_t)len, "%s %d", getenv("FAKE_NAME") ?: "Fake GPU", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    MAY_FAIL();
    *uuid = (CUuuid){{(char)dev}};
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    static const int h100[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1980000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2619000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 5120,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 50 << 20,
    };
    (void)dev;
    MAY_FAIL();
    *pi = attrib == CU_DEVICE_ATTRIBUTE_MPS_ENABLED ? getenv("FAKE_MPS") != NULL : h100[attrib];
    return CUDA_SUCCESS;
}

static CUpti_Profiler_Support_Level level(bool supported)
{
    return supported ? CUPTI_PROFILER_CONFIGURATION_SUPPORTED
                     : CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *pParams)
{
    MAY_FAIL();
    bool locked = fake_setting("FAKE_VGPU", 0) == 2;
    bool confidential = fake_setting("FAKE_CONFIDENTIAL", 0) == 1;
    bool cannot_sample = getenv("FAKE_VGPU") && (int)pParams->api == API_OF_SAMPLING;
    bool other = getenv("FAKE_UNSUPPORTED_SKU");
    pParams->architecture = pParams->sli = pParams->cmp = level(true);
    pParams->vGpu = locked ? CUPTI_PROFILER_CONFIGURATION_DISABLED : level(!cannot_sample);
    pParams->confidentialCompute = level(!confidential);
    pParams->wsl = level(!getenv("FAKE_OLD_WSL"));
    pParams->isSupported =
        level(!locked && !cannot_sample && !other && !confidential && !getenv("FAKE_OLD_WSL"));
    return CUPTI_SUCCESS;
}
