/* Arithmetic over counters: NVIDIA names, numbers and + - * / ( ). Needs no CUPTI. */
#ifndef WM_MODEL_FORMULA_H
#define WM_MODEL_FORMULA_H

#include "base/problem.h"
#include "base/strings.h"

#define WM_MAX_FORMULA_BYTES 8192
#define WM_MAX_FORMULA_DEPTH 32

/* In a unit, it starts a factor by which the value was converted to a unit that has no name here.
 */
#define WM_CONVERSION "?"

struct wm_formula;

struct wm_formula *wm_formula_parse(const char *text, struct wm_problem *error);
/* The names that it reads, each once. */
const struct wm_strings *wm_formula_inputs(const struct wm_formula *formula);
/* inputs are in the order of wm_formula_inputs. Returns false on a division by zero. */
bool wm_formula_evaluate(const struct wm_formula *formula, const double *inputs, double *result);
/* Whether a divisor is zero whatever the inputs are. */
bool wm_formula_always_divides_by_zero(const struct wm_formula *formula);
/* The formula's text, with each input replaced by a formula of its own. */
char *wm_formula_substitute(const struct wm_formula *formula, char *const *inputs);
/* The result's unit, given each input's. Sets *unlike where unlike units are added. */
char *wm_formula_unit(const struct wm_formula *formula, char *const *inputs, bool *unlike);
void wm_formula_free(struct wm_formula *formula);

#endif
