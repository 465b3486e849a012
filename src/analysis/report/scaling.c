#include "analysis/report/scaling.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/report/surplus.h"
#include "base/units.h"

/* Errors that the hands cannot show, as shares of what is scaled up. Tracing changes a kernel's
 * work a little, and how much it slows the program is only known roughly without samples. */
#define ERROR_BY_WORK 0.015
#define ERROR_BY_TIME 0.08
#define ERROR_OF_ONE_WINDOW 0.5
/* The time after the last window may have been another phase. */
#define ERROR_OF_TAIL 0.2
/* A window that stands for less of its own length has only a token. */
#define LEAST_STANDING 0.1
/* Of the holes' time, so much must have had samples. */
#define LEAST_SAMPLED 0.5
#define NOTABLE_SHARE 0.05

/* The holes, and what each hand stands for, in time or in work. */
struct measure {
    double holes;
    double tail;
    double stood[WM_HANDS];
};

struct survey {
    struct measure time;
    struct measure work;
    /* The time of those that have work, and of the windows that stand for any. */
    struct measure sampled_time;
    double standing_ns;
    double standing_count;
    struct wm_work_claim *claims;
    size_t claim_count;
    /* Of holes whose work comes with a later window. */
    double carried_ns;
};

static double share_within(struct wm_period period, struct wm_period shown)
{
    double inside =
        (double)MIN(period.end_ns, shown.end_ns) - (double)MAX(period.start_ns, shown.start_ns);
    double length = (double)period.end_ns - (double)period.start_ns;
    return length > 0 ? fmax(inside, 0) / length : inside >= 0;
}

static void add_to(struct measure *measure, const struct wm_window *window, double hole,
                   double stood)
{
    measure->holes += hole;
    measure->tail += window->is_pause || !window->length_ns ? hole : 0;
    measure->stood[window->hand] += stood;
}

static void survey_window(struct wm_scaling *scaling, struct wm_context_scaling *context,
                          struct survey *survey, const struct wm_window *window,
                          enum wm_scaling_reach reach)
{
    struct wm_period shown = scaling->recording->shown, period = window->period;
    double own = share_within(period, shown);
    double of_hole =
        window->count > 1
            ? own
            : share_within((struct wm_period){period.start_ns - window->hole_ns, period.start_ns},
                           shown);
    double length_ns = own * (double)window->length_ns, hole_ns = of_hole * (double)window->hole_ns;
    *(window->is_pause ? &scaling->pause_seconds : &scaling->traced_seconds) += length_ns / 1e9;
    scaling->pauses += window->is_pause && own > 0 ? window->count : 0;
    scaling->hole_seconds += hole_ns / 1e9;
    if (reach == WM_REACH_LAST_WINDOW && !window->length_ns)
        return;
    /* A window's extra allows for the program being slower in it, but not for its ending early. */
    double owed_ns = window->hole_ns ? fmax(of_hole * window->stood_ns, hole_ns) : 0;
    add_to(&survey->time, window, owed_ns, own * window->stood_ns);
    if (window->stood_ns > LEAST_STANDING * (double)window->length_ns) {
        context->stands[window->hand] |= own > 0;
        survey->standing_ns += length_ns;
        survey->standing_count += own * (double)window->count;
    }
    if (isnan(window->hole_work))
        return;
    double work = of_hole * window->hole_work, stood = own * window->stood_work;
    add_to(&survey->sampled_time, window, owed_ns, own * window->stood_ns);
    add_to(&survey->work, window, work, stood);
    survey->carried_ns += owed_ns;
    if (!(work > 0 || stood > 0)) {
        survey->carried_ns += length_ns;
        return;
    }
    *WM_APPEND(survey->claims, survey->claim_count) =
        (struct wm_work_claim){window, work, survey->carried_ns, stood};
    survey->carried_ns = 0;
}

/* Student's t at 97.5%. */
static double deviations_for(double freedom)
{
    return 1.96 + 2.4 / freedom + 4 / (freedom * freedom);
}

