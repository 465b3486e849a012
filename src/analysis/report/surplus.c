#include "analysis/report/surplus.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

/* Work may go on this much faster in a hole than in a window of the same phase. */
#define MOST_SPEEDUP 1.3
/* Two phases are hard to tell apart where their paces differ by less than this of the slower. */
#define LEAST_CONTRAST 0.5
/* The next phase's pace is that of so many times as long as the hole in which it began. */
#define SPAN_OF_NEXT_PHASE 3.0
/* Of a phase that has only tokens, when it is last seen. */
#define USUAL_AGE_NS 5e8
#define OLDEST_AGE_NS (20 * USUAL_AGE_NS)
/* As a share of the time in which it may have ended. */
#define ERROR_OF_GUESSED_END 0.3
#define LONG_HOLE_NS 6e10
enum {
    FEWEST_HOLES = 3
};

/* Work in a nanosecond, or 0 where there is no window to give any to. */
static double pace_of(const struct wm_work_claim *claim)
{
    return claim && claim->stood > 0 ? claim->window->stood_work / claim->window->stood_ns : 0;
}

static const struct wm_work_claim *before(const struct wm_work_claim *claims, size_t index)
{
    return index ? &claims[index - 1] : NULL;
}

static bool is_joined(const struct wm_work_claim *claim)
{
    return claim->window->count > 1;
}

/* Not past the last window with work, as the program's end would pass for a sparse phase. */
static double pace_after(const struct wm_work_claim *claim, const struct wm_work_claim *end)
{
    double work = 0, time_ns = 0;
    for (const struct wm_work_claim *next = claim;
         next < end && next->stood > 0 && time_ns < SPAN_OF_NEXT_PHASE * claim->time_ns; next++) {
        work += pace_of(next) * (double)next->window->length_ns + (next > claim ? next->work : 0);
        time_ns += (double)next->window->length_ns + (next > claim ? next->time_ns : 0);
    }
    return time_ns > 0 ? work / time_ns : 0;
}

struct filling {
    double time_ns;
    double error_ns;
};

/* How much of a hole the first of two phases has filled. Where their paces do not tell, a young
 * phase is taken to end soon. */
static struct filling filling_by_first(double first, double second,
                                       const struct wm_work_claim *claim)
{
    double guess = sqrt(USUAL_AGE_NS / (USUAL_AGE_NS + claim->time_ns)) / 2;
    double doubt = pow(LEAST_CONTRAST * fmin(first, second), 2);
    double weight = pow(first - second, 2) + doubt;
    double share =
        ((first - second) * (claim->work / claim->time_ns - second) + doubt * guess) / weight;
    return (struct filling){claim->time_ns * fmin(fmax(share, 0), 1),
                            ERROR_OF_GUESSED_END * fmin(claim->time_ns, OLDEST_AGE_NS) *
                                sqrt(doubt / weight)};
}

/* A phase that has only tokens gets its part of the next hole. */
static void end_phases(struct wm_work_claim *claims, size_t count, const bool *stands,
                       struct wm_credits *credits)
{
    for (struct wm_work_claim *claim = claims + 1; claim < claims + count; claim++) {
        const struct wm_window *last = claim[-1].window;
        if (stands[last->hand] || is_joined(claim - 1) || !claim[-1].stood || !claim->stood ||
            !claim->time_ns)
            continue;
        double first = pace_of(claim - 1), second = pace_after(claim, claims + count);
        struct filling filling = filling_by_first(first, second, claim);
        double work = fmin(first * filling.time_ns, claim->work);
        credits->work[last->hand] += work;
        credits->displaced[last->hand] += (claim[-1].stood + work) * fmin(second / first, 1);
        credits->errors[last->hand] = hypot(credits->errors[last->hand], first * filling.error_ns);
        claim->work -= work;
    }
}

/* Windows fall at random, so what speeds up most holes is the lack of the trace. */
static double usual_pace_of(const struct wm_work_claim *claims, size_t count)
{
    double busiest = 0, *paces = wm_alloc(count, sizeof(double));
    size_t holes = 0;
    for (const struct wm_work_claim *claim = claims; claim < claims + count; claim++) {
        if (!(claim->stood > 0 && claim->time_ns > 0))
            continue;
        busiest = fmax(busiest, pace_of(claim));
        paces[holes++] = claim->work / claim->time_ns;
    }
    double middling = holes >= FEWEST_HOLES ? wm_median(paces, holes) : 0;
    free(paces);
    return fmax(busiest, middling);
}

