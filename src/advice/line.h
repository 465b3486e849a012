/* A pasted command line of ncu, nvprof or nsys, taken apart. */
#ifndef WM_ADVICE_LINE_H
#define WM_ADVICE_LINE_H

#include "base/problem.h"
#include "base/strings.h"

struct wm_tool_line {
    /* "ncu", "nvprof" or "nsys". */
    const char *tool;
    /* Up to and including the tool: sudo, srun, variables. */
    struct wm_strings launcher;
    /* The tool's options and their values, but for the lists of metrics and events. */
    struct wm_strings options;
    /* Where in options the first list of metrics was. */
    size_t metrics_at;
    struct wm_strings program;
    /* The values of each use of an option. */
    struct wm_strings metrics, events, sections;
    char *chip, *kernel, *skip, *count;
    /* Of nsys. */
    char *gpu_set;
    bool samples_gpu, samples_soc;
    struct wm_strings notes;
};

/* Whether a word runs one of those tools. */
bool wm_is_tool(const char *word);
/* words ends with NULL. A single word is a whole line, which no shell has split. */
bool wm_tool_line_parse(char *const *words, struct wm_tool_line *line, struct wm_problem *error);
void wm_tool_line_clear(struct wm_tool_line *line);
bool wm_is_own_to_ncu(const char *name);
/* The metrics of warpmeter that are nearest to a set or section of ncu, or NULL. */
const char *wm_nearest_to_section(const char *section);

#endif
