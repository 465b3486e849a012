/* Makes a file, a pipe or standard input, gzipped or not, into what the readers take. */
#ifndef WM_IMPORT_INPUT_H
#define WM_IMPORT_INPUT_H

#include <sys/stat.h>

#include "import/builder/reader.h"

/* It starts zeroed, but for the input's name and options. */
struct wm_opened_input {
    struct wm_input input;
    /* Of the file that the user named. */
    struct stat status;
    /* Why gzip's data ended early, once it has been read that far, or NULL. */
    const char *gzip_damage;

    struct gzFile_s *gzip;
    char *head;
    char *folder;
    char *piped;
    char *unpacked;
};

/* The name "-" is standard input. Close it after a failure too. */
bool wm_input_open(struct wm_opened_input *opened, struct wm_problem *error);
/* A path beside the output, so that a rename can put its file in that place. The caller passes it
 * to wm_temporary_remove before closing the input. */
char *wm_input_temporary(struct wm_opened_input *opened, const char *name,
                         struct wm_problem *error);
void wm_input_close(struct wm_opened_input *opened);

#endif
