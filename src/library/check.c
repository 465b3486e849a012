#include <string.h>

#include "advice/verdict.h"
#include "library/gpu.h"
#include "library/guard.h"
#include "library/results.h"

struct check_call {
    const char *metrics;
    const struct warpmeter_check_options *options;
    struct warpmeter_results *results;
};

static struct wm_catalog *open_catalog(const struct warpmeter_check_options *options,
                                       enum wm_mode mode, struct wm_problem *error)
{
    struct wm_chip chip;
    if (options->chip && wm_chip_find(options->chip, &chip) && wm_chip_has(&chip, "nvprof"))
        return wm_catalog_browse(options->chip, mode, error);
    const struct wm_cupti *cupti = wm_library_cupti(options->cupti, error);
    struct wm_device device;
    if (!cupti || (!options->chip && !wm_device_first(cupti, &device, error)))
        return NULL;
    return wm_catalog_open(cupti, options->chip ? options->chip : device.chip, mode, error);
}

static bool check(void *argument, struct wm_problem *error)
{
    struct check_call *call = argument;
    struct warpmeter_check_options options;
    if (!wm_take_options(&options, sizeof(options), call->options, error))
        return false;
    if (!call->metrics || !call->metrics[strspn(call->metrics, ", \t\r\n")])
        return wm_fail(error, WM_BAD_USAGE, "the list of metrics is empty");
    bool sampling = options.mode ? strcmp(options.mode, wm_mode_name(WM_MODE_SAMPLE)) == 0
                                 : strcasestr(call->metrics, WM_SAMPLING_PREFIX) != NULL;
    if (options.mode && !sampling && strcmp(options.mode, wm_mode_name(WM_MODE_KERNEL)) != 0)
        return wm_fail(error, WM_BAD_USAGE, "the mode is kernel or sample, not '%s'", options.mode);
    struct wm_catalog *catalog =
        open_catalog(&options, sampling ? WM_MODE_SAMPLE : WM_MODE_KERNEL, error);
    if (!catalog)
        return false;

    struct wm_ruling verdict = {0};
    wm_judge_lists(catalog, &(struct wm_strings){(char **)&call->metrics, 1}, &verdict);
    struct warpmeter_results *results = call->results = wm_results_create();
    results->summary =
        (struct warpmeter_summary){.format = "warpmeter",
                                   .chip = wm_results_keep_text(results, catalog->chip.name),
                                   .passes = verdict.passes};
    for (size_t i = 0; i < verdict.count; i++)
        wm_results_add_metric(results, &verdict.items[i].metric);
    wm_verdict_clear(&verdict);
    wm_catalog_close(catalog);
    return true;
}

struct warpmeter_results *warpmeter_check(const char *metrics,
                                          const struct warpmeter_check_options *options)
{
    struct check_call call = {.metrics = metrics, .options = options};
    return wm_guarded(WM_GUARD_LOCKED, check, &call) ? call.results : NULL;
}
