/* The normal equations are factorised, and an active set finds the unknowns that stay at zero.
 * Where unknowns meet at random the factor would be dense, but then the system is well conditioned,
 * and coordinate descent solves it. */
#include "attribute/nnls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NCOMPLEX
#include <suitesparse/cs.h>

#include "base/alloc.h"

/* Multiplications, in forming the normal equations or in one factorisation. */
#define MOST_WORK 2e8
/* On the diagonal, the first keeps rounding from spoiling it, and the second holds at zero. */
#define STEADY (1 + 1e-11)
#define HOLD 1e10

enum {
    MOST_ROUNDS = 8,
    SWEEPS = 20,
};

struct wm_nnls {
    int size;
    size_t first_prior;
    /* The rows as columns, and each unknown's rows. */
    cs *by_row;
    cs *by_unknown;
    double *weights;

    /* NULL where coordinate descent is used. */
    css *ordering;
    /* The upper triangle, and two parts of its values. */
    cs *normal;
    double *of_data;
    double *of_prior;
    /* With no unknown held, or NULL until it is needed. */
    csn *free_factor;
    double *scratch;
};

void wm_matrix_add_term(struct wm_matrix *rows, int unknown, double factor)
{
    *WM_APPEND(rows->terms, rows->term_count) = (struct wm_term){unknown, factor};
}

void wm_matrix_end_row(struct wm_matrix *rows)
{
    *WM_APPEND(rows->ends, rows->count) = rows->term_count;
}

void wm_matrix_clear(struct wm_matrix *rows)
{
    free(rows->terms);
    free(rows->ends);
    *rows = (struct wm_matrix){0};
}

double wm_row_times(const struct wm_matrix *rows, size_t row, const double *unknowns)
{
    double sum = 0;
    for (size_t i = wm_row_start(rows, row); i < rows->ends[row]; i++)
        sum += rows->terms[i].factor * unknowns[rows->terms[i].unknown];
    return sum;
}

static void *allocated(void *result)
{
    if (!result)
        abort();
    return result;
}

static int is_upper(int row, int column, double value, void *unused)
{
    (void)value, (void)unused;
    return row <= column;
}

static double squared_lengths(const int *starts, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += (double)(starts[i + 1] - starts[i]) * (starts[i + 1] - starts[i]);
    return sum;
}

static void plan_factorising(struct wm_nnls *system)
{
    if (squared_lengths(system->by_row->p, system->by_row->n) > MOST_WORK)
        return;
    system->normal = allocated(cs_multiply(system->by_row, system->by_unknown));
    cs_fkeep(system->normal, is_upper, NULL);
    system->ordering = allocated(cs_schol(1, system->normal));
    if (squared_lengths(system->ordering->cp, system->size) > MOST_WORK) {
        system->ordering = cs_sfree(system->ordering);
        return;
    }
    system->of_data = wm_alloc((size_t)system->normal->p[system->size], sizeof(double));
    system->of_prior = wm_alloc((size_t)system->normal->p[system->size], sizeof(double));
}

struct wm_nnls *wm_nnls_open(const struct wm_matrix *rows, size_t first_prior, size_t unknown_count)
{
    cs *given =
        allocated(cs_spalloc((int)unknown_count, (int)rows->count, (int)rows->term_count, 1, 0));
    for (size_t row = 0; row <= rows->count; row++)
        given->p[row] = (int)wm_row_start(rows, row);
    for (size_t i = 0; i < rows->term_count; i++) {
        given->i[i] = rows->terms[i].unknown;
        given->x[i] = rows->terms[i].factor;
    }
    cs_dupl(given);
    struct wm_nnls *system = wm_alloc(1, sizeof(*system));
    *system = (struct wm_nnls){.size = (int)unknown_count,
                               .first_prior = first_prior,
                               .by_unknown = allocated(cs_transpose(given, 1)),
                               .weights = wm_alloc(rows->count, sizeof(double)),
                               .scratch = wm_alloc(unknown_count, sizeof(double))};
    /* Transposing sorts each row. */
    system->by_row = allocated(cs_transpose(system->by_unknown, 1));
    cs_spfree(given);
    plan_factorising(system);
    return system;
}

void wm_nnls_close(struct wm_nnls *system)
{
    cs_spfree(system->by_row);
    cs_spfree(system->by_unknown);
    cs_spfree(system->normal);
    cs_sfree(system->ordering);
    cs_nfree(system->free_factor);
    free(system->weights);
    free(system->of_data);
    free(system->of_prior);
    free(system->scratch);
    free(system);
}

