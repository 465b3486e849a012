/* Where a GPU's time goes besides work. */
#ifndef WM_MODEL_LOSS_H
#define WM_MODEL_LOSS_H

#include <stdbool.h>

/* The rows of data/losses.tsv. */
enum wm_loss_kind {
    WM_LOSS_INPUT,
    WM_LOSS_LAUNCH,
    WM_LOSS_SYNC,
    WM_LOSS_COMPILE,
    WM_LOSS_OTHER_CONTEXT,
    WM_LOSS_HOST,
    WM_LOSS_COPY,
    WM_LOSS_COMMUNICATION,
    WM_LOSS_KIND_COUNT,
};

static inline bool wm_loss_is_idle(enum wm_loss_kind kind)
{
    return kind != WM_LOSS_COPY && kind != WM_LOSS_COMMUNICATION;
}

const char *wm_loss_name(enum wm_loss_kind kind);
/* These follow a share of the time, and say what usually helps. */
const char *wm_loss_words(enum wm_loss_kind kind);
const char *wm_loss_advice(enum wm_loss_kind kind);

#endif
