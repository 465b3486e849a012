#include "advice/judge.h"

#include <stdlib.h>
#include <string.h>

/* Each mode runs apart, so their passes add up. */
static void count_passes(struct wm_catalog *catalog, struct wm_ruling *verdict)
{
    for (int mode = WM_MODE_KERNEL; mode <= WM_MODE_SAMPLE; mode++) {
        struct wm_request view = {wm_alloc(verdict->count, sizeof(*view.metrics)), verdict->count,
                                  NULL, 0};
        bool used = false;
        for (size_t i = 0; i < verdict->count; i++) {
            const struct wm_judged *each = &verdict->items[i];
            if ((int)each->mode != mode || each->metric.problem.reason)
                continue;
            view.metrics[i] = each->metric;
            used = true;
        }
        size_t *added = wm_alloc(verdict->count, sizeof(*added));
        if (used)
            verdict->passes += wm_count_passes(
                wm_catalog_relative(catalog, catalog->chip.name, (enum wm_mode)mode), &view, added);
        for (size_t i = 0; i < verdict->count; i++)
            verdict->items[i].added_passes += added[i];
        free(added);
        free(view.metrics);
    }
}

/* On a chip that warpmeter cannot profile, the answer to "how?" is a command of nvprof. */
static void point_to_nvprof(const struct wm_catalog *catalog, struct wm_ruling *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        struct wm_metric *metric = &verdict->items[i].metric;
        struct wm_strings names = {0};
        for (size_t each = 0; each < metric->counters.count; each++)
            if (strcmp(metric->counters.items[each], "duration") != 0)
                wm_strings_add(&names, metric->counters.items[each]);
        char *list = wm_strings_join(&names, ",");
        if (metric->formula && verdict->items[i].mode == WM_MODE_KERNEL)
            wm_strings_take(&metric->notes,
                            wm_format("warpmeter cannot profile %s (%s); use: nvprof %s%s PROGRAM",
                                      catalog->chip.name, catalog->chip.architecture,
                                      *list ? "--metrics " : "--print-gpu-summary", list));
        free(list);
        wm_strings_clear(&names);
    }
}

void wm_judge_lists(struct wm_catalog *catalog, const struct wm_strings *lists,
                    struct wm_ruling *verdict)
{
    struct wm_request request = {0};
    char *list = wm_strings_join(lists, ",");
    wm_resolve(catalog, list, &request);
    free(list);
    for (size_t i = 0; i < request.metric_count; i++)
        *WM_APPEND(verdict->items, verdict->count) =
            (struct wm_judged){request.metrics[i], catalog->mode, 0};
    request.metric_count = 0;
    wm_request_clear(&request);
    count_passes(catalog, verdict);
    if (catalog->source == WM_SOURCE_NVPROF)
        point_to_nvprof(catalog, verdict);
}

void wm_judge_line(struct wm_catalog *catalog, const struct wm_tool_line *line,
                   struct wm_ruling *verdict)
{
    for (size_t i = 0; i < line->notes.count; i++)
        wm_strings_add(&verdict->notes, line->notes.items[i]);
    if (strcmp(line->tool, "nsys") == 0) {
        wm_judge_nsys(catalog, line, verdict);
        wm_write_commands(line, verdict);
        return;
    }
    if (strcmp(line->tool, "ncu") == 0) {
        wm_judge_ncu(catalog, line, verdict);
        count_passes(catalog, verdict);
    } else {
        wm_judge_nvprof(wm_catalog_relative(catalog, catalog->chip.name, WM_MODE_KERNEL), line,
                        verdict);
    }
    if (!verdict->count && !line->sections.count) {
        wm_strings_add(&verdict->notes, "the command line names no metric");
        wm_strings_add(&verdict->for_warpmeter[WM_MODE_KERNEL], "@default");
    }
    if (catalog->source == WM_SOURCE_NVPROF) {
        wm_strings_clear(&verdict->for_warpmeter[WM_MODE_KERNEL]);
        wm_strings_take(&verdict->notes, wm_format("warpmeter cannot profile %s (%s)",
                                                   catalog->chip.name, catalog->chip.architecture));
    }
    wm_write_commands(line, verdict);
}
