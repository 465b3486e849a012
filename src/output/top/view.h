/* What top shows, whichever way it is written: a panel for each sampler, and the findings. */
#ifndef WM_OUTPUT_TOP_VIEW_H
#define WM_OUTPUT_TOP_VIEW_H

#include "collect/samplers.h"
#include "output/top/panel.h"

enum {
    WM_KEPT_FINDINGS = 16
};

struct wm_view {
    struct wm_samplers *samplers;
    /* One for each sampler. */
    struct wm_live_panel *panels;
    size_t panel_count;
    uint64_t interval_ns;
    /* The latest ones. */
    struct wm_problem findings[WM_KEPT_FINDINGS];
    size_t finding_count;
};

/* The interval grows to that of the slowest sampler. */
void wm_view_open(struct wm_view *view, struct wm_samplers *samplers, uint64_t interval_ns);
void wm_view_poll(struct wm_view *view);
void wm_view_add_finding(struct wm_view *view, const struct wm_problem *problem);
/* Adds, each once, the printable paragraphs that explain the values as they now stand: problems
 * with their alternatives, then findings, then notes. Lines end with a newline. */
void wm_view_explain(const struct wm_view *view, struct wm_strings *paragraphs);
void wm_view_close(struct wm_view *view);

#endif
