/* The right to write and move a recording of one name, which one process has at a time. It is a
 * hidden file beside the recording, and works without locks and between hosts. */
#ifndef WM_STORE_CLAIM_H
#define WM_STORE_CLAIM_H

#include "base/problem.h"

struct wm_claim;

/* NULL with no error where another process has it. */
struct wm_claim *wm_claim_take(const char *path, struct wm_problem *error);
/* Call it often, since other hosts take a claim for dead after a minute without. */
void wm_claim_renew(struct wm_claim *claim);
/* The claim may be NULL. */
void wm_claim_release(struct wm_claim *claim);

#endif
