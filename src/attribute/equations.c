#include "attribute/equations.h"

#include <stdlib.h>
#include <sys/param.h>

#include "attribute/lockstep.h"
#include "base/alloc.h"

/* At random, since a fixed stride could fall in step with the program. */
static bool is_needed(const struct wm_classes *classes, const struct wm_sweep *sweep, size_t slice,
                      double quota)
{
    double lot = (double)(wm_mix(0, slice) >> 11) * 0x1p-53;
    for (size_t i = 0; i < sweep->count; i++)
        if (lot * classes->items[sweep->running[i]->class].slices < quota)
            return true;
    return false;
}

/* places has, for each unknown, 1 more than the index of its latest term. */
static void add_slice(struct wm_equations *equations, const struct wm_sweep *sweep,
                      const struct wm_slice *slice, size_t *places)
{
    struct wm_matrix *rows = &equations->rows;
    size_t start = rows->term_count;
    for (size_t i = 0; i < sweep->count; i++) {
        struct wm_term terms[WM_MOST_TERMS];
        struct wm_part part =
            wm_part_of(sweep->scene, sweep->running[i], slice->start_ns, slice->end_ns);
        for (int n = wm_terms_of(&equations->classes, sweep->running[i], part, terms); n-- > 0;) {
            size_t *place = &places[terms[n].unknown];
            if (*place <= start) {
                wm_matrix_add_term(rows, terms[n].unknown, 0);
                *place = rows->term_count;
            }
            rows->terms[*place - 1].factor += terms[n].factor;
        }
    }
    wm_matrix_end_row(rows);
}

static void add_prior(struct wm_matrix *rows, const struct wm_class *class)
{
    for (int piece = 0; piece < class->pieces; piece++)
        wm_matrix_add_term(rows, class->first_unknown + piece, wm_piece_width(class, piece));
    wm_matrix_end_row(rows);
    for (int own = 0; class->pieces > 1 && own < class->pieces; own++) {
        for (int piece = 0; piece < class->pieces; piece++)
            wm_matrix_add_term(rows, class->first_unknown + piece,
                               (piece == own) - wm_piece_width(class, piece));
        wm_matrix_end_row(rows);
    }
    if (class->stretches) {
        wm_matrix_add_term(rows, class->first_unknown + class->pieces, 1);
        wm_matrix_end_row(rows);
    }
}

void wm_equations_open(struct wm_equations *equations, struct wm_scene *scene, int most_pieces,
                       double quota)
{
    *equations = (struct wm_equations){.scene = scene, .classes = wm_classify(scene, most_pieces)};
    const struct wm_classes *classes = &equations->classes;
    size_t *places = wm_alloc(classes->unknown_count, sizeof(*places));
    struct wm_sweep sweep = {.scene = scene};
    for (size_t i = 0; i < scene->slice_count; i++) {
        wm_sweep_to(&sweep, scene->slices[i].start_ns, scene->slices[i].end_ns);
        if (!is_needed(classes, &sweep, i, quota))
            continue;
        add_slice(equations, &sweep, &scene->slices[i], places);
        *WM_APPEND(equations->slices, equations->data_count) = i;
    }
    wm_sweep_clear(&sweep);
    free(places);

    equations->class_of = wm_alloc(classes->unknown_count, sizeof(*equations->class_of));
    for (uint32_t i = 0; i < classes->count; i++) {
        const struct wm_class *class = &classes->items[i];
        add_prior(&equations->rows, class);
        for (int n = 0; n < class->pieces + class->stretches; n++)
            equations->class_of[class->first_unknown + n] = i;
    }
    equations->locks = wm_find_lockstep(scene, classes);
    equations->system =
        wm_nnls_open(&equations->rows, equations->data_count, classes->unknown_count);
}

void wm_equations_close(struct wm_equations *equations)
{
    wm_nnls_close(equations->system);
    wm_matrix_clear(&equations->rows);
    free(equations->classes.items);
    free(equations->slices);
    free(equations->class_of);
    free(equations->locks);
}
