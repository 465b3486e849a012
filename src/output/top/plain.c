#include "output/top/plain.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "output/common/forms.h"

enum {
    /* top may run for months. */
    MOST_REMEMBERED = 1024
};

static void print_panel(FILE *out, const char *stamp, const struct wm_live_panel *panel)
{
    struct wm_strings cells = {0};
    for (const struct wm_live_row *row = panel->rows; row < panel->rows + panel->row_count; row++) {
        const struct wm_problem *problem = row->value.problem;
        char *value = wm_format_value(&row->value, row->unit);
        wm_strings_take(&cells, problem ? wm_format("%s=%s [%s]", row->metric->request, value,
                                                    wm_reason_name(problem->reason))
                                        : wm_format("%s=%s", row->metric->request, value));
        free(value);
    }
    char *values = wm_strings_join(&cells, "  ");
    wm_print_line(out, "%s  %s  %s", stamp, panel->name, values);
    free(values);
    wm_strings_clear(&cells);
}

char *wm_plain_lines(const struct wm_view *view)
{
    uint64_t now = (uint64_t)wm_real_time();
    char second[32];
    strftime(second, sizeof(second), "%FT%T",
             gmtime_r(&(time_t){(time_t)(now / WM_SECOND)}, &(struct tm){0}));
    char *stamp = wm_format("%s.%03uZ", second, (unsigned)(now % WM_SECOND / WM_MILLISECOND));
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    for (size_t i = 0; i < view->panel_count; i++)
        print_panel(out, stamp, &view->panels[i]);
    fclose(out);
    free(stamp);
    return text;
}

void wm_plain_explain(FILE *out, const struct wm_view *view, struct wm_strings *told)
{
    if (told->count > MOST_REMEMBERED)
        wm_strings_clear(told);
    if (!told->count) {
        for (const struct wm_live_panel *panel = view->panels;
             panel < view->panels + view->panel_count; panel++) {
            wm_print_line(out, "%s: %s (%s)", panel->name, panel->sampler->device,
                          panel->sampler->timeline.source);
            wm_strings_add(told, panel->name);
        }
    }
    struct wm_strings paragraphs = {0};
    wm_view_explain(view, &paragraphs);
    for (size_t i = 0; i < paragraphs.count; i++) {
        if (wm_strings_find(told, paragraphs.items[i]) < 0)
            fputs(paragraphs.items[i], out);
        wm_strings_intern(told, paragraphs.items[i]);
    }
    wm_strings_clear(&paragraphs);
}
