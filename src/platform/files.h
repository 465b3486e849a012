/* The kernel's files that show a Jetson's memory controller, from data/soc_files.tsv. */
#ifndef WM_PLATFORM_FILES_H
#define WM_PLATFORM_FILES_H

#include "base/problem.h"

struct wm_soc_file {
    /* Without the sysroot. NULL where no file gives the quantity. */
    char *path;
    double scale;
    /* NULL where there is nothing to add. */
    char *note;
    /* Why there is no path. */
    struct wm_problem problem;
};

/* A file that holds rubbish is taken only if no other is there. `what` names it for people. */
bool wm_soc_file_find(struct wm_soc_file *file, const char *quantity, const char *what);
/* NaN unless it holds a number from least to most. Then *cause is set, if it is NULL. */
double wm_soc_file_read(const struct wm_soc_file *file, double least, double most, char **cause);
void wm_soc_file_clear(struct wm_soc_file *file);

#endif