/* Gives the inverse of how many windows of one size the hands are worth. */
static double deal(struct wm_context_scaling *context, const struct measure *measure,
                   const struct wm_credits *credits)
{
    double stood[WM_HANDS], concentration = 0;
    for (size_t hand = 0; hand < WM_HANDS; hand++)
        stood[hand] = context->stands[hand] ? context->factors[hand] * measure->stood[hand] : 0;
    double sum = wm_sum_of_hands(stood);
    for (size_t hand = 0; sum > 0 && hand < WM_HANDS; hand++) {
        context->shares[hand] = (stood[hand] + credits->displaced[hand]) / sum;
        concentration += pow(stood[hand] / sum, 2);
    }
    double widening = deviations_for(fmax(1 / concentration - 1, 1)) / WM_DEVIATIONS_IN_MARGIN;
    /* The holes differ from the mean too, and more so the shorter they are. */
    widening *= sqrt(1 + 1 / fmax(context->unseen, 1));
    for (size_t hand = 0; hand < WM_HANDS; hand++) {
        double own = context->factors[hand] * measure->stood[hand];
        double of_tokens = fmax(ERROR_OF_ONE_WINDOW, own > 0 ? credits->errors[hand] / own : 0);
        /* A hand draws the mean towards itself, which hides part of its disagreement. */
        double of_windows = widening / sqrt(fmax(1 - context->shares[hand], 0.1));
        context->gains[hand] = sqrt(WM_DRAWS) * (context->stands[hand] ? of_windows : of_tokens);
    }
    return concentration;
}

static void set_factors(struct wm_context_scaling *context, double factor)
{
    for (size_t hand = 0; hand < WM_HANDS; hand++)
        context->factors[hand] = factor;
}

static void weigh_by_work(struct wm_context_scaling *context, const struct survey *survey,
                          const struct wm_credits *credits)
{
    const struct measure *time = &survey->time, *work = &survey->work,
                         *sampled = &survey->sampled_time;
    double pace = wm_sum_of_hands(work->stood) / wm_sum_of_hands(sampled->stood);
    double stood[WM_HANDS];
    for (size_t hand = 0; hand < WM_HANDS; hand++) {
        stood[hand] = work->stood[hand] + pace * (time->stood[hand] - sampled->stood[hand]);
        if (stood[hand] > 0)
            context->factors[hand] = fmax(1 + credits->work[hand] / stood[hand], 0);
    }
    /* Holes without samples are taken to be like those that have them. */
    double wanted = work->holes - credits->excess, given = 0;
    if (sampled->holes > 0)
        wanted *= time->holes / sampled->holes;
    for (size_t hand = 0; hand < WM_HANDS; hand++)
        given += context->factors[hand] * stood[hand];
    for (size_t hand = 0; given > 0 && hand < WM_HANDS; hand++)
        context->factors[hand] *= wanted / given;
}

/* A phase that was last seen before a hole may have filled it. */
static double most_of_token(const struct wm_context_scaling *context, const struct survey *survey)
{
    double most = 0, traced_ns = 0;
    for (const struct wm_window *window = context->windows, *next = window + 1;
         next < context->windows + context->window_count; window = next++) {
        traced_ns += (double)window->length_ns;
        if (window->extra != WM_TOKEN_EXTRA || window->count > 1 || !window->length_ns)
            continue;
        most = fmax(most, next->hole_work > 0 && window->stood_work > 0
                              ? next->hole_work * WM_TOKEN_EXTRA / window->stood_work
                              : (double)next->hole_ns / (double)window->length_ns);
    }
    /* With few holes, any kernel has as few extras as a token would give. */
    return survey->time.holes > LEAST_STANDING * traced_ns ? most : 0;
}

