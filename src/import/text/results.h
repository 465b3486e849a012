/* Takes launches and their values, as text, from the parsers. A file is parsed twice: a survey
 * learns its columns and its decimal mark, and then the launches are stored. */
#ifndef WM_IMPORT_TEXT_RESULTS_H
#define WM_IMPORT_TEXT_RESULTS_H

#include "import/builder/builder.h"
#include "import/text/columns.h"
#include "import/text/ncu_samples.h"
#include "import/text/number.h"

/* A launch, or several that a summary gives as one. */
struct wm_result {
    const char *name;
    bool is_copy;
    /* Each may be NULL or empty. */
    const char *host;
    const char *device;
    const char *capability;
    int pid;
    int gpu;
    struct wm_shape shape;
    uint32_t stream;
    uint64_t launches;
};

enum wm_role {
    WM_ROLE_METRIC,
    /* When the launch began. */
    WM_ROLE_START,
    /* A sum over the launches, where other values are averages. */
    WM_ROLE_TOTAL,
};

struct wm_parsed_value {
    struct wm_label label;
    /* A number, which may end in a unit of its own, or a word for none. Other text is left out. */
    const char *text;
    /* Of one of ncu's averages, or NULL. */
    const char *least;
    const char *most;
    enum wm_role role;
    /* Those that it is a sum or an average of. */
    uint64_t launches;
    uint64_t line;
};

struct wm_results {
    /* NULL during the survey. */
    struct wm_builder *builder;
    struct wm_notation notation;
    struct wm_columns columns;
    /* The first of each that the survey met, or NULL. */
    char *device;
    char *capability;
    /* Why the file cannot be read at all. */
    struct wm_problem error;

    /* The rest is of the pass in progress. */
    uint64_t count;
    uint64_t damaged_lines;
    uint64_t first_damaged_line;
    uint64_t last_damaged_line;
    bool cut_short;
    /* Values that a large unit has rounded to 0 or nearly, and what tells of the first. */
    uint64_t rounded_count;
    char *first_rounded;
    /* The values of the last launch; and of the one before, if it is of the same process. */
    size_t value_count;
    size_t earlier_value_count;
    int pid;

    bool is_open;
    struct wm_launch launch;
    uint64_t launches;
    int gpu;
    struct wm_ncu_samples samples;
};

/* Ends the launch before it. */
void wm_results_begin(struct wm_results *results, const struct wm_result *result);
void wm_results_add(struct wm_results *results, const struct wm_parsed_value *reading);
void wm_results_end(struct wm_results *results);
/* A row was left out, since it is not whole. */
void wm_results_damaged(struct wm_results *results, uint64_t line);
/* The file cannot be read. The first cause stays. */
void wm_results_refuse(struct wm_results *results, uint64_t line, const char *format, ...)
    WM_PRINTF(3, 4);

/* Ends the survey. What follows goes to the builder. */
void wm_results_start_storing(struct wm_results *results, struct wm_builder *builder);
/* Stores findings on what was damaged or left out. */
void wm_results_store_findings(struct wm_results *results);
void wm_results_clear(struct wm_results *results);

#endif
