/* Words as a POSIX shell reads and writes them. Nothing is expanded or run. */
#ifndef WM_MODEL_SHELL_H
#define WM_MODEL_SHELL_H

#include "base/strings.h"

char *wm_shell_quote(const char *word);
/* Splits at white space, honouring quotes and backslashes. An open quote ends with the text. */
void wm_shell_split(const char *line, struct wm_strings *words);

#endif
