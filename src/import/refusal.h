/* Says what a file is that no reader takes, by data/refusals.tsv. */
#ifndef WM_IMPORT_REFUSAL_H
#define WM_IMPORT_REFUSAL_H

#include "import/builder/reader.h"

/* Whether the table knows the file. The error then has the cause, and a command. */
bool wm_explain_refusal(const struct wm_input *input, struct wm_problem *error);

#endif
