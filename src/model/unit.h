/* Units as text: factors joined by * and /, as in "B/s", "cycle*warp" and "1/s^2". */
#ifndef WM_MODEL_UNIT_H
#define WM_MODEL_UNIT_H

/* left times right to the power of exponent. */
char *wm_unit_product(const char *left, const char *right, int exponent);
/* The base unit of one of CUPTI's dimensions. A value times *scale is in that unit. */
char *wm_unit_of_dimension(const char *dimension, double *scale);

#endif
