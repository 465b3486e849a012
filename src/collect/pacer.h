/* Chooses how much of the time is traced, so that the program is slowed by no more than a budget.
 * It learns what a launch costs from how fast the GPU's work goes on in windows and between them.
 */
#ifndef WM_COLLECT_PACER_H
#define WM_COLLECT_PACER_H

#include <stdbool.h>
#include <stddef.h>

#include "wire/cadence.h"

enum {
    WM_COSTS_KEPT = 31
};

struct wm_pacer {
    /* Like each slowdown here, a share of the time that the program would take alone. */
    double budget;
    /* Seconds for a launch: before any was measured, as it is now taken to be, and the latest. */
    double first_guess;
    double cost;
    double costs[WM_COSTS_KEPT];
    size_t cost_count;
    /* Launches a second when the program's present phase began, and the count of costs then. */
    double rate_of_phase;
    size_t costs_before_phase;
    /* Seconds for turning the trace on and off, and of following calls before a window. */
    double switching;
    double lead_in;
    /* What CUPTI costs between the windows too. */
    double residue;
    bool is_gpu_bound;

    int64_t began_ns;
    int64_t now_ns;
    int64_t whole_until_ns;
    /* Seconds: all that the trace has cost, and what of it is beyond the budget. */
    double spent;
    double debt;
    /* Of what was spent, the part that no pace could have spared. */
    double spent_anyway;
    struct wm_cadence pace;
};

struct wm_launch_mix {
    uint64_t all;
    /* Those that came from the same call as the one before. */
    uint64_t nodes;
    /* Of the others, those that ran long after their calls. */
    uint64_t queued;
};

void wm_pacer_open(struct wm_pacer *pacer, double budget, bool notes_sites, int64_t now_ns);
/* Launches as the rest count them, where the cheaper kinds count for less. */
double wm_pacer_launches_in(const struct wm_pacer *pacer, struct wm_launch_mix mix);
/* A process has started. What it does first is traced whole, as it may be all that it does. */
void wm_pacer_welcome(struct wm_pacer *pacer, int64_t now_ns);
/* The work went `speedup` times as fast before a window as in it. */
void wm_pacer_compare(struct wm_pacer *pacer, double speedup, double launches_a_second);
void wm_pacer_note_switching(struct wm_pacer *pacer, double seconds, double lead_in);
/* Of the calls that CUPTI still hears while the trace is off, and of graphs' nodes. */
void wm_pacer_note_unmuted(struct wm_pacer *pacer, double calls_a_second, double nodes_a_second);
/* Of a process while it is traced. */
double wm_pacer_slowdown(const struct wm_pacer *pacer, double launches_a_second);
/* The highest rate of any process while it is traced, and the highest share of the time that a
 * process keeps a GPU busy. */
struct wm_cadence wm_pacer_steer(struct wm_pacer *pacer, double launches_a_second, double busy,
                                 int64_t now_ns);
/* Of the whole run so far. */
double wm_pacer_overhead(const struct wm_pacer *pacer);
/* Whether CUPTI alone has cost more than the budget. */
bool wm_pacer_is_powerless(const struct wm_pacer *pacer);

#endif
