/* What `check` says of a list, or of another tool's command line. */
#ifndef WM_ADVICE_VERDICT_H
#define WM_ADVICE_VERDICT_H

#include "advice/line.h"
#include "catalog/catalog.h"

struct wm_judged {
    /* In a command line, one that the tool refuses keeps the formula that warpmeter has for it. */
    struct wm_metric metric;
    enum wm_mode mode;
    /* The passes that it adds to the metrics before it. */
    size_t added_passes;
};

struct wm_ruling {
    struct wm_judged *items;
    size_t count;
    /* 0 where nothing was configured. */
    size_t passes;
    struct wm_strings notes;

    /* The rest is for command lines. What to ask the tool for instead: */
    struct wm_strings for_tool;
    struct wm_strings events;
    /* Options that it lacks, and the starts of those that it must lose with their values. */
    struct wm_strings added_options, dropped_options;
    /* Where the tool cannot profile this chip, the one that can; for_tool is then for it. */
    const char *other_tool;
    /* What to ask warpmeter for, indexed by enum wm_mode: */
    struct wm_strings for_warpmeter[2];
    char *corrected_command;
    char *warpmeter_command;
};

void wm_judge_lists(struct wm_catalog *catalog, const struct wm_strings *lists,
                    struct wm_ruling *verdict);
/* The catalog's mode is that of the names that have no pmsampling: in front. */
void wm_judge_line(struct wm_catalog *catalog, const struct wm_tool_line *line,
                   struct wm_ruling *verdict);
void wm_verdict_clear(struct wm_ruling *verdict);

#endif