static void calibrate(struct wm_scaling *scaling, struct wm_context_scaling *context,
                      const struct survey *survey)
{
    const struct measure *time = &survey->time, *work = &survey->work;
    if (!(wm_sum_of_hands(time->stood) > 0))
        return;
    bool goes_by_work = survey->sampled_time.holes >= LEAST_SAMPLED * time->holes &&
                        wm_sum_of_hands(work->stood) > 0 &&
                        wm_sum_of_hands(survey->sampled_time.stood) > 0;
    const struct measure *measure = goes_by_work ? work : time;
    context->unseen =
        time->holes / (survey->standing_ns > 0 ? survey->standing_ns : WM_SHORTEST_WINDOW_NS);
    context->most_of_token = most_of_token(context, survey);
    double length_ns = survey->standing_ns > 0 ? survey->standing_ns / survey->standing_count
                                               : WM_SHORTEST_WINDOW_NS;
    for (size_t i = 0; i < scaling->recording->timeline_count; i++) {
        const struct wm_timeline *timeline = &scaling->recording->timelines[i];
        if (timeline->gpu == scaling->recording->contexts[context->windows->context - 1].gpu)
            context->spill = (double)timeline->interval_ns / length_ns;
    }
    struct wm_credits credits = {0};
    if (goes_by_work) {
        credits = wm_share_out_surplus(survey->claims, survey->claim_count, context->stands);
        weigh_by_work(context, survey, &credits);
        double excess = credits.excess;
        context->shortfall = work->holes > excess ? excess / (work->holes - excess) : 0;
        scaling->unexplained = fmax(scaling->unexplained, excess > 0 ? excess / work->holes : 0);
    } else {
        set_factors(context, time->holes / wm_sum_of_hands(time->stood));
    }
    double concentration = deal(context, measure, &credits);
    double tail = measure->holes > 0 ? measure->tail / measure->holes : 0;
    context->common_error =
        hypot(hypot(goes_by_work ? ERROR_BY_WORK : ERROR_BY_TIME, context->shortfall / 2),
              hypot(ERROR_OF_ONE_WINDOW * concentration * concentration,
                    (goes_by_work ? ERROR_OF_TAIL : ERROR_OF_ONE_WINDOW) * tail));
}

void wm_scaling_open(struct wm_scaling *scaling, const struct wm_recording *recording,
                     enum wm_scaling_reach reach)
{
    *scaling = (struct wm_scaling){.recording = recording,
                                   .never_falls = reach == WM_REACH_SO_FAR,
                                   .is_live = reach == WM_REACH_SO_FAR &&
                                              !wm_recording_info(recording, "complete")};
    if (!recording->window_count)
        return;
    scaling->contexts = wm_alloc(recording->context_count, sizeof(*scaling->contexts));
    for (const struct wm_window *window = recording->windows,
                                *end = window + recording->window_count;
         window < end;) {
        struct wm_context_scaling *context = &scaling->contexts[window->context - 1];
        *context = (struct wm_context_scaling){.windows = window};
        set_factors(context, 1);
        while (window < end && window->context == context->windows->context)
            window++;
        context->window_count = (size_t)(window - context->windows);
        struct survey survey = {0};
        for (size_t i = 0; i < context->window_count; i++)
            survey_window(scaling, context, &survey, &context->windows[i], reach);
        calibrate(scaling, context, &survey);
        free(survey.claims);
        if (scaling->is_live)
            set_factors(context, 1);
    }
}

void wm_scaling_close(struct wm_scaling *scaling)
{
    free(scaling->contexts);
    scaling->contexts = NULL;
}

double wm_scaling_coverage(const struct wm_scaling *scaling)
{
    return wm_scaling_scales(scaling)
               ? scaling->traced_seconds / (scaling->traced_seconds + scaling->hole_seconds)
               : 1;
}

void wm_scaling_explain(const struct wm_scaling *scaling, struct wm_problem *problem)
{
    if (!wm_scaling_scales(scaling))
        return;
    wm_fail(problem, WM_NOT_COLLECTED,
            "--overhead traced %s of the time, and totals are scaled up from that; a kernel or a "
            "range that ran only between the windows is not listed",
            wm_format_quantity(100 * wm_scaling_coverage(scaling), "%").text);
    wm_offer_command(problem, "warpmeter stat ...", "without --overhead, traces every launch");
}

