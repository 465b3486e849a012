#include "nvidia/host.h"

#include <stdlib.h>
#include <string.h>

#include "nvidia/api/cupti_calls.h"
#include "nvidia/explain.h"
#include "nvidia/locate.h"
#include "nvidia/names.h"
#include "nvidia/setup.h"

struct wm_host {
    const struct wm_cupti *cupti;
    char *chip;
    bool sampling;
    void *names;
};

static bool fail_without_driver(const struct wm_cupti *cupti, struct wm_problem *error)
{
    wm_fail(error, WM_NO_CUPTI,
            "%s answers only with a working NVIDIA driver; CUPTI 12.0 to 13.0 need none",
            cupti->path);
    wm_offer_command(error, "pip install --target cupti13 'nvidia-cuda-cupti==13.0.*'",
                     "then add --cupti cupti13");
    return false;
}

static const struct wm_names_api *names_api(const struct wm_cupti *cupti)
{
    return cupti->has_host_api ? &wm_cupti_names : &wm_nvperf_names;
}

bool wm_host_chips(const struct wm_cupti *cupti, struct wm_strings *chips, struct wm_problem *error)
{
    if (cupti->lacks)
        return wm_cupti_fail_lacking(cupti, error);
    if (!wm_host_answers(cupti))
        return fail_without_driver(cupti, error);
    struct wm_fault fault;
    return names_api(cupti)->chips(cupti, chips, &fault) ||
           wm_explain_fault(cupti, &fault, WM_NO_CUPTI, error);
}

bool wm_host_can_sample(const struct wm_cupti *cupti, struct wm_problem *error)
{
    if (cupti->has_host_api)
        return true;
    wm_fail(error, WM_TOOLKIT_TOO_OLD,
            "%s counts per kernel, but sampling the GPU's counters needs CUPTI 12.6 or newer",
            cupti->path);
    wm_offer_command(error, "warpmeter stat --exact -- PROGRAM",
                     "counts each kernel with this CUPTI");
    wm_offer_command(error, "pip install --target cupti12 'nvidia-cuda-cupti-cu12>=12.6'",
                     "then add --cupti cupti12; not for a Jetson, whose CUPTI comes with JetPack");
    return false;
}

struct wm_host *wm_host_open(const struct wm_cupti *cupti, const char *chip, bool sampling)
{
    void *names = names_api(cupti)->open(cupti, chip, sampling);
    if (!names)
        return NULL;
    struct wm_host *host = wm_alloc(1, sizeof(*host));
    *host = (struct wm_host){cupti, wm_strdup(chip), sampling, names};
    return host;
}

void wm_host_close(struct wm_host *host)
{
    if (!host)
        return;
    names_api(host->cupti)->close(host->cupti, host->names);
    free(host->chip);
    free(host);
}

static bool describe(struct wm_host *host, const char *name, struct wm_host_metric *metric)
{
    return names_api(host->cupti)->describe(host->cupti, host->names, name, metric);
}

/* CUPTI 12 answers only for a full name, so a base name gets a suffix of each kind in turn. Gives
 * the name that was described, or NULL. */
static char *describe_in_full(struct wm_host *host, const char *name, struct wm_host_metric *metric)
{
    static const char *const suffixes[] = {".sum", ".ratio", ".avg.pct_of_peak_sustained_elapsed"};
    const char *counter = strstr(name, "__");
    if (!counter)
        return NULL;
    if (strchr(counter, '.'))
        return describe(host, name, metric) ? wm_strdup(name) : NULL;
    for (size_t i = 0; i < WM_COUNT_OF(suffixes); i++) {
        char *full = wm_format("%s%s", name, suffixes[i]);
        if (describe(host, full, metric))
            return full;
        free(full);
    }
    return NULL;
}

bool wm_host_describe(struct wm_host *host, const char *name, struct wm_host_metric *metric)
{
    char *full = describe_in_full(host, name, metric);
    bool found = full != NULL;
    free(full);
    return found;
}

void wm_host_base_names(struct wm_host *host, struct wm_strings *names)
{
    for (enum wm_metric_kind kind = WM_KIND_COUNTER; kind <= WM_KIND_THROUGHPUT; kind++)
        names_api(host->cupti)->base_names(host->cupti, host->names, kind, names);
}

void wm_host_suffixes(struct wm_host *host, const char *base, struct wm_strings *suffixes)
{
    struct wm_host_metric metric;
    char *full = describe_in_full(host, base, &metric);
    if (full)
        names_api(host->cupti)->suffixes(host->cupti, host->names, full, metric.kind, suffixes);
    free(full);
}

size_t wm_host_passes(struct wm_host *host, char *const *names, size_t count)
{
    /* An object keeps every metric that was ever added to it, so the host's own cannot serve. */
    return wm_setup_passes(host->cupti, host->chip, host->sampling, (const char *const *)names,
                           count);
}
