/* nsys names no metrics. It samples a set of the GPU's counters, and on a Jetson the SoC's. */
#include "advice/judge.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/expand.h"
#include "catalog/offer.h"
#include "catalog/soc.h"

/* A set's name starts with its chips', where x stands for any: ga10x-gfxt. */
static bool set_suits(const char *set, const struct wm_chip *chip)
{
    size_t length = strcspn(set, "-");
    if (length != strlen(chip->name) || !isalpha((unsigned char)*set) ||
        !isdigit((unsigned char)set[2]))
        return true;
    for (size_t i = 0; i < length; i++)
        if (set[i] != 'x' && toupper((unsigned char)set[i]) != chip->name[i])
            return false;
    return true;
}

static void judge_gpu_metrics(struct wm_catalog *catalog, const struct wm_tool_line *line,
                              struct wm_ruling *verdict)
{
    const struct wm_chip *chip = &catalog->chip;
    char *request = wm_format("GPU metrics%s%s", line->gpu_set ? " " : "", line->gpu_set ?: "");
    struct wm_problem *problem = &wm_verdict_add(verdict, request, WM_MODE_SAMPLE)->metric.problem;
    free(request);
    if (wm_chip_has(chip, "nvprof") || wm_chip_has(chip, "Volta")) {
        wm_fail(problem, WM_UNSUPPORTED_PLATFORM, "nsys samples no GPU before Turing, and %s is %s",
                chip->name, chip->architecture);
        wm_strings_add(&verdict->dropped_options, "--gpu-metrics-");
        if (wm_chip_has(chip, "emc"))
            wm_soc_offer_commands(chip->name, problem);
        else
            wm_offer_command(problem, "nvprof --metrics all PROGRAM", "counts each kernel");
    } else if (line->gpu_set && !set_suits(line->gpu_set, chip)) {
        wm_fail(problem, WM_NOT_ON_CHIP, "the set %s is not for %s", line->gpu_set, chip->name);
        wm_strings_add(&verdict->dropped_options, "--gpu-metrics-set");
        wm_offer_command(problem, "nsys profile --gpu-metrics-set=help", "lists this GPU's sets");
    }
}

static void judge_dram_traffic(struct wm_catalog *catalog, struct wm_ruling *verdict)
{
    struct wm_problem *problem =
        &wm_verdict_add(verdict, "DRAM traffic", WM_MODE_SAMPLE)->metric.problem;
    wm_fail(
        problem, WM_SOC_COUNTER,
        "on %s it belongs to the SoC's memory controller, so in nsys's GPU metrics it is absent "
        "or reads zero",
        catalog->chip.name);
    wm_offer_nearest(catalog, "dram_bandwidth", "the nearest metric", problem);
    wm_soc_offer_commands(catalog->chip.name, problem);
    if (wm_chip_has(&catalog->chip, "emc"))
        wm_strings_add(&verdict->added_options, "--soc-metrics=true");
}

static void judge_soc_metrics(struct wm_catalog *catalog, struct wm_ruling *verdict)
{
    const struct wm_chip *chip = &catalog->chip;
    struct wm_problem *problem =
        &wm_verdict_add(verdict, "SoC metrics", WM_MODE_SAMPLE)->metric.problem;
    if (wm_chip_has(chip, "emc") && !wm_chip_has(chip, "nvprof"))
        return;
    wm_fail(problem, WM_NOT_ON_CHIP, "nsys has them only on Jetsons from Orin on, and not on %s",
            chip->name);
    wm_strings_add(&verdict->dropped_options, "--soc-metrics");
    wm_offer_nearest(catalog, "dram_bandwidth", "the nearest metric", problem);
    wm_soc_offer_commands(chip->name, problem);
}

void wm_judge_nsys(struct wm_catalog *catalog, const struct wm_tool_line *line,
                   struct wm_ruling *verdict)
{
    catalog = wm_catalog_relative(catalog, catalog->chip.name, WM_MODE_SAMPLE);
    bool is_old = wm_chip_has(&catalog->chip, "nvprof");
    if (line->samples_gpu)
        judge_gpu_metrics(catalog, line, verdict);
    if (line->samples_soc)
        judge_soc_metrics(catalog, verdict);
    else if (line->samples_gpu && !is_old && wm_chip_has(&catalog->chip, "soc"))
        judge_dram_traffic(catalog, verdict);
    if (wm_list_works(catalog, "@timeline"))
        wm_strings_add(&verdict->for_warpmeter[WM_MODE_SAMPLE], "@timeline");
    else if (!is_old)
        wm_strings_add(&verdict->for_warpmeter[WM_MODE_KERNEL], "@default");
    if (!verdict->count)
        wm_strings_add(&verdict->notes, "the command line only traces, and asks for no counters");
}
