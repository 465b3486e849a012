#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/diff/diff.h"
#include "base/temporary.h"
#include "cli/command.h"
#include "cli/pattern.h"
#include "cli/progress.h"
#include "import/import.h"
#include "output/common/writers.h"

struct settings {
    struct wm_strings metrics;
    const char *by;
    const char *limit;
    bool json;
    bool all;
    const char *ranges;
    const char *excluded_ranges;
    struct wm_import_options import;
    bool strict;
};

extern const struct wm_command wm_diff_command;

#define AT(field) offsetof(struct settings, field)

static const struct wm_option options[] = {
    {"metrics", 'm', WM_OPTION_LIST, AT(metrics), "LIST", "compare and gate these"},
    {"by", 0, WM_OPTION_TEXT, AT(by), "WHAT", "compare each kernel, op, module or line"},
    {"fail-above", 0, WM_OPTION_TEXT, AT(limit), "5%",
     "exit with 3 if a duration is worse by more, or a value is lost"},
    {"json", 0, WM_OPTION_FLAG, AT(json), NULL, "write JSON"},
    {"all", 0, WM_OPTION_FLAG, AT(all), NULL, "show every value, also in a long table"},
    {"range", 'r', WM_OPTION_TEXT, AT(ranges), "REGEX", "only launches inside such an NVTX range"},
    {"exclude-range", 0, WM_OPTION_TEXT, AT(excluded_ranges), "REGEX",
     "leave out launches inside such an NVTX range"},
    {"chip", 0, WM_OPTION_TEXT, AT(import.chip), "CHIP", "for a file that does not name its GPU"},
    {"board", 0, WM_OPTION_TEXT, AT(import.board), "BOARD", "the Jetson that a log is from"},
    {"strict", 0, WM_OPTION_FLAG, AT(strict), NULL,
     "exit with 3 if anything is missing or suspect"},
    {0},
};

/* NaN for text that is no percentage. A bare 0.05 could mean 5%, so below 1 the sign is needed. */
static double parse_limit(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    bool is_clear = strcmp(end, "%") == 0 || (!*end && (percent == 0 || percent >= 1));
    return end > text && is_clear && percent >= 0 && isfinite(percent) ? percent / 100 : NAN;
}

static int print_diff(const struct settings *settings, const struct wm_diff *diff)
{
    bool fails = wm_has_gate(diff) && !wm_gate_passes(&diff->gate);
    if (settings->json)
        wm_diff_write_json(stdout, diff);
    else
        wm_diff_write_text(stdout, diff);
    if (settings->json && fails)
        wm_diff_print_gate(stderr, diff);
    bool incomplete = diff->reports[WM_OLD].incomplete || diff->reports[WM_NEW].incomplete;
    return fails || (settings->strict && incomplete) ? WM_EXIT_INCOMPLETE : WM_EXIT_DONE;
}

static int compare(const struct settings *settings, char **files, double limit)
{
    struct wm_problem error = {0};
    regex_t *only = wm_pattern_compile(settings->ranges, &error);
    regex_t *except = wm_pattern_compile(settings->excluded_ranges, &error);
    struct wm_diff_options wanted = {{.metrics = &settings->metrics,
                                      .by = wm_by_named(settings->by),
                                      .all_metrics = settings->all,
                                      .only_ranges = only,
                                      .except_ranges = except},
                                     limit};
    struct wm_recording *recordings[WM_AGE_COUNT] = {0};
    struct wm_diff diff = {0};
    wm_progress_begin("comparing");
    for (enum wm_age age = WM_OLD; !error.reason && age < WM_AGE_COUNT; age++)
        recordings[age] = wm_import_open(files[age], &settings->import, &error);
    bool compared = !error.reason && wm_diff_open(&diff, recordings, &wanted, &error);
    wm_progress_end();
    int status = compared ? print_diff(settings, &diff) : wm_exit_with(&error);
    wm_diff_close(&diff);
    wm_recording_close(recordings[WM_OLD]);
    wm_recording_close(recordings[WM_NEW]);
    wm_pattern_free(only);
    wm_pattern_free(except);
    return status;
}

static int check_and_compare(const struct settings *settings, char **files)
{
    const struct wm_command *command = &wm_diff_command;
    double limit = settings->limit ? parse_limit(settings->limit) : NAN;
    if (!files[0] || !files[1] || files[2])
        return wm_usage_error(command, "it takes two files, OLD and NEW%s",
                              files[0] && files[1] ? "; `warpmeter report -o FILE` merges ranks"
                                                   : "");
    if (settings->limit && isnan(limit))
        return wm_usage_error(command,
                              "--fail-above takes a percentage such as 5%% or 0.5%%, not '%s'",
                              settings->limit);
    enum wm_by by = wm_by_named(settings->by);
    if (by != WM_BY_KERNEL && wm_spot_kind_of(by) == WM_SPOT_KIND_COUNT)
        return wm_usage_error(command, "--by takes kernel, op, module or line, not '%s'",
                              settings->by);
    if (wm_strings_find(&settings->metrics, "") >= 0)
        return wm_usage_error(command, "--metrics is empty");
    return compare(settings, files, limit);
}

static int run(int argc, char **argv)
{
    struct settings settings = {0};
    int status;
    char **files = wm_parse_options(&wm_diff_command, argc, argv, &settings, &status);
    wm_temporaries_follow_signals();
    if (files)
        status = check_and_compare(&settings, files);
    wm_strings_clear(&settings.metrics);
    return status;
}

const struct wm_command wm_diff_command = {
    .name = "diff",
    .summary = "Compare two recordings, or other tools' files. Needs no GPU.",
    .usage = "warpmeter diff [OPTION...] OLD NEW",
    .examples =
        "  warpmeter diff warpmeter.db.old warpmeter.db\n"
        "  warpmeter diff main.db branch.db --fail-above 5%\n"
        "  warpmeter diff main.db branch.db -m dram_read_bytes,l2_hit_rate --fail-above 1%\n"
        "  warpmeter diff nvprof.log warpmeter.db -m flops_fp32 --json\n",
    .options = options,
    .run = run,
};
