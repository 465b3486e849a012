#include "nvidia/subscription.h"

#include <pthread.h>

#include "nvidia/api/cupti_calls.h"

/* Callbacks never take it, as unsubscribing may wait for them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct wm_cupti *subscribed_to;
static CUpti_SubscriberHandle handle;
static void (*shutdown_listener)(const struct wm_fault *fault);

static void CUPTIAPI on_callback(void *subscriber, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    if (domain != CUPTI_CB_DOMAIN_STATE)
        ((wm_subscriber *)subscriber)(domain, id, data);
    else if (id == CUPTI_CBID_STATE_FATAL_ERROR)
        shutdown_listener(&(struct wm_fault){
            "cuptiFinalize",
            (int)((const CUpti_StateData *)data)->notification.result ?: CUPTI_ERROR_UNKNOWN});
}

bool wm_subscribe(const struct wm_cupti *cupti, wm_subscriber *subscriber, struct wm_fault *fault)
{
    pthread_mutex_lock(&lock);
    bool subscribed =
        WM_CALL_PLAIN(cupti, fault, cuptiSubscribe, &handle, on_callback, (void *)subscriber);
    if (subscribed)
        subscribed_to = cupti;
    pthread_mutex_unlock(&lock);
    return subscribed;
}

bool wm_subscription_add(unsigned domain, unsigned id, struct wm_fault *fault)
{
    pthread_mutex_lock(&lock);
    bool added = !subscribed_to || WM_CALL_PLAIN(subscribed_to, fault, cuptiEnableCallback, 1,
                                                 handle, (CUpti_CallbackDomain)domain, id);
    pthread_mutex_unlock(&lock);
    return added;
}

void wm_unsubscribe(void)
{
    pthread_mutex_lock(&lock);
    if (subscribed_to)
        subscribed_to->cuptiUnsubscribe(handle);
    subscribed_to = NULL;
    pthread_mutex_unlock(&lock);
}

void wm_subscription_watch_shutdown(void (*listener)(const struct wm_fault *fault))
{
    shutdown_listener = listener;
    /* An older CUPTI has no such callback. */
    struct wm_fault ignored;
    wm_subscription_add(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &ignored);
}