/* Sums the normal equations of some rows into the pattern that they always have. */
static void weigh(struct wm_nnls *system, const double *weights, size_t first, size_t end,
                  double *values)
{
    memcpy(system->weights + first, weights + first, (end - first) * sizeof(*weights));
    system->free_factor = cs_nfree(system->free_factor);
    const cs *rows = system->by_row, *columns = system->by_unknown, *normal = system->normal;
    double *sums = memset(system->scratch, 0, (size_t)system->size * sizeof(*sums));
    for (int column = 0; system->ordering && column < system->size; column++) {
        for (int at = columns->p[column]; at < columns->p[column + 1]; at++) {
            size_t row = (size_t)columns->i[at];
            if (row < first || row >= end)
                continue;
            double weight = weights[row] * columns->x[at];
            int term = rows->p[row];
            for (; rows->i[term] < column; term++)
                sums[rows->i[term]] += weight * rows->x[term];
            sums[column] += weight * rows->x[term];
        }
        for (int at = normal->p[column]; at < normal->p[column + 1]; at++) {
            values[at] = sums[normal->i[at]];
            sums[normal->i[at]] = 0;
        }
    }
}

void wm_nnls_weigh_data(struct wm_nnls *system, const double *weights)
{
    weigh(system, weights, 0, system->first_prior, system->of_data);
}

void wm_nnls_weigh_prior(struct wm_nnls *system, const double *weights)
{
    weigh(system, weights, system->first_prior, (size_t)system->by_row->n, system->of_prior);
}

/* held may be NULL. Gives NULL where the values are too extreme. */
static csn *factorise(struct wm_nnls *system, const bool *held)
{
    cs *normal = system->normal;
    for (int column = 0; column < system->size; column++)
        for (int at = normal->p[column]; at < normal->p[column + 1]; at++)
            normal->x[at] =
                (system->of_data[at] + system->of_prior[at]) * (normal->i[at] != column ? 1
                                                                : held && held[column]  ? HOLD
                                                                                        : STEADY);
    return cs_chol(normal, system->ordering);
}

/* How the weighted rows pull at one unknown, given what each of them lacks. */
static double pull_at(const struct wm_nnls *system, int unknown, const double *lacks)
{
    const cs *columns = system->by_unknown;
    double pull = 0;
    for (int at = columns->p[unknown]; at < columns->p[unknown + 1]; at++)
        pull += system->weights[columns->i[at]] * columns->x[at] * lacks[columns->i[at]];
    return pull;
}

static void substitute(const struct wm_nnls *system, const csn *factor, const double *pulls,
                       double *unknowns)
{
    cs_ipvec(system->ordering->pinv, pulls, system->scratch, system->size);
    cs_lsolve(factor->L, system->scratch);
    cs_ltsolve(factor->L, system->scratch);
    cs_pvec(system->ordering->pinv, system->scratch, unknowns, system->size);
}

static void descend(const struct wm_nnls *system, const double *targets, double least,
                    double *unknowns)
{
    const cs *columns = system->by_unknown;
    double *lacks = wm_alloc((size_t)columns->m, sizeof(*lacks)), *stiffness = system->scratch;
    memcpy(lacks, targets, (size_t)columns->m * sizeof(*lacks));
    for (int i = 0; i < system->size; i++) {
        unknowns[i] = stiffness[i] = 0;
        for (int at = columns->p[i]; at < columns->p[i + 1]; at++)
            stiffness[i] += system->weights[columns->i[at]] * columns->x[at] * columns->x[at];
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < system->size; i++) {
            double step = fmax(pull_at(system, i, lacks) / stiffness[i], least - unknowns[i]);
            for (int at = columns->p[i]; isfinite(step) && at < columns->p[i + 1]; at++)
                lacks[columns->i[at]] -= step * columns->x[at];
            unknowns[i] += isfinite(step) ? step : 0;
        }
    free(lacks);
}

static bool has_factor(struct wm_nnls *system)
{
    if (system->ordering && !system->free_factor)
        system->free_factor = factorise(system, NULL);
    return system->free_factor;
}

void wm_nnls_solve_freely(struct wm_nnls *system, const double *targets, double *unknowns)
{
    if (!has_factor(system)) {
        descend(system, targets, -INFINITY, unknowns);
        return;
    }
    for (int i = 0; i < system->size; i++)
        unknowns[i] = pull_at(system, i, targets);
    substitute(system, system->free_factor, unknowns, unknowns);
}

void wm_nnls_solve(struct wm_nnls *system, const double *targets, double *unknowns)
{
    if (!has_factor(system)) {
        descend(system, targets, 0, unknowns);
        return;
    }
    bool *held = wm_alloc((size_t)system->size, sizeof(*held));
    double *pulls = wm_alloc((size_t)system->size, sizeof(*pulls));
    for (int i = 0; i < system->size; i++)
        pulls[i] = pull_at(system, i, targets);
    substitute(system, system->free_factor, pulls, unknowns);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        /* One that is held is all but zero, and its sign tells which way it is pulled. */
        bool changed = false;
        for (int i = 0; i < system->size; i++) {
            changed |= held[i] != (unknowns[i] < 0);
            held[i] = unknowns[i] < 0;
        }
        csn *factor = changed ? factorise(system, held) : NULL;
        if (!factor)
            break;
        substitute(system, factor, pulls, unknowns);
        cs_nfree(factor);
    }
    for (int i = 0; i < system->size; i++)
        unknowns[i] = held[i] ? 0 : fmax(unknowns[i], 0);
    free(pulls);
    free(held);
}
