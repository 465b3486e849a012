/* What data/secrets.tsv says of a word of a command line. The words need not end with a NUL. */
#ifndef WM_BASE_SECRET_NAMES_H
#define WM_BASE_SECRET_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum wm_secrecy {
    WM_NOT_SECRET,
    /* Unless it is a small number, true or false. */
    WM_SECRET_IF_TEXT,
    WM_SECRET,
};

/* Of the value of an option, variable or field that has this name. */
enum wm_secrecy wm_secrecy_of(const char *name, size_t length);
bool wm_looks_like_credential(const char *word, size_t length);
/* It has more letters and digits in a row than a name would. */
bool wm_looks_random(const char *word, size_t length);
/* Such as Bearer. */
bool wm_is_credential_scheme(const char *word, size_t length);
bool wm_is_login_command(const char *word, size_t length);

#endif
