#include "output/top/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/sparkline.h"
#include "base/text.h"
#include "base/units.h"
#include "output/common/forms.h"

enum {
    VALUE_WIDTH = 12,
    /* That of "division_by_zero", beside the history. */
    REMARK_WIDTH = 17,
    LEAST_HISTORY = 8,
    LEAST_NAME = 4,
};

struct widths {
    size_t name;
    size_t value;
    size_t history;
};

/* Takes ownership of text. */
static void add_line(struct wm_screenful *page, char *text, bool is_heading)
{
    *WM_APPEND(page->items, page->count) = (struct wm_page_line){wm_printable(text), is_heading};
    free(text);
}

static double figure(const struct wm_sampler *sampler, const char *key)
{
    const char *text = json_string_value(json_object_get(sampler->info, key));
    return text ? strtod(text, NULL) : 0;
}

/* Against a known ceiling, an idle device's noise stays flat. 0 where none is known. */
static double ceiling_of(const struct wm_sampler *sampler, const struct wm_live_row *row)
{
    if (strcmp(row->unit, "%") == 0)
        return 100;
    if (strcmp(row->unit, "B/s") != 0 || row->metric->named)
        return 0;
    if (sampler->timeline.gpu == WM_WHOLE_SOC)
        return figure(sampler, "board_peak_bandwidth");
    return wm_starts_with(row->metric->request, "dram_")
               ? 2 * figure(sampler, "memory_clock_hz") * figure(sampler, "memory_bus_bits") / 8
               : 0;
}

static char *write_row(const struct wm_sampler *sampler, const struct wm_live_row *row,
                       const struct widths *widths)
{
    const double *history = row->history + WM_HISTORY - widths->history;
    double top = ceiling_of(sampler, row);
    for (size_t i = 0; i < widths->history; i++)
        top = fmax(top, history[i]);
    char *printable = wm_printable(row->metric->request);
    char *name = wm_text_fit(printable, widths->name);
    char *value = wm_format_value(&row->value, row->unit);
    char *bars = wm_sparkline(history, widths->history, top);
    char *remark = row->value.problem ? wm_strdup(wm_reason_name(row->value.problem->reason))
                   : widths->history && top
                       ? wm_format("of %s", wm_format_quantity(top, row->unit).text)
                       : wm_strdup("");
    int padding =
        (int)(widths->name + widths->value) - (int)wm_text_width(name) - (int)wm_text_width(value);
    char *line = wm_format("%s %*s%s%s%s%s%s", name, MAX(padding, 0), "", value, *bars ? " " : "",
                           bars, *remark ? " " : "", remark);
    free(printable);
    free(name);
    free(value);
    free(bars);
    free(remark);
    return line;
}

/* A narrow screen gives up the history first, and then the ends of the names. */
static struct widths share_out(const struct wm_view *view, size_t width)
{
    struct widths widths = {.value = VALUE_WIDTH};
    for (size_t i = 0; i < view->panel_count; i++) {
        for (size_t n = 0; n < view->panels[i].row_count; n++) {
            const struct wm_live_row *row = &view->panels[i].rows[n];
            widths.name = MAX(widths.name, strlen(row->metric->request));
            widths.value = MAX(widths.value, strlen("~1.23M ") + strlen(row->unit));
        }
    }
    size_t beside_value = width > widths.value + LEAST_NAME ? width - widths.value - 1 : LEAST_NAME;
    widths.name = MIN(widths.name, MIN(beside_value, MAX(width / 2, 20)));
    size_t used = widths.name + widths.value + REMARK_WIDTH + 3;
    if (width >= used + LEAST_HISTORY)
        widths.history = MIN(width - used, WM_HISTORY);
    return widths;
}

static void add_explanations(struct wm_screenful *page, const struct wm_view *view, size_t width)
{
    struct wm_strings paragraphs = {0}, lines = {0}, wrapped = {0};
    wm_view_explain(view, &paragraphs);
    for (size_t i = 0; i < paragraphs.count; i++)
        wm_strings_split(&lines, paragraphs.items[i], "\n");
    char *text;
    size_t length;
    FILE *out = wm_open_text(&text, &length);
    for (size_t i = 0; i < lines.count; i++) {
        size_t indent = strspn(lines.items[i], " ");
        wm_print_wrapped(out, width, (int)indent, "%s", lines.items[i] + indent);
    }
    fclose(out);
    wm_strings_split(&wrapped, text, "\n");
    for (size_t i = 0; i < wrapped.count; i++)
        add_line(page, wm_strdup(wrapped.items[i]), false);
    free(text);
    wm_strings_clear(&wrapped);
    wm_strings_clear(&lines);
    wm_strings_clear(&paragraphs);
}

void wm_page_write(struct wm_screenful *page, const struct wm_view *view, size_t width)
{
    *page = (struct wm_screenful){0};
    struct widths widths = share_out(view, width);
    for (size_t i = 0; i < view->panel_count; i++) {
        const struct wm_live_panel *panel = &view->panels[i];
        const struct wm_sampler *sampler = panel->sampler;
        add_line(page,
                 wm_format("%s: %s (%s)", panel->name, sampler->device, sampler->timeline.source),
                 true);
        for (size_t row = 0; row < panel->row_count; row++)
            add_line(page, write_row(sampler, &panel->rows[row], &widths), false);
        add_line(page, wm_strdup(""), false);
    }
    add_explanations(page, view, width);
}

void wm_page_clear(struct wm_screenful *page)
{
    for (size_t i = 0; i < page->count; i++)
        free(page->items[i].text);
    free(page->items);
    *page = (struct wm_screenful){0};
}
