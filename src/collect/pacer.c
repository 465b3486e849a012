#include "collect/pacer.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/order.h"

/* Seconds for a launch, as on an H100. */
#define USUAL_COST 1.5e-6
#define USUAL_COST_WITH_SITES 4e-6
#define USUAL_COST_WITH_BACKWARD 7e-6
/* Where the host is far ahead, only the GPU's part of that shows. */
#define USUAL_COST_WHEN_QUEUED 1e-6
/* Of each further node of a graph that is launched: what a window adds, and what stays between
 * windows. */
#define USUAL_COST_OF_NODE 0.21e-6
#define LASTING_COST_OF_NODE 0.03e-6
/* Of a launch call while the trace is off, unless CUPTI is muted. */
#define UNMUTED_COST 1.4e-6
/* A program that waits for something else shows no cost, and still answers later. */
#define LEAST_COST 0.1e-6
/* No pace spares these. Sampling slows kernels, which shows where the GPU bounds the step.
 * Elsewhere the host runs slower with the agent in it and the collector beside it. */
#define COST_OF_SAMPLER 0.007
#define COST_OF_COMPANY 0.005
#define BUSY_WHEN_BOUND 0.8
/* Of the budget, windows get at least the first part, and leave the second for error. */
#define LEAST_PART 0.25
#define PART_FOR_ERROR 0.3
#define SECONDS_TO_REPAY 30.0
#define LEAST_SHARE 0.001
/* Where the trace is not surely affordable, some holes are left to measure it by. */
#define SURELY_AFFORDABLE 0.33
#define SHARE_BEFORE_MEASURING 0.5
#define SHARE_WHILE_UNSURE 0.875
/* Beyond these, the program itself has changed. */
#define LEAST_SPEEDUP 0.7
#define MOST_SPEEDUP 10.0
#define MOST_COST 100e-6
#define MOST_SPEEDUP_BY_GUESS 3.0
/* A rate of launches that has changed by this factor is another phase's. */
#define NEW_PHASE 1.25
/* Of the costs, this share at each end is drawn in. A median would follow the lumps in which steps
 * fall into windows. */
#define OUTLYING 0.2
/* A window's edges put a speedup off by about this, however many agree. */
#define ERROR_OF_EDGES 0.01

#define WELCOME_NS INT64_C(500000000)
/* Short windows give a short run many, and long ones hold whole steps. */
#define AGE_FOR_LONG_WINDOWS_NS INT64_C(60000000000)
enum {
    DOUBLINGS_OF_LONG_WINDOWS = 2,
    FEWEST_COSTS = 3,
};

void wm_pacer_open(struct wm_pacer *pacer, double budget, bool notes_sites, int64_t now_ns)
{
    double cost = notes_sites ? USUAL_COST_WITH_SITES : USUAL_COST;
    *pacer = (struct wm_pacer){
        .budget = budget, .first_guess = cost, .cost = cost, .began_ns = now_ns, .now_ns = now_ns};
}

double wm_pacer_launches_in(const struct wm_pacer *pacer, struct wm_launch_mix mix)
{
    return (double)(mix.all - mix.queued - mix.nodes) +
           ((double)mix.queued * USUAL_COST_WHEN_QUEUED + (double)mix.nodes * USUAL_COST_OF_NODE) /
               pacer->first_guess;
}

void wm_pacer_welcome(struct wm_pacer *pacer, int64_t now_ns)
{
    pacer->whole_until_ns = now_ns + WELCOME_NS;
}

void wm_pacer_compare(struct wm_pacer *pacer, double speedup, double launches_a_second)
{
    if (isnan(speedup) || !(launches_a_second > 0))
        return;
    double cost = (1 - 1 / speedup) / launches_a_second;
    /* These count as the guess, or an unsteady program would be judged by its few odd windows. */
    bool has_changed = speedup < LEAST_SPEEDUP || speedup > MOST_SPEEDUP || fabs(cost) > MOST_COST;
    pacer->costs[pacer->cost_count++ % WM_COSTS_KEPT] = has_changed ? pacer->first_guess : cost;
    size_t count = MIN(pacer->cost_count, WM_COSTS_KEPT);
    if (count < FEWEST_COSTS)
        return;
    double costs[WM_COSTS_KEPT], mean = 0, squares = 0;
    wm_sort_doubles(memcpy(costs, pacer->costs, sizeof(costs)), count);
    size_t outlying = (size_t)(OUTLYING * (double)count);
    for (size_t i = 0; i < count; i++)
        mean += (costs[i] = costs[MIN(MAX(i, outlying), count - 1 - outlying)]) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(costs[i] - mean, 2);
    double inner = (double)(count - 2 * outlying);
    double noise = squares / (inner * (inner - 2)) + pow(ERROR_OF_EDGES / launches_a_second, 2);
    /* The guess is taken to be wrong by its own size, or by what sets it apart from a sure mean. */
    double doubt = fmax(pow(pacer->first_guess, 2), pow(mean - pacer->first_guess, 2) - 4 * noise);
    pacer->cost = fmax((mean * doubt + pacer->first_guess * noise) / (doubt + noise), LEAST_COST);
}

