#include "agent/shared/peers.h"

#include <string.h>

#include "agent/shared/channel.h"
#include "agent/shared/orders.h"

static atomic_bool exist;

void wm_peers_note(void)
{
    exist = true;
}

void wm_peers_note_domain(const char *domain)
{
    size_t length = strlen(domain);
    for (const char *known = wm_orders()->peer_domains; *known; known = strchr(known, '\n') + 1)
        if (strncmp(known, domain, length) == 0 && known[length] == '\n')
            exist = true;
}

bool wm_peers_exist(void)
{
    static atomic_bool told;
    if (exist && !atomic_exchange(&told, true))
        wm_channel_send(WM_MESSAGE_HAS_PEERS, WM_NO_CONTEXT, NULL, 0, NULL, 0);
    return exist;
}
