/* A value as the tables and the JSON of report and diff show it. */
#ifndef WM_OUTPUT_COMMON_FORMS_H
#define WM_OUTPUT_COMMON_FORMS_H

#include "model/wording.h"
#include "store/reader.h"

/* The columns that text may take, also where there is no terminal. */
size_t wm_text_columns(FILE *out);
/* Prints one printable line, broken at spaces. Its parts are indented, the later ones further. */
void wm_print_wrapped(FILE *out, size_t width, int indent, const char *format, ...) WM_PRINTF(4, 5);

/* null for a number that is not finite. */
json_t *wm_number_to_json(double number);
json_t *wm_value_to_json(const struct wm_value *value, const char *unit);

json_t *wm_source_to_json(const struct wm_recording *recording);
/* Writes the text and then the value, which it frees. */
void wm_dump_json(FILE *out, const char *before, json_t *value);

#endif
