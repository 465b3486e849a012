/* The fake GPU asks the host API for a configuration's passes, and CUPTI 12.1 has no such call. So
 * on that CUPTI it takes every configuration for one pass. */
#include "nvidia/api/cupti_calls.h"

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params *pParams)
{
    pParams->numOfPasses = 1;
    return pParams->configImageSize ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
