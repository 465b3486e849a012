#include "platform/support.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/strings.h"
#include "nvidia/explain.h"

enum {
    FIRST_SPELT_CUPTI = 130000,
    LARGEST_PART = 99
};

int wm_cuda_parse(const char *text)
{
    if (strncasecmp(text, "cuda", 4) == 0)
        text += 4 + strspn(text + 4, " -");
    text += tolower((unsigned char)*text) == 'v';
    long parts[3] = {0};
    for (size_t i = 0; i < WM_COUNT_OF(parts) && isdigit((unsigned char)*text); i++) {
        char *end;
        parts[i] = strtol(text, &end, 10);
        if (!*end)
            return parts[0] > 0 && parts[0] <= LARGEST_PART && parts[1] <= LARGEST_PART
                       ? wm_cuda_version((int)parts[0], (int)parts[1])
                       : 0;
        text = *end == '.' ? end + 1 : "";
    }
    return 0;
}

struct wm_version_text wm_cuda_text(int version)
{
    struct wm_version_text result;
    snprintf(result.text, sizeof(result.text), "%d.%d", version / 1000, version % 1000 / 10);
    return result;
}

struct wm_version_text wm_toolkit_driver(int version)
{
    struct wm_version_text result = {""};
    const struct wm_table *table = wm_data(WM_DATA_TOOLKITS);
    for (size_t row = 0; row < table->rows; row++)
        if (wm_cuda_parse(wm_table_cell(table, row, "cuda")) == version)
            snprintf(result.text, sizeof(result.text), "%s", wm_table_cell(table, row, "driver"));
    return result;
}

int wm_toolkit_newest(void)
{
    const struct wm_table *table = wm_data(WM_DATA_TOOLKITS);
    int version = wm_cuda_parse(wm_table_cell(table, table->rows - 1, "cuda"));
    return version;
}

int wm_toolkit_of_cupti(unsigned api_version)
{
    if (api_version >= FIRST_SPELT_CUPTI)
        return wm_cuda_version((int)(api_version / 10000), (int)(api_version / 100 % 100));
    int version = 0;
    const struct wm_table *table = wm_data(WM_DATA_TOOLKITS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *first = wm_table_cell(table, row, "cupti");
        if (*first && strtoul(first, NULL, 10) <= api_version)
            version = wm_cuda_parse(wm_table_cell(table, row, "cuda"));
    }
    return version;
}

bool wm_support_find(const struct wm_chip *chip, struct wm_support *support)
{
    const struct wm_table *table = wm_data(WM_DATA_SUPPORT);
    size_t row = 0;
    while (row < table->rows && !wm_chip_matches(chip, wm_table_cell(table, row, "where")))
        row++;
    bool found = row < table->rows;
    if (found) {
#define VERSION(column) .column = wm_cuda_parse(wm_table_cell(table, row, #column))
        *support = (struct wm_support){
            VERSION(runs),
            VERSION(counters),
            VERSION(known),
            VERSION(last),
            VERSION(own),
            VERSION(samples),
            .last_driver = (int)strtol(wm_table_cell(table, row, "last_driver"), NULL, 10)};
#undef VERSION
        snprintf(support->tools, sizeof(support->tools), "%s", wm_table_cell(table, row, "tool"));
        snprintf(support->note, sizeof(support->note), "%s", wm_table_cell(table, row, "note"));
    }
    return found;
}

const char *wm_tool_command(const char *tool)
{
    return wm_starts_with(tool, "nvprof") ? "nvprof --metrics all PROGRAM"
                                          : "ncu --set basic PROGRAM";
}

/* "CUDA 7.5 with driver 352". A Jetson's driver is JetPack's, and has no such number. */
static char *name_toolkit(const struct wm_chip *chip, int version, int last_driver)
{
    struct wm_version_text driver = wm_toolkit_driver(version);
    if (last_driver)
        return wm_format("CUDA %s, with driver %d at the newest", wm_cuda_text(version).text,
                         last_driver);
    bool named = *driver.text && !wm_chip_has(chip, "soc");
    return wm_format("CUDA %s%s%s", wm_cuda_text(version).text, named ? " with driver " : "",
                     named ? driver.text : "");
}

static void offer_tool(const struct wm_support *support, const char *toolkit,
                       struct wm_problem *problem)
{
    char *note = wm_format("from %s", toolkit);
    wm_offer_command(problem, wm_tool_command(support->tools), note);
    free(note);
}

static bool fail_too_old(const struct wm_chip *chip, const struct wm_support *support, int cuda,
                         struct wm_problem *problem)
{
    char *working = name_toolkit(chip, wm_support_first(support), 0);
    wm_fail(problem, WM_TOOLKIT_TOO_OLD,
            "CUDA %s is too old for %s (%s): %s, but %s; %s is known to work",
            wm_cuda_text(cuda).text, chip->name, chip->architecture,
            cuda >= support->runs ? "its programs run" : "its programs may run from their PTX",
            wm_cell_has(support->tools, "nvprof") ? "nvprof finds no metrics"
                                                  : "its profilers cannot read the counters",
            working);
    offer_tool(support, working, problem);
    free(working);
    return false;
}

bool wm_support_check(const struct wm_chip *chip, int cuda, struct wm_problem *problem)
{
    struct wm_support support;
    if (!wm_support_find(chip, &support))
        return true;
    if (cuda < support.counters)
        return fail_too_old(chip, &support, cuda, problem);
    if (!support.last || cuda <= support.last)
        return true;
    char *last = name_toolkit(chip, support.last, support.last_driver);
    wm_fail(problem, WM_UNSUPPORTED_PLATFORM,
            "CUDA %s has dropped %s (%s); the last toolkit that has it is %s",
            wm_cuda_text(cuda).text, chip->name, chip->architecture, last);
    offer_tool(&support, last, problem);
    free(last);
    return false;
}

bool wm_support_check_own(const char *name, int cuda, struct wm_problem *problem)
{
    struct wm_chip chip;
    struct wm_support support;
    if (!wm_chip_find(name, &chip) || !wm_support_find(&chip, &support))
        return true;
    if (!support.own) {
        wm_fail(problem, WM_UNSUPPORTED_PLATFORM, "CUPTI's profiler does not cover %s (%s)",
                chip.name, chip.architecture);
        char *last = wm_format("CUDA %s or older", wm_cuda_text(support.last).text);
        offer_tool(&support, last, problem);
        free(last);
        return false;
    }
    if (!cuda || cuda >= support.own)
        return true;
    wm_fail(problem, WM_TOOLKIT_TOO_OLD, "%s needs the CUPTI of CUDA %s or newer, and this is %s",
            chip.name, wm_cuda_text(support.own).text, wm_cuda_text(cuda).text);
    wm_offer_fixes(wm_cuda_major(support.own) == 12 ? "cupti 12" : "cupti 13", problem);
    return false;
}
