#include "agent/count/batcher.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/shared/channel.h"
#include "agent/shared/orders.h"
#include "base/clock.h"

static bool suits(const struct wm_batcher *batcher, struct wm_choice choice)
{
    return batcher->session && batcher->choice.method == choice.method &&
           batcher->choice.group == choice.group;
}

bool wm_batcher_accepts(const struct wm_batcher *batcher, struct wm_choice choice)
{
    return batcher->open && suits(batcher, choice) && batcher->choice.resting == choice.resting &&
           batcher->launches < batcher->capacity;
}

static uint32_t counted_group(struct wm_choice choice)
{
    return choice.resting ? wm_duration_group(wm_orders()) : choice.group;
}

static const struct wm_setup *setup_of(struct wm_batcher *batcher, uint32_t group,
                                       struct wm_fault *fault)
{
    struct wm_setup *setup = &batcher->setups[group];
    struct wm_names names = wm_orders_group(group);
    bool for_replay = group == wm_replay_group(wm_orders());
    if (!setup->passes && !wm_setup_build(setup, batcher->cupti, batcher->chip, names.items,
                                          names.count, !for_replay, fault))
        return NULL;
    /* The plan was made for the first GPU, with warpmeter's own CUPTI. */
    bool as_planned = for_replay || setup->passes == wm_orders()->passes;
    return wm_succeeded(fault, "fitting the planned passes on this GPU and CUPTI",
                        as_planned ? 0 : EINVAL)
               ? setup
               : NULL;
}

static bool begin_session(struct wm_batcher *batcher, struct wm_choice choice, size_t capacity,
                          struct wm_fault *fault)
{
    wm_batcher_end_session(batcher);
    const struct wm_setup *setup = setup_of(batcher, choice.group, fault);
    batcher->capacity = batcher->roomy ? (capacity + 1) / 2 : capacity;
    struct wm_session_options options = {choice.method, batcher->capacity, batcher->roomy,
                                         wm_orders()->pass};
    batcher->session =
        setup ? wm_session_begin(batcher->cupti, batcher->context, setup, &options, fault) : NULL;
    return batcher->session != NULL;
}

bool wm_batcher_open(struct wm_batcher *batcher, struct wm_choice choice, size_t capacity,
                     struct wm_fault *fault)
{
    const struct wm_orders *orders = wm_orders();
    /* A session moves on to the next pass after each batch, so a rerun needs a new one. */
    if ((!suits(batcher, choice) || orders->passes > 1) &&
        !begin_session(batcher, choice, capacity, fault))
        return false;
    batcher->choice = choice;
    batcher->launches = 0;
    batcher->launch_hash = 1;
    batcher->carried = (struct wm_carried){batcher->context_id, batcher->carried.batch + 1, 0};

    struct wm_bytes earlier = {0};
    const struct wm_setup *config = setup_of(batcher, counted_group(choice), fault);
    batcher->open = config &&
                    (orders->pass == 0 || wm_carry_load(&batcher->carried, &earlier, fault)) &&
                    wm_batch_open(batcher->session, config, orders->pass ? &earlier : NULL, fault);
    batcher->opened_at = wm_now();
    free(earlier.data);
    return batcher->open;
}

uint32_t wm_batcher_add(struct wm_batcher *batcher, uint32_t kernel, const struct wm_shape *shape)
{
    if (wm_orders()->passes > 1)
        batcher->launch_hash = wm_hash_bytes(
            wm_hash_bytes(batcher->launch_hash, &kernel, sizeof(kernel)), shape, sizeof(*shape));
    return (uint32_t)batcher->launches++;
}

bool wm_batcher_close(struct wm_batcher *batcher, struct wm_fault *fault)
{
    const struct wm_orders *orders = wm_orders();
    if (!batcher->open)
        return true;
    batcher->open = false;
    size_t ranges = 0;
    const struct wm_bytes *image = wm_batch_close(batcher->session, &ranges, fault);
    if (!image) {
        batcher->roomy |= fault->result == ENOBUFS;
        return false;
    }
    /* Ranges are matched to launches by position, so with one too few or too many none can be. */
    if (ranges != batcher->launches) {
        batcher->roomy |= ranges < batcher->launches;
        return wm_succeeded(fault, "matching a batch's counters to its launches",
                            ranges < batcher->launches ? ENODATA : ERANGE);
    }
    if (orders->pass > 0 && batcher->carried.launches != batcher->launch_hash)
        return wm_succeeded(fault, "repeating the launches of the previous run", EINVAL);

    bool complete = orders->pass + 1 == orders->passes;
    batcher->carried.launches = batcher->launch_hash;
    if (!complete && !wm_carry_save(&batcher->carried, image, fault))
        return false;
    struct wm_batch_message batch = {counted_group(batcher->choice)};
    wm_channel_send(WM_MESSAGE_BATCH, batcher->context_id, &batch, sizeof(batch), image->data,
                    complete ? image->size : 0);
    return true;
}

void wm_batcher_end_session(struct wm_batcher *batcher)
{
    wm_session_end(batcher->session);
    batcher->session = NULL;
    batcher->open = false;
}

void wm_batcher_clear(struct wm_batcher *batcher)
{
    wm_batcher_end_session(batcher);
    for (size_t i = 0; i < WM_MAX_GROUPS + 2; i++)
        wm_setup_clear(&batcher->setups[i]);
}
