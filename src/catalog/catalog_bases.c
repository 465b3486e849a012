/* Base names, and the suffixes that each takes. */
#include "catalog/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/name.h"

#define PERCENT_OF_PEAK ".avg.pct_of_peak_sustained_elapsed"

const struct wm_strings *wm_catalog_bases(struct wm_catalog *catalog)
{
    if (catalog->bases.count)
        return &catalog->bases;
    if (catalog->host)
        wm_host_base_names(catalog->host, &catalog->bases);
    for (size_t i = 0; i < catalog->held.count; i++) {
        char *base = wm_name_base(catalog->held.items[i]);
        wm_strings_intern(&catalog->bases, base);
        free(base);
    }
    return &catalog->bases;
}

bool wm_catalog_has_base(struct wm_catalog *catalog, const char *base)
{
    struct wm_host_metric metric;
    if (catalog->host)
        return !*wm_name_suffix(base) && wm_host_describe(catalog->host, base, &metric);
    return wm_strings_find(wm_catalog_bases(catalog), base) >= 0;
}

void wm_catalog_suffixes(struct wm_catalog *catalog, const char *base, struct wm_strings *suffixes)
{
    if (catalog->host)
        wm_host_suffixes(catalog->host, base, suffixes);
    for (size_t i = 0; i < catalog->held.count; i++) {
        const char *name = catalog->held.items[i];
        if (wm_starts_with(name, base) && wm_name_suffix(name) == name + strlen(base))
            wm_strings_add(suffixes, name + strlen(base));
    }
}

static char *natural_held_name(struct wm_catalog *catalog, const char *base)
{
    static const char *const preferred[] = {".sum", ".pct", ".ratio", PERCENT_OF_PEAK};
    struct wm_strings suffixes = {0};
    wm_catalog_suffixes(catalog, base, &suffixes);
    const char *suffix = suffixes.count ? suffixes.items[0] : NULL;
    for (size_t i = WM_COUNT_OF(preferred); i--;)
        if (wm_strings_find(&suffixes, preferred[i]) >= 0)
            suffix = preferred[i];
    char *name = suffix ? wm_format("%s%s", base, suffix) : NULL;
    wm_strings_clear(&suffixes);
    return name;
}

const char *wm_natural_suffix(const struct wm_host_metric *metric)
{
    if (metric->kind == WM_KIND_COUNTER)
        return ".sum";
    if (metric->kind == WM_KIND_THROUGHPUT)
        return PERCENT_OF_PEAK;
    /* A share of a whole has no dimension; sectors per request has one. */
    return *metric->dimension ? ".ratio" : ".pct";
}

char *wm_catalog_natural_name(struct wm_catalog *catalog, const char *base)
{
    if (!catalog->host)
        return natural_held_name(catalog, base);
    struct wm_host_metric metric;
    if (*wm_name_suffix(base) || !wm_host_describe(catalog->host, base, &metric))
        return NULL;
    return wm_format("%s%s", base, wm_natural_suffix(&metric));
}

char *wm_catalog_spelling(struct wm_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->held.count; i++)
        if (strcasecmp(catalog->held.items[i], name) == 0)
            return wm_strdup(catalog->held.items[i]);
    char *lower = wm_lower_case(name);
    /* Only a group, as in TPC.TriageCompute.sm__cycles_active, and a few counters have capitals. */
    char *base = wm_name_base(lower);
    if (wm_is_nvidia_name(name) && !wm_catalog_has_base(catalog, base)) {
        const struct wm_strings *bases = wm_catalog_bases(catalog);
        for (size_t i = 0; i < bases->count; i++)
            if (strcasecmp(bases->items[i], base) == 0)
                memcpy(lower, bases->items[i], (size_t)(wm_name_suffix(lower) - lower));
    }
    free(base);
    return lower;
}
