#include "nvidia/undocumented/sharing.h"

#include "nvidia/api/cupti_calls.h"
#include "nvidia/undocumented/redirect.h"

/* warpmeter makes these calls through struct wm_cupti, whose pointers stay as they are. */
#define CLAIMS(X)                                                                                  \
    X(cuptiSubscribe)                                                                              \
    X(cuptiSubscribe_v2)                                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiProfilerBeginSession)                                                                   \
    X(cuptiRangeProfilerEnable)

#define X(name) CLAIM_##name,
enum {
    CLAIMS(X) CLAIM_COUNT
};
#undef X

/* Each takes up to four pointers, in registers. */
typedef CUptiResult any_claim(void *first, void *second, void *third, void *fourth);

static struct wm_redirection claims[CLAIM_COUNT];
static void (*on_claim)(void);

#define X(name)                                                                                    \
    static CUptiResult before_##name(void *first, void *second, void *third, void *fourth)         \
    {                                                                                              \
        on_claim();                                                                                \
        return ((any_claim *)claims[CLAIM_##name].original)(first, second, third, fourth);         \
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

void wm_sharing_watch(const struct wm_cupti *cupti, void (*give_way)(void))
{
    on_claim = give_way;
#define X(call)                                                                                    \
    claims[CLAIM_##call] = (struct wm_redirection){.name = #call, .replacement = before_##call};
    CLAIMS(X)
#undef X
    wm_redirect(cupti->library, claims, CLAIM_COUNT);
}
