#include "output/top/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct listener {
    struct wm_view *view;
    struct wm_live_panel *panel;
};

void wm_view_add_finding(struct wm_view *view, const struct wm_problem *problem)
{
    for (size_t i = 0; i < WM_KEPT_FINDINGS; i++)
        if (wm_problem_repeats(&view->findings[i], problem))
            return;
    wm_problem_copy(&view->findings[view->finding_count++ % WM_KEPT_FINDINGS], problem);
}

void wm_view_open(struct wm_view *view, struct wm_samplers *samplers, uint64_t interval_ns)
{
    *view = (struct wm_view){.samplers = samplers,
                             .panels = wm_alloc(samplers->count, sizeof(*view->panels)),
                             .panel_count = samplers->count,
                             .interval_ns = interval_ns};
    for (size_t i = 0; i < samplers->count; i++) {
        wm_live_panel_open(&view->panels[i], samplers->items[i]);
        uint64_t own = (uint64_t)samplers->items[i]->timeline.interval_ns;
        if (own > view->interval_ns)
            view->interval_ns = own;
    }
    for (size_t i = 0; i < samplers->finding_count; i++)
        wm_view_add_finding(view, &samplers->findings[i]);
}

static void take_sample(void *argument, int64_t start_ns, int64_t end_ns, const double *values)
{
    if (end_ns > start_ns)
        wm_live_panel_add_sample(((struct listener *)argument)->panel,
                                 (double)(end_ns - start_ns) / 1e9, values);
}

static void take_gap(void *argument, int64_t end_ns, const char *cause)
{
    (void)end_ns;
    wm_live_panel_add_gap(((struct listener *)argument)->panel, cause);
}

static void take_finding(void *argument, const struct wm_problem *problem)
{
    wm_view_add_finding(((struct listener *)argument)->view, problem);
}

void wm_view_poll(struct wm_view *view)
{
    for (size_t i = 0; i < view->panel_count; i++) {
        struct wm_sampler *sampler = view->samplers->items[i];
        struct listener listener = {view, &view->panels[i]};
        sampler->poll(sampler,
                      &(struct wm_sample_sink){&listener, take_sample, take_gap, take_finding});
    }
}

static void add_problem(struct wm_strings *paragraphs, const char *subject,
                        const struct wm_problem *problem)
{
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    wm_problem_print(out, subject, problem);
    fclose(out);
    wm_strings_intern(paragraphs, text);
    free(text);
}

/* The metrics that have one cause are named together, whichever devices they are on. */
static void explain_value(const struct wm_view *view, const struct wm_problem *problem,
                          struct wm_strings *paragraphs)
{
    struct wm_strings names = {0};
    for (size_t i = 0; i < view->panel_count; i++) {
        const struct wm_live_panel *panel = &view->panels[i];
        for (const struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count;
             row++)
            if (row->value.problem && wm_problem_repeats(row->value.problem, problem))
                wm_strings_intern(&names, row->metric->request);
    }
    char *subject = wm_strings_join(&names, ", ");
    add_problem(paragraphs, subject, problem);
    free(subject);
    wm_strings_clear(&names);
}

static void add_notes(const struct wm_metric *metric, struct wm_strings *told,
                      struct wm_strings *paragraphs)
{
    for (size_t i = 0; i < metric->notes.count; i++) {
        if (wm_strings_find(told, metric->notes.items[i]) >= 0)
            continue;
        wm_strings_add(told, metric->notes.items[i]);
        char *note = wm_format("note on %s: %s", metric->request, metric->notes.items[i]);
        char *printable = wm_printable(note);
        wm_strings_take(paragraphs, wm_format("%s\n", printable));
        free(printable);
        free(note);
    }
}

void wm_view_explain(const struct wm_view *view, struct wm_strings *paragraphs)
{
    struct wm_strings told = {0};
    for (size_t i = 0; i < view->panel_count; i++) {
        for (size_t row = 0; row < view->panels[i].row_count; row++) {
            const struct wm_problem *problem = view->panels[i].rows[row].value.problem;
            if (!problem || wm_strings_find(&told, problem->message) >= 0)
                continue;
            wm_strings_add(&told, problem->message);
            explain_value(view, problem, paragraphs);
        }
    }
    for (size_t i = 0; i < WM_KEPT_FINDINGS; i++)
        if (view->findings[i].reason && wm_strings_find(&told, view->findings[i].message) < 0)
            add_problem(paragraphs, "warpmeter", &view->findings[i]);
    for (size_t i = 0; i < view->panel_count; i++)
        for (size_t row = 0; row < view->panels[i].row_count; row++)
            add_notes(view->panels[i].rows[row].metric, &told, paragraphs);
    wm_strings_clear(&told);
}

void wm_view_close(struct wm_view *view)
{
    for (size_t i = 0; i < view->panel_count; i++)
        wm_live_panel_close(&view->panels[i]);
    for (size_t i = 0; i < WM_KEPT_FINDINGS; i++)
        wm_problem_clear(&view->findings[i]);
    free(view->panels);
}
