#include "import/timelines/nsys_names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"

#define PEAK_COUNTER "dram__bytes.sum.peak_sustained_elapsed.per_second"

static bool matches(const char *patterns, const char *text)
{
    char *copy = wm_strdup(patterns);
    bool matched = false;
    for (char *rest = copy; rest && !matched;)
        matched = fnmatch(strsep(&rest, "|"), text, FNM_CASEFOLD) == 0;
    free(copy);
    return matched;
}

static struct wm_foreign_metric series_of(const struct wm_table *table,
                                          enum wm_nsys_subject subject, const char *label,
                                          double *scale)
{
    struct wm_foreign_metric series = {.name = label};
    *scale = 1;
    char *name = wm_strdup(label), *kind = strstr(name, " [");
    if (kind) {
        *kind = '\0';
        kind += strlen(" [");
        kind[strcspn(kind, "]")] = '\0';
    }
    for (size_t row = 0; !series.unit && row < table->rows; row++) {
        if (!matches(wm_table_cell(table, row, "of"), subject == WM_NSYS_SOC ? "soc" : "gpu") ||
            !matches(wm_table_cell(table, row, "kinds"), kind ? kind : "") ||
            !matches(wm_table_cell(table, row, "names"), name))
            continue;
        const char *counter = wm_table_cell(table, row, "counter");
        series.unit = wm_table_cell(table, row, "unit");
        series.counter = *counter ? counter : NULL;
        if (*wm_table_cell(table, row, "scale"))
            *scale = strtod(wm_table_cell(table, row, "scale"), NULL);
    }
    free(name);
    return series;
}

enum wm_nsys_subject wm_nsys_subject_of(const struct wm_strings *labels)
{
    const struct wm_table *table = wm_data(WM_DATA_NSYS);
    size_t gpu = 0, soc = 0;
    double scale;
    for (size_t i = 0; i < labels->count; i++) {
        gpu += series_of(table, WM_NSYS_GPU, labels->items[i], &scale).counter != NULL;
        soc += series_of(table, WM_NSYS_SOC, labels->items[i], &scale).counter != NULL;
    }
    return soc > gpu ? WM_NSYS_SOC : gpu ? WM_NSYS_GPU : WM_NSYS_UNKNOWN;
}

void wm_nsys_add_series(struct wm_request *request, enum wm_nsys_subject subject,
                        const struct wm_strings *labels, double peak_bandwidth, double *scales)
{
    const struct wm_table *table = wm_data(WM_DATA_NSYS);
    bool has_dram = false;
    for (size_t i = 0; i < labels->count; i++) {
        struct wm_foreign_metric series = series_of(table, subject, labels->items[i], &scales[i]);
        if (subject == WM_NSYS_SOC)
            series.note = "nsys's SoC samples may be seconds off its CUDA trace, so no kernel gets "
                          "a share of them";
        has_dram |= series.counter && wm_starts_with(series.counter, "dram__");
        wm_add_series(request, &series);
    }
    if (has_dram && peak_bandwidth > 0)
        *WM_APPEND(request->counters, request->counter_count) =
            wm_foreign_counter(&(struct wm_foreign_metric){.name = PEAK_COUNTER, .unit = "B/s"});
}
