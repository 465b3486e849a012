/* What a user says of a file to import. */
#ifndef WM_IMPORT_BUILDER_OPTIONS_H
#define WM_IMPORT_BUILDER_OPTIONS_H

/* Each may be NULL. */
struct wm_import_options {
    /* For a file that does not name them. */
    const char *chip;
    const char *board;
    /* Where to keep the recording. */
    const char *output;
};

#endif
