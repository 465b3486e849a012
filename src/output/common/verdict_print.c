#include "output/common/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/verdicts.h"
#include "base/kernel_name.h"
#include "base/text.h"
#include "base/units.h"
#include "output/common/forms.h"

enum {
    NARROWEST_NAME = 16,
    WIDEST_NAME = 60,
    SHARE_WIDTH = 6,
    GAP = 2
};

static void print_listed(FILE *out, const struct wm_verdicts *summary, size_t width)
{
    int names = 0, labels = 0, figures = 0;
    const struct wm_named_verdict *end = summary->listed + summary->listed_count;
    for (const struct wm_named_verdict *entry = summary->listed; entry < end; entry++) {
        char *name = wm_kernel_short_name(entry->kernel, WIDEST_NAME);
        names = (int)fmax(names, (double)wm_text_width(name));
        labels = (int)fmax(labels, (double)strlen(entry->verdict.label));
        figures = (int)fmax(figures, entry->verdict.figures_length);
        free(name);
    }
    double room = (double)width - (SHARE_WIDTH + labels + 3 * GAP);
    bool beside = room - figures >= fmin(names, NARROWEST_NAME);
    names = (int)fmin(names, fmax(NARROWEST_NAME, beside ? room - figures : room));

    fputs("\nVerdicts, with the share of the time:\n", out);
    for (const struct wm_named_verdict *entry = summary->listed; entry < end; entry++) {
        const struct wm_verdict *verdict = &entry->verdict;
        char *name = wm_kernel_short_name(entry->kernel, (size_t)names);
        char *share = wm_format_share(entry->share);
        fprintf(out, "%*s  %s%*s  ", SHARE_WIDTH, share, name, names - (int)wm_text_width(name),
                "");
        fprintf(out, beside ? "%-*s  " : "%.*s\n", labels, verdict->label);
        wm_print_wrapped(out, width, beside ? 0 : SHARE_WIDTH + 2 * GAP, "%.*s",
                         verdict->figures_length, verdict->evidence);
        free(share);
        free(name);
    }
}

static void print_kinds(FILE *out, struct wm_verdicts *summary, size_t width)
{
    if (!(summary->kinds[0].share > 0))
        return;
    struct wm_strings items = {0};
    for (const struct wm_named_verdict *kind = summary->kinds;
         kind < summary->kinds + summary->kind_count; kind++)
        wm_strings_take(&items, wm_format("%s %s", wm_format_quantity(100 * kind->share, "%").text,
                                          kind->verdict.label));
    char *list = wm_strings_join(&items, ", ");
    wm_print_wrapped(out, width, 0, "Over all %s kernels: %s.",
                     wm_format_count(summary->kernels).text, list);
    free(list);
    wm_strings_clear(&items);
}

bool wm_print_verdicts(FILE *out, struct wm_report *report, size_t width, struct wm_problem *error)
{
    struct wm_verdicts summary;
    bool read = wm_verdicts_gather(&summary, report, error);
    if (summary.listed_count)
        print_listed(out, &summary, width);
    else
        fputc('\n', out);
    if (summary.listed_count && summary.kernels > summary.listed_count)
        print_kinds(out, &summary, width);
    for (size_t i = 0; i < summary.commands.count; i++)
        wm_print_wrapped(out, width, 0, "%s `%s`.",
                         summary.listed_count ? "For the undecided, run"
                                              : "To see what limits each, run",
                         summary.commands.items[i]);
    wm_verdicts_clear(&summary);
    return read;
}

json_t *wm_verdict_to_json(const struct wm_row *row)
{
    const struct wm_verdict *verdict = row->verdict;
    json_t *figures = json_object();
    for (enum wm_gauge gauge = 0; gauge < WM_GAUGE_COUNT; gauge++)
        if (!isnan(verdict->figures.gauges[gauge]))
            json_object_set_new(figures, wm_gauge_name(gauge),
                                wm_number_to_json(verdict->figures.gauges[gauge]));
    json_t *alternatives = json_array();
    if (verdict->command)
        json_array_append_new(alternatives, json_pack("{ss ss}", "command", verdict->command,
                                                      "note", "measures what decides the verdict"));
    return json_pack("{ss ss ss so sb so so}", "code", verdict->code, "label", verdict->label,
                     "evidence", verdict->evidence, "time_share",
                     wm_number_to_json(100 * row->time_share), "estimated",
                     verdict->figures.estimated, "figures", figures, "alternatives", alternatives);
}
