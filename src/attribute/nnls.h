/* Sparse least squares, with no unknown below zero. */
#ifndef WM_ATTRIBUTE_NNLS_H
#define WM_ATTRIBUTE_NNLS_H

#include <stdbool.h>
#include <stddef.h>

/* Equations, row by row. A row may name an unknown more than once. Starts zeroed. */
struct wm_matrix {
    struct wm_term {
        int unknown;
        double factor;
    } * terms;
    size_t term_count;
    /* Where each row's terms end. */
    size_t *ends;
    size_t count;
};

void wm_matrix_add_term(struct wm_matrix *rows, int unknown, double factor);
void wm_matrix_end_row(struct wm_matrix *rows);
void wm_matrix_clear(struct wm_matrix *rows);

static inline size_t wm_row_start(const struct wm_matrix *rows, size_t row)
{
    return row ? rows->ends[row - 1] : 0;
}

double wm_row_times(const struct wm_matrix *rows, size_t row, const double *unknowns);

/* One set of rows, to be solved for many weights and right-hand sides. With positive weights, the
 * rows from `first_prior` on must fix every unknown by themselves. */
struct wm_nnls *wm_nnls_open(const struct wm_matrix *rows, size_t first_prior,
                             size_t unknown_count);
void wm_nnls_close(struct wm_nnls *system);
/* Each takes one weight for each of all the rows, and reads those of its own part. */
void wm_nnls_weigh_data(struct wm_nnls *system, const double *weights);
void wm_nnls_weigh_prior(struct wm_nnls *system, const double *weights);

/* Minimises the weighted squares of (row times unknowns - target), with no bound. */
void wm_nnls_solve_freely(struct wm_nnls *system, const double *targets, double *unknowns);
void wm_nnls_solve(struct wm_nnls *system, const double *targets, double *unknowns);

#endif