void wm_pacer_note_switching(struct wm_pacer *pacer, double seconds, double lead_in)
{
    pacer->lead_in = lead_in;
    if (lead_in > 0)
        pacer->first_guess = USUAL_COST_WITH_BACKWARD;
    if (pacer->cost_count < FEWEST_COSTS)
        pacer->cost = pacer->first_guess;
    pacer->switching += (seconds - pacer->switching) / 4;
}

void wm_pacer_note_unmuted(struct wm_pacer *pacer, double calls_a_second, double nodes_a_second)
{
    double loss = UNMUTED_COST * calls_a_second + LASTING_COST_OF_NODE * nodes_a_second;
    pacer->residue += (fmin(loss, 0.5) - pacer->residue) / 2;
}

/* The share of a window's time that the trace takes. */
static double loss_of(const struct wm_pacer *pacer, double launches_a_second)
{
    double most = pacer->cost_count < FEWEST_COSTS ? MOST_SPEEDUP_BY_GUESS : MOST_SPEEDUP;
    /* What the trace adds to kernels passes for work, so a GPU that is never idle hides it. */
    double cost = pacer->is_gpu_bound ? fmax(pacer->cost, pacer->first_guess) : pacer->cost;
    return fmin(cost * launches_a_second, 1 - 1 / most);
}

double wm_pacer_slowdown(const struct wm_pacer *pacer, double launches_a_second)
{
    return 1 / (1 - loss_of(pacer, launches_a_second)) - 1;
}

/* The same, with what comes before and after a window. A lead-in is no cheaper, as PyTorch's
 * callbacks wake in it. */
static double price_of(const struct wm_pacer *pacer, double loss)
{
    return loss +
           (pacer->switching + loss * pacer->lead_in) * 1e9 / (double)wm_window_length(pacer->pace);
}

static double allowance_of(const struct wm_pacer *pacer)
{
    double left =
        pacer->budget - pacer->residue - (pacer->is_gpu_bound ? COST_OF_SAMPLER : COST_OF_COMPANY);
    return (1 - PART_FOR_ERROR) * fmax(left, LEAST_PART * pacer->budget);
}

/* A whole trace cannot be measured, so a low cost holds only for the phase that showed it. */
static double share_for(const struct wm_pacer *pacer, double launches_a_second, double allowed)
{
    double loss = loss_of(pacer, launches_a_second);
    if (fmax(loss, pacer->first_guess * launches_a_second) <= SURELY_AFFORDABLE * allowed)
        return 1;
    allowed = fmax(allowed - pacer->debt / SECONDS_TO_REPAY, allowed / 2);
    bool is_sure =
        pacer->cost_count - pacer->costs_before_phase >= WM_COSTS_KEPT && loss <= allowed / 2;
    double most = is_sure                            ? 1
                  : pacer->cost_count < FEWEST_COSTS ? SHARE_BEFORE_MEASURING
                                                     : SHARE_WHILE_UNSURE;
    return fmax(fmin(allowed / price_of(pacer, loss), most), LEAST_SHARE);
}

static void notice_new_phase(struct wm_pacer *pacer, double launches_a_second)
{
    if (launches_a_second <= NEW_PHASE * pacer->rate_of_phase &&
        pacer->rate_of_phase <= NEW_PHASE * launches_a_second)
        return;
    pacer->rate_of_phase = launches_a_second;
    pacer->costs_before_phase = pacer->cost_count;
}

struct wm_cadence wm_pacer_steer(struct wm_pacer *pacer, double launches_a_second, double busy,
                                 int64_t now_ns)
{
    notice_new_phase(pacer, launches_a_second);
    pacer->is_gpu_bound = busy > BUSY_WHEN_BOUND;
    double passed = fmax((double)(now_ns - pacer->now_ns) / 1e9, 0);
    double loss = loss_of(pacer, launches_a_second), allowed = allowance_of(pacer);
    double spent = passed * (pacer->pace.skipped ? price_of(pacer, loss) : loss) *
                   (1 - pacer->pace.skipped / (UINT16_MAX + 1.0));
    pacer->spent += spent + passed * pacer->residue;
    pacer->spent_anyway += passed * pacer->residue;
    pacer->debt = fmax(pacer->debt + spent - passed * allowed, 0);
    pacer->now_ns = now_ns;
    double share =
        now_ns < pacer->whole_until_ns ? 1 : share_for(pacer, launches_a_second, allowed);
    bool is_old = now_ns - pacer->began_ns > AGE_FOR_LONG_WINDOWS_NS;
    pacer->pace =
        (struct wm_cadence){.skipped = (uint16_t)((1 - share) * UINT16_MAX),
                            .doublings = is_old && share < 1 ? DOUBLINGS_OF_LONG_WINDOWS : 0};
    return pacer->pace;
}

double wm_pacer_overhead(const struct wm_pacer *pacer)
{
    double alone = (double)(pacer->now_ns - pacer->began_ns) / 1e9 - pacer->spent;
    return alone > 0 ? pacer->spent / alone : 0;
}

bool wm_pacer_is_powerless(const struct wm_pacer *pacer)
{
    return pacer->spent_anyway > pacer->budget * (double)(pacer->now_ns - pacer->began_ns) / 1e9;
}
