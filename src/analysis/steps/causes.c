#include "analysis/steps/causes.h"

enum {
    /* How far the host's clock and the GPU's may disagree. */
    CLOCK_ERROR_NS = 10000,
    /* A busy host launches at least this often. */
    LONGEST_LAUNCH_NS = 250000,
    /* It has launched again this soon after it waited for the GPU. */
    LONGEST_SYNC_NS = 1000000,
};

struct wm_idle_cause wm_cause_of_gap(const struct wm_piece *last, int64_t since_ns,
                                     const struct wm_piece *next)
{
    int64_t gap_ns = next->start_ns - since_ns;
    bool is_long = gap_ns > LONGEST_LAUNCH_NS;
    bool was_queued = next->called_ns && next->called_ns < since_ns - CLOCK_ERROR_NS;
    bool was_held_up = is_long && next->called_ns && next->start_ns - next->called_ns > gap_ns / 2;
    if (next->is_displaced && (was_held_up || !next->called_ns))
        return (struct wm_idle_cause){WM_LOSS_OTHER_CONTEXT, next->line};
    if (next->paused && !was_queued && !was_held_up)
        return (struct wm_idle_cause){next->pause, next->pause_line};

    /* What is left goes by the launches alone. */
    if (last->kind == WM_PIECE_FROM_GPU && !was_queued && gap_ns < LONGEST_SYNC_NS)
        return (struct wm_idle_cause){WM_LOSS_SYNC, last->line};
    enum wm_loss_kind kind = WM_LOSS_HOST;
    if (next->kind == WM_PIECE_FROM_GPU && (!is_long || was_held_up))
        kind = WM_LOSS_SYNC;
    else if (!is_long)
        kind = WM_LOSS_LAUNCH;
    else if (next->kind == WM_PIECE_TO_GPU)
        kind = was_held_up ? WM_LOSS_SYNC : WM_LOSS_INPUT;
    else if (next->is_first_of_kernel && next->kind != WM_PIECE_FROM_GPU)
        kind = WM_LOSS_COMPILE;
    return (struct wm_idle_cause){kind, next->line};
}
