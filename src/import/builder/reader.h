/* One reader for each foreign format. */
#ifndef WM_IMPORT_BUILDER_READER_H
#define WM_IMPORT_BUILDER_READER_H

#include <stdio.h>

#include "import/builder/builder.h"
#include "import/builder/options.h"

enum {
    WM_HEAD_BYTES = 65536
};

/* A file that is not empty. A pipe has been copied to a regular file, and gzip is undone. */
struct wm_input {
    /* As the user gave it, for messages. */
    const char *name;
    /* These two are for binary formats, and do not hold for gzipped text. */
    const char *path;
    uint64_t size;
    /* At its start whenever a reader is called. It can seek. */
    FILE *stream;
    /* Up to WM_HEAD_BYTES of its start, and a NUL. */
    const char *head;
    size_t head_size;
    const struct wm_import_options *options;
};

struct wm_reader {
    /* The info key `format`, such as "ncu-csv". */
    const char *format;
    /* Its part of the list of what is read, such as "ncu's CSV". NULL to stay off the list. */
    const char *about;
    bool (*recognises)(const struct wm_input *input);
    /* Fails only where nothing can be kept. Damage after that is a finding. */
    bool (*read)(const struct wm_input *input, struct wm_builder *builder,
                 struct wm_problem *error);
};

/* Each ends with NULL. They are tried in this order, and the first that recognises a file wins. */
extern const struct wm_reader *const wm_ncu_rep_readers[];
extern const struct wm_reader *const wm_kineto_readers[];
extern const struct wm_reader *const wm_timeline_readers[];
extern const struct wm_reader *const wm_text_readers[];

#endif
