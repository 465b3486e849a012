/* When a process was traced, where that was not throughout: --overhead traces in windows, and the
 * trace pauses for the program's own profiler. */
#ifndef WM_MODEL_WINDOW_H
#define WM_MODEL_WINDOW_H

#include "model/recording.h"
#include "model/spread.h"

/* Windows are dealt into this many hands, whose disagreement gives the error of scaling up. That
 * leaves a draw for the error that they share. */
enum {
    WM_HANDS = WM_DRAWS - 1
};

/* The last launches before a hole stand for a little of it, in case no later window has any. */
#define WM_TOKEN_EXTRA 0.01

/* A launch belongs to the window in which its call was made. One without a length ends a run. */
struct wm_window {
    int64_t context;
    struct wm_period period;
    /* It is no window, but time in which the program's own profiler had the trace. */
    bool is_pause;
    /* Its launches stand for so many more each. */
    double extra;
    unsigned hand;
    /* Unless this is 0, those called from then on are part of a step, and stand for none. Those of
     * the whole steps before make up for them. */
    int64_t cut_ns;
    double extra_before_cut;

    /* The rest add up, where one stands for `count` old ones that have no detail left. */
    uint64_t count;
    int64_t length_ns;
    /* The time since the last that was not traced, and how much of all such time it stands for. */
    int64_t hole_ns;
    double stood_ns;
    /* The same two in the GPU's work, as a sampled counter has it, or NaN. */
    double hole_work;
    double stood_work;
};

/* What traced launches stand for beside themselves, by hand. */
struct wm_extras {
    double traced;
    double launches[WM_HANDS];
    double seconds[WM_HANDS];
};

/* How far launches that were scaled up from windows may be off. */
struct wm_scaling_error {
    double traced;
    struct wm_spread launches;
    struct wm_spread seconds;
    /* About so many launches of one kernel can hide between the windows. */
    double unseen;
    /* The extras before any factor, and the most that a launch with a token may really stand for.
     */
    double extras;
    double most_of_token;
    /* The share of the samples' work that is that of untraced launches at the windows' edges. */
    double spill;
};

/* Of one context's windows, in order, the index of the one that a launch belongs to or follows. -1
 * where it precedes them all. */
ptrdiff_t wm_window_of(const struct wm_window *windows, size_t count,
                       const struct wm_launch *launch);

/* What a launch of that window, which may be NULL, stands for beside itself. */
double wm_extra_of(const struct wm_window *window, const struct wm_launch *launch);

/* The time before a window's end in which launch calls were not traced. It is empty where there is
 * none, and for windows that have been joined. */
struct wm_period wm_untraced_by(const struct wm_window *window);
/* Why, for a timeline. */
const char *wm_untraced_words(const struct wm_window *window);

void wm_extras_of_launch(struct wm_extras *extras, double extra, unsigned hand,
                         const struct wm_launch *launch);
void wm_extras_add(struct wm_extras *sum, const struct wm_extras *part);
double wm_sum_of_hands(const double *hands);
/* Rounds one of a series of numbers, so that their sum stays right. */
uint64_t wm_round_on(double number, double *remainder);

#endif