static double remove_excess(struct wm_work_claim *claims, size_t count)
{
    double usual = usual_pace_of(claims, count), excess = 0;
    for (size_t i = 0; i < count; i++) {
        double most = MOST_SPEEDUP * fmax(usual, pace_of(before(claims, i))) * claims[i].time_ns;
        /* A hole that plainly held something else says nothing of a speedup. */
        double kept = claims[i].work > 2 * most ? most / MOST_SPEEDUP : fmin(claims[i].work, most);
        excess += claims[i].work - kept;
        claims[i].work = kept;
    }
    return excess;
}

static double surplus_of(const struct wm_work_claim *claim)
{
    return claim->work - claim->stood;
}

/* Joined windows have lost their order. In so many, chance has cancelled out, and what is left is
 * the ends of dense phases if there were any, or else the trace's slowing. */
static void settle_joined(struct wm_work_claim *claims, size_t count, const bool *stands,
                          struct wm_credits *credits)
{
    double net = 0, stood = 0, stood_ns = 0;
    for (struct wm_work_claim *claim = claims; claim < claims + count; claim++) {
        if (!is_joined(claim))
            continue;
        net += surplus_of(claim);
        stood += claim->stood;
        stood_ns += claim->stood > 0 ? claim->stood / pace_of(claim) : 0;
    }
    for (struct wm_work_claim *claim = claims; claim < claims + count; claim++) {
        if (!is_joined(claim) || stands[claim->window->hand] || net <= 0 ||
            pace_of(claim) * stood_ns <= MOST_SPEEDUP * stood)
            continue;
        double work = fmin(net, pace_of(claim) * (double)claim->window->count * LONG_HOLE_NS);
        credits->work[claim->window->hand] += work;
        net -= work;
    }
    for (struct wm_work_claim *claim = claims; stood > 0 && claim < claims + count; claim++) {
        if (!is_joined(claim))
            continue;
        credits->work[claim->window->hand] += net * claim->stood / stood;
        claim->work = claim->stood;
    }
}

/* The level above which the surpluses, times `sign`, add up to `net`. The rest cancel out. */
static double level_for(const struct wm_work_claim *claims, size_t count, double sign, double net)
{
    for (double level = 0;;) {
        double sum = 0, above = 0;
        for (const struct wm_work_claim *claim = claims; claim < claims + count; claim++)
            if (sign * surplus_of(claim) > level) {
                sum += sign * surplus_of(claim);
                above++;
            }
        if (!above || (sum - net) / above <= level)
            return level;
        level = (sum - net) / above;
    }
}

static bool could_fill(const struct wm_work_claim *filler, const struct wm_work_claim *claim)
{
    return pace_of(filler) > 0 && MOST_SPEEDUP * pace_of(filler) * claim->time_ns >= claim->work;
}

/* Of those with that pace or more, the windows that stand for most work are off by the most. */
static bool give_to_heaviest(const struct wm_work_claim *claims, size_t count, double least_pace,
                             double work, double *credits)
{
    double weights[WM_HANDS] = {0};
    for (const struct wm_work_claim *claim = claims; claim < claims + count; claim++)
        if (pace_of(claim) >= least_pace)
            weights[claim->window->hand] +=
                pow(claim->stood, 2) / fmax((double)claim->window->count, 1);
    double sum = wm_sum_of_hands(weights);
    for (size_t hand = 0; sum > 0 && hand < WM_HANDS; hand++)
        credits[hand] += work * weights[hand] / sum;
    return sum > 0;
}

struct wm_credits wm_share_out_surplus(struct wm_work_claim *claims, size_t count,
                                       const bool *stands)
{
    struct wm_credits credits = {0};
    if (!count)
        return credits;
    credits.excess = remove_excess(claims, count);
    end_phases(claims, count, stands, &credits);
    settle_joined(claims, count, stands, &credits);
    double net = 0, unclaimed = 0, unclaimed_ns = 0;
    for (size_t i = 0; i < count; i++)
        net += surplus_of(&claims[i]);
    double sign = copysign(1, net), level = level_for(claims, count, sign, fabs(net));
    for (size_t i = 0; i < count; i++) {
        const struct wm_work_claim *claim = &claims[i], *last = before(claims, i);
        double work = sign * fmax(sign * surplus_of(claim) - level, 0);
        if (work <= 0 || could_fill(claim, claim)) {
            credits.work[claim->window->hand] += work;
        } else if (could_fill(last, claim)) {
            credits.work[last->window->hand] += work;
        } else {
            unclaimed += work;
            unclaimed_ns += claim->time_ns * work / claim->work;
        }
    }
    if (unclaimed > 0 && !give_to_heaviest(claims, count, unclaimed / unclaimed_ns / MOST_SPEEDUP,
                                           unclaimed, credits.work))
        give_to_heaviest(claims, count, 0, unclaimed, credits.work);
    return credits;
}
