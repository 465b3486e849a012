/* Finds the errors of CUPTI, NVML, DCGM and CUDA in a line, whoever printed it. */
#ifndef WM_IMPORT_TEXT_LIBRARY_ERRORS_H
#define WM_IMPORT_TEXT_LIBRARY_ERRORS_H

#include <stdbool.h>

/* Its texts are those of the tables. */
struct wm_library_error {
    const char *library;
    /* Such as "CUPTI_ERROR_UNKNOWN", or "" for one that the tables lack. */
    const char *result;
    const char *reason;
    const char *cause;
    const char *command;
    const char *note;
};

/* By its name, by its number after a call's name, or by the library's words for it. */
bool wm_find_library_error(const char *line, struct wm_library_error *error);

#endif
