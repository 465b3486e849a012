/* warpmeter's end of the line to one profiled process. */
#ifndef WM_COLLECT_PEER_H
#define WM_COLLECT_PEER_H

#include "wire/protocol.h"

struct wm_peer {
    int line;
    int pid;
    uint32_t ordinal;
    struct wm_ring *ring;
    /* Taken from the ring, and from `start` on not yet given out. */
    uint8_t *bytes;
    size_t start;
    size_t end;
    size_t capacity;
    /* The body of the last message, aligned. */
    void *body;
};

bool wm_peer_accept(struct wm_peer *peer, int listener, uint32_t ordinal);
void wm_peer_close(struct wm_peer *peer);

/* Takes what the process has written. False once it has gone; its messages can still be read. */
bool wm_peer_fill(struct wm_peer *peer);
/* The next whole message's body, which lasts until the next call, or NULL. */
const void *wm_peer_next(struct wm_peer *peer, struct wm_message *message);
void wm_peer_answer(const struct wm_peer *peer, uint32_t answer);

#endif
