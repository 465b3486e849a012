#include "import/builder/naming.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/data.h"
#include "model/name.h"
#include "model/unit.h"

static ptrdiff_t row_of(const struct wm_table *table, const char *spelling)
{
    for (size_t row = 0; row < table->rows; row++)
        if (strcasecmp(wm_table_cell(table, row, "spelling"), spelling) == 0)
            return (ptrdiff_t)row;
    return -1;
}

static const char *base_of_factor(const char *factor, bool binary, double *scale)
{
    static const char prefixes[] = "KMGTP";
    const struct wm_table *table = wm_data(WM_DATA_TOOL_UNITS);
    const char *prefix = *factor ? strchr(prefixes, *factor == 'k' ? 'K' : *factor) : NULL;
    ptrdiff_t row = row_of(table, factor);
    double power = 0;
    if (row < 0 && prefix && (row = row_of(table, factor + 1)) >= 0)
        power = (double)(prefix - prefixes + 1);
    *scale = 1;
    if (row < 0 || (power > 0 && !*wm_table_cell(table, (size_t)row, "prefixed")))
        return factor;
    const char *unit = wm_table_cell(table, (size_t)row, "unit");
    *scale = strtod(wm_table_cell(table, (size_t)row, "scale"), NULL) *
             pow(binary && strcmp(unit, "B") == 0 ? 1024 : 1000, power);
    return unit;
}

char *wm_base_unit(const char *unit, bool binary, double *scale)
{
    char *base = wm_strdup(""), *factors = wm_strdup(unit), *rest = factors;
    *scale = 1;
    for (int exponent = 1; rest; exponent = -1) {
        double factor_scale;
        const char *factor = base_of_factor(strsep(&rest, "/"), binary, &factor_scale);
        char *product = wm_unit_product(base, factor, exponent);
        free(base);
        base = product;
        *scale = exponent > 0 ? *scale * factor_scale : *scale / factor_scale;
    }
    free(factors);
    return base;
}

char *wm_identifier_of(const char *name)
{
    char *identifier = wm_alloc(strlen(name) + 2, 1), *end = identifier;
    if (!isalpha((unsigned char)*name) && *name != '_')
        *end++ = '_';
    bool changed = false;
    for (; *name; name++) {
        bool kept = wm_is_name_character(*name) && *name != ':';
        changed |= !kept;
        if (kept)
            *end++ = *name;
        else if (end[-1] != '_')
            *end++ = '_';
    }
    if (!changed)
        return identifier;
    if (end > identifier + 1 && end[-1] == '_')
        end[-1] = 0;
    char *lower = wm_lower_case(identifier);
    free(identifier);
    return lower;
}

bool wm_is_setting(const char *name)
{
    return wm_cell_matches("launch__* device__* profiler__* numa__* nvlink__* c2clink__* "
                           "*__maximum_warps_* smsp__pcsamp_interval* smsp__pcsamp_buffer*",
                           name);
}

bool wm_is_tool_value(const char *name)
{
    return wm_is_setting(name) ||
           wm_cell_matches("derived_* sass__* smsp__pcsamp_* memory_*", name);
}

static bool is_count(const char *name, const char *unit)
{
    if (wm_is_setting(name) || strpbrk(unit, "%/"))
        return false;
    if (wm_is_nvidia_name(name) && *wm_name_suffix(name))
        return wm_cell_has(".sum .avg .min .max .peak_sustained_active .peak_sustained_elapsed",
                           strrchr(name, '.'));
    return wm_cell_has("s B cycle inst sector request wavefront sample branch branch_target FLOP",
                       unit);
}

struct wm_counter wm_foreign_counter(const struct wm_foreign_metric *metric)
{
    char *name =
        wm_identifier_of(wm_name_without_prefix(metric->counter ? metric->counter : metric->name));
    const char *unit = metric->unit ? metric->unit : "";
    bool count = metric->kind ? metric->kind == WM_KIND_COUNT : is_count(name, unit);
    return (struct wm_counter){name, wm_strdup(unit), 1, count ? WM_COMBINE_SUM : WM_COMBINE_MEAN};
}

struct wm_metric *wm_add_series(struct wm_request *request, const struct wm_foreign_metric *series)
{
    struct wm_counter counter = wm_foreign_counter(series);
    while (wm_request_find_counter(request, counter.name) >= 0) {
        char *taken = counter.name;
        counter.name = wm_format("%s_%zu", taken, request->counter_count + 1);
        free(taken);
    }
    *WM_APPEND(request->counters, request->counter_count) = counter;
    struct wm_metric *metric = WM_APPEND(request->metrics, request->metric_count);
    metric->request = wm_strdup(series->name);
    metric->formula = wm_strdup(counter.name);
    metric->unit = wm_strdup(counter.unit);
    metric->proxy = series->proxy;
    if (series->note)
        wm_strings_add(&metric->notes, series->note);
    return metric;
}
