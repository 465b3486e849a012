#include "agent/count/groups.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/shared/channel.h"
#include "base/clock.h"

bool wm_groups_accept(const struct wm_groups *groups, struct wm_decision choice)
{
    return wm_batcher_accepts(&groups->batcher, &groups->setups[choice.group], choice.method) &&
           groups->choice.resting == choice.resting;
}

static uint32_t counted_group(const struct wm_groups *groups)
{
    return groups->choice.resting ? wm_duration_group(groups->ordered->orders)
                                  : groups->choice.group;
}

static const struct wm_setup *setup_of(struct wm_groups *groups, uint32_t group,
                                       struct wm_fault *fault)
{
    struct wm_setup *setup = &groups->setups[group];
    struct wm_names names = groups->ordered->groups[group];
    bool for_replay = group == wm_replay_group(groups->ordered->orders);
    if (!setup->passes && !wm_setup_build(setup, groups->batcher.cupti, groups->chip, names.items,
                                          names.count, !for_replay, fault))
        return NULL;
    /* The plan was made with warpmeter's own CUPTI. */
    bool as_planned = for_replay || setup->passes == groups->ordered->orders->passes;
    return wm_succeeded(fault, "fitting the planned passes on this GPU and CUPTI",
                        as_planned ? 0 : EINVAL)
               ? setup
               : NULL;
}

bool wm_groups_open(struct wm_groups *groups, struct wm_decision choice, size_t capacity,
                    struct wm_fault *fault)
{
    const struct wm_orders *orders = groups->ordered->orders;
    /* A session moves on to the next pass after each batch, so a rerun needs a new one. */
    if (orders->passes > 1)
        wm_batcher_end_session(&groups->batcher);
    groups->choice = choice;
    groups->launch_hash = 1;
    groups->carried =
        (struct wm_carried){groups->context_id, groups->carried.batch + 1, orders->pass, 0};

    struct wm_bytes earlier = {0};
    const struct wm_setup *setup = setup_of(groups, choice.group, fault);
    const struct wm_setup *config = setup ? setup_of(groups, counted_group(groups), fault) : NULL;
    struct wm_session_options options = {
        .method = choice.method, .capacity = capacity, .pass = orders->pass};
    bool opened = config &&
                  (orders->pass == 0 || wm_carry_load(&groups->carried, &earlier, fault)) &&
                  wm_batcher_open(&groups->batcher, setup, options, config,
                                  orders->pass ? &earlier : NULL, fault);
    groups->opened_at = wm_now();
    free(earlier.data);
    return opened;
}

uint32_t wm_groups_add(struct wm_groups *groups, uint32_t kernel, const struct wm_shape *shape)
{
    if (groups->ordered->orders->passes > 1)
        groups->launch_hash = wm_hash_bytes(
            wm_hash_bytes(groups->launch_hash, &kernel, sizeof(kernel)), shape, sizeof(*shape));
    return (uint32_t)groups->batcher.ranges++;
}

bool wm_groups_close(struct wm_groups *groups, struct wm_fault *fault)
{
    const struct wm_orders *orders = groups->ordered->orders;
    const struct wm_bytes *image = wm_batcher_close(&groups->batcher, fault);
    if (!image)
        return false;
    if (orders->pass > 0 && groups->carried.launches != groups->launch_hash)
        return wm_succeeded(fault, "repeating the launches of the previous run", EINVAL);

    bool complete = orders->pass + 1 == orders->passes;
    groups->carried.launches = groups->launch_hash;
    if (!complete && !wm_carry_save(&groups->carried, image, fault))
        return false;
    struct wm_batch_message batch = {counted_group(groups)};
    wm_channel_send(WM_MESSAGE_BATCH, groups->context_id, &batch, sizeof(batch), image->data,
                    complete ? image->size : 0);
    return true;
}

void wm_groups_clear(struct wm_groups *groups)
{
    wm_batcher_end_session(&groups->batcher);
    for (size_t i = 0; i < WM_MAX_GROUPS + 2; i++)
        wm_setup_clear(&groups->setups[i]);
}