void wm_scaling_explain_rest(const struct wm_scaling *scaling, struct wm_problem *problem)
{
    if (scaling->unexplained < NOTABLE_SHARE)
        return;
    wm_fail(problem, WM_SAMPLES_LOST,
            "%s of the work that was sampled between the windows is in no kernel's totals, as the "
            "windows show too little like it",
            wm_format_quantity(100 * scaling->unexplained, "%").text);
    wm_offer_command(problem, "warpmeter stat --overhead 5% ...", "has more windows");
}

struct wm_scaler {
    const struct wm_scaling *scaling;
    const struct wm_request *request;
    wm_share_visitor *visit;
    void *argument;
    /* For each kernel, what rounding has left of its launches. */
    double *remainders;
    struct wm_spread *spreads;
};

struct wm_scaler *wm_scaler_open(const struct wm_scaling *scaling, const struct wm_request *request,
                                 wm_share_visitor *visit, void *argument)
{
    struct wm_scaler *scaler = wm_alloc(1, sizeof(*scaler));
    *scaler = (struct wm_scaler){scaling,
                                 request,
                                 visit,
                                 argument,
                                 wm_alloc(scaling->recording->kernel_count, sizeof(double)),
                                 wm_alloc(request->counter_count, sizeof(struct wm_spread))};
    return scaler;
}

void wm_scaler_close(struct wm_scaler *scaler)
{
    free(scaler->remainders);
    free(scaler->spreads);
    free(scaler);
}

/* Gives what the extras come to. */
static double draw(struct wm_spread *spread, const struct wm_context_scaling *context,
                   const double *extras)
{
    double hands[WM_HANDS], compared = 0;
    for (size_t hand = 0; hand < WM_HANDS; hand++) {
        hands[hand] = context->factors[hand] * extras[hand];
        compared += context->stands[hand] ? hands[hand] : 0;
    }
    double sum = wm_sum_of_hands(hands);
    for (size_t hand = 0; hand < WM_HANDS; hand++)
        spread->draws[hand] =
            context->gains[hand] * (hands[hand] - context->shares[hand] * compared);
    spread->draws[WM_HANDS] = sqrt(WM_DRAWS) * context->common_error * sum;
    return sum;
}

void wm_scaler_visit(void *argument, const struct wm_launch *launch, const struct wm_share *share)
{
    struct wm_scaler *scaler = argument;
    const struct wm_context_scaling *context = &scaler->scaling->contexts[launch->context - 1];
    struct wm_extras extras = {.traced = (double)launch->repeats};
    if (share->extras) {
        extras = *share->extras;
    } else if (!launch->repeats) {
        ptrdiff_t index = wm_window_of(context->windows, context->window_count, launch);
        const struct wm_window *window = index < 0 ? NULL : &context->windows[index];
        wm_extras_of_launch(&extras, wm_extra_of(window, launch), window ? window->hand : 0,
                            launch);
    }
    struct wm_scaling_error error = {.traced = extras.traced,
                                     .unseen = context->unseen,
                                     .extras = wm_sum_of_hands(extras.launches),
                                     .most_of_token = context->most_of_token,
                                     .spill = context->spill};
    double untraced = draw(&error.launches, context, extras.launches);
    draw(&error.seconds, context, extras.seconds);

    struct wm_launch scaled = *launch;
    scaled.repeats =
        (uint64_t)extras.traced + wm_round_on(untraced, &scaler->remainders[launch->kernel - 1]);
    if (scaler->scaling->never_falls && launch->repeats)
        scaled.repeats =
            scaler->scaling->is_live ? launch->repeats : MAX(scaled.repeats, launch->repeats);
    struct wm_share whole = *share;
    whole.scaling = &error;
    double growth = (double)scaled.repeats / (double)MAX(launch->repeats, 1);
    for (size_t i = 0; share->spreads && i < scaler->request->counter_count; i++) {
        scaler->spreads[i] = share->spreads[i];
        if (scaler->request->counters[i].combine == WM_COMBINE_SUM)
            wm_spread_scale(&scaler->spreads[i], growth);
        whole.spreads = scaler->spreads;
    }
    scaler->visit(scaler->argument, &scaled, &whole);
}
