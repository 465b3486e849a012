/* Replaces the tokens, keys and passwords of a command line with ***. data/secrets.tsv says how
 * they are known. Masking twice changes nothing more. */
#ifndef WM_BASE_SECRETS_H
#define WM_BASE_SECRETS_H

#include "base/strings.h"

/* A masked copy of a command line, or of a message that may hold one. NULL stays NULL. */
char *wm_mask_secrets(const char *text);
/* Adds a masked copy of each word. They end with NULL, and a secret may hold spaces and quotes. */
void wm_mask_words(char *const *words, struct wm_strings *masked);

#endif
