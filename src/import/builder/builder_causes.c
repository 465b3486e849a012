/* Why a file has no value for a name. */
#include "import/builder/builder_parts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "catalog/catalog.h"
#include "catalog/hint.h"
#include "catalog/offer.h"
#include "catalog/translate.h"
#include "model/name.h"
#include "model/shell.h"

/* It stands in for a chip that nobody names, in the questions that have one answer on all chips. */
#define ANY_CHIP "GH100"

enum {
    /* Diagnosing a name can take a tenth of a second. */
    MOST_DIAGNOSED = 48,
    LONGEST_NAME = 256,
};

struct wm_causes {
    char *chip;
    /* In kernel mode. NULL where CUPTI cannot answer for the chip, and `unchecked` says why. */
    struct wm_catalog *catalog;
    struct wm_problem unchecked;
    size_t diagnosed;
};

enum verdict {
    VALID,
    INVALID,
    UNCHECKED,
};

void wm_builder_blame(struct wm_builder *builder, const char *cause)
{
    if (!builder->blame)
        builder->blame = wm_strdup(cause);
}

void wm_builder_not_found(struct wm_builder *builder, const char *name, enum wm_mode mode)
{
    if (builder->not_found[mode].count < WM_MAX_METRICS)
        wm_strings_intern(&builder->not_found[mode], name);
}

static void close_causes(struct wm_causes *causes)
{
    if (!causes)
        return;
    wm_catalog_close(causes->catalog);
    wm_problem_clear(&causes->unchecked);
    free(causes->chip);
    free(causes);
}

/* CUPTI is loaded here, at the first question. */
static struct wm_causes *causes_of(struct wm_builder *builder)
{
    const char *chip = wm_builder_chip(builder) ? wm_builder_chip(builder) : ANY_CHIP;
    if (builder->causes && strcmp(builder->causes->chip, chip) == 0)
        return builder->causes;
    close_causes(builder->causes);
    struct wm_causes *causes = builder->causes = wm_alloc(1, sizeof(*causes));
    causes->chip = wm_strdup(chip);
    causes->catalog = wm_catalog_browse(chip, WM_MODE_KERNEL, &causes->unchecked);
    return causes;
}

/* Unlike a display name such as "Duration", or anything that the resolver would take for a list. */
static bool is_metric_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!wm_is_name_character(*at) || *at == ':')
            return false;
    return strlen(name) <= LONGEST_NAME &&
           (islower((unsigned char)*name) || wm_is_nvidia_name(name));
}

static enum verdict resolve(struct wm_catalog *catalog, const char *name, struct wm_metric *metric)
{
    struct wm_request request = {0};
    wm_resolve(catalog, name, &request);
    *metric = request.metrics[0];
    request.metrics[0] = (struct wm_metric){0};
    wm_request_clear(&request);
    return metric->problem.reason ? INVALID : VALID;
}

/* Without CUPTI, the tables still know some causes, and the file's other counters are known to
 * work. */
static enum verdict consult_tables(struct wm_builder *builder, const char *name, enum wm_mode mode,
                                   struct wm_metric *metric)
{
    struct wm_catalog *catalog = wm_catalog_of_counters(wm_builder_chip(builder), mode, NULL, 0);
    for (size_t i = 0; mode == WM_MODE_KERNEL && i < builder->metric_count; i++)
        if (builder->metrics[i].slot >= 0)
            wm_catalog_hold(catalog, &builder->metrics[i].counter);
    struct wm_hint hint;
    bool hinted = wm_builder_chip(builder) && wm_hint_find(catalog, name, &hint);
    if (hinted)
        resolve(catalog, name, metric);
    else
        wm_offer_similar(catalog, name, WM_REACH_TYPOS, &metric->problem);
    wm_catalog_close(catalog);
    return metric->problem.reason ? INVALID : UNCHECKED;
}

static bool holds_on_any_chip(enum wm_reason reason)
{
    return reason == WM_UNKNOWN_METRIC || reason == WM_BAD_SUFFIX || reason == WM_RETIRED_METRIC;
}

static void mark_stand_in(struct wm_problem *problem)
{
    for (size_t i = 0; i < problem->alternative_count; i++) {
        char *note = problem->alternatives[i].note;
        problem->alternatives[i].note =
            wm_format("%s; checked for " ANY_CHIP ", as the file names no chip", note);
        free(note);
    }
}

/* An invalid name's metric has the cause. An unchecked one's may have alternatives. */
static enum verdict judge(struct wm_builder *builder, const char *name, enum wm_mode mode,
                          struct wm_metric *metric)
{
    struct wm_causes *causes = causes_of(builder);
    struct wm_catalog *catalog = causes->catalog;
    /* ncu once covered some of the chips that only nvprof's table describes. */
    if (catalog && catalog->source == WM_SOURCE_NVPROF && wm_is_nvidia_name(name))
        catalog = NULL;
    if (catalog) {
        catalog = wm_catalog_relative(catalog, catalog->chip.name, mode);
        enum wm_rigour proof = wm_catalog_require(catalog, WM_PROOF_SURVEY);
        bool is_counter = wm_takes_counter(catalog, name);
        wm_catalog_require(catalog, proof);
        if (is_counter && (mode == WM_MODE_KERNEL || !wm_builder_chip(builder)))
            return wm_builder_chip(builder) ? VALID : UNCHECKED;
    }
    if (++causes->diagnosed > MOST_DIAGNOSED)
        return UNCHECKED;
    if (!catalog)
        return consult_tables(builder, name, mode, metric);
    enum verdict verdict = resolve(catalog, name, metric);
    if (wm_builder_chip(builder))
        return verdict;
    if (holds_on_any_chip(metric->problem.reason)) {
        mark_stand_in(&metric->problem);
        return INVALID;
    }
    wm_problem_clear(&metric->problem);
    return UNCHECKED;
}

static void offer_command(struct wm_problem *problem, const char *start, const char *name,
                          const char *end, const char *note)
{
    char *quoted = wm_shell_quote(name);
    char *command = wm_format("warpmeter %s -m %s%s", start, quoted, end);
    wm_offer_command(problem, command, note);
    free(command);
    free(quoted);
}

bool wm_builder_needs_nvprof(const struct wm_builder *builder)
{
    struct wm_chip chip;
    return wm_builder_chip(builder) && wm_chip_find(wm_builder_chip(builder), &chip) &&
           wm_chip_has(&chip, "nvprof");
}

void wm_builder_offer_toolkits(const struct wm_builder *builder, struct wm_problem *problem)
{
    const char *chip = wm_builder_chip(builder);
    char *quoted = wm_shell_quote(*builder->chip.name && builder->device ? builder->device
                                  : chip                                 ? chip
                                                                         : "CHIP");
    char *command = wm_format("warpmeter doctor --chip %s", quoted);
    wm_offer_command(problem, command, "names the toolkits and tools that read its counters");
    free(command);
    free(quoted);
}

static void offer_run(const struct wm_builder *builder, struct wm_problem *problem,
                      const char *name, enum wm_mode mode)
{
    if (!wm_builder_needs_nvprof(builder))
        offer_command(problem, mode == WM_MODE_SAMPLE ? "record" : "stat", name, " -- PROGRAM",
                      "measure it");
}

static void offer_check(const struct wm_builder *builder, struct wm_problem *problem,
                        const char *name, enum wm_mode mode, const char *note)
{
    const char *chip = wm_builder_chip(builder);
    char *check = wm_format("check --chip %s%s", chip ? chip : "CHIP",
                            mode == WM_MODE_SAMPLE ? " --mode sample" : "");
    offer_command(problem, check, name, "", note);
    free(check);
}

/* Says why the name could not be checked, and keeps the alternatives that were found. */
static void fail_unchecked(struct wm_builder *builder, const char *name, enum wm_mode mode,
                           enum wm_reason reason, const char *told, struct wm_problem *problem)
{
    const char *chip = wm_builder_chip(builder);
    enum wm_reason obstacle = builder->causes->unchecked.reason;
    problem->reason = reason;
    problem->message = wm_format(
        "%s%s", told,
        !chip                     ? "; name the GPU with --chip to learn whether it has this metric"
        : obstacle == WM_NO_CUPTI ? "; the name may be misspelt or absent from this chip, which "
                                    "cannot be checked without CUPTI"
        : obstacle                ? "; the name may be misspelt or absent from this chip, which "
                                    "this machine's CUPTI cannot check"
                                  : "");
    offer_check(builder, problem, name, mode,
                "says whether the chip has it; needs CUPTI, not a GPU");
}

void wm_builder_explain(struct wm_builder *builder, const char *name, enum wm_mode mode,
                        const char *told, struct wm_problem *problem)
{
    const char *bare = wm_name_without_prefix(name);
    if (bare != name)
        mode = WM_MODE_SAMPLE;
    enum wm_reason reason = mode == WM_MODE_SAMPLE ? WM_NO_SAMPLES : WM_NOT_COLLECTED;
    if (!told)
        told = mode == WM_MODE_SAMPLE ? "the file has no samples of it"
                                      : "the file has no value for it";
    if (!is_metric_name(bare) || wm_is_tool_value(bare)) {
        wm_fail(problem, reason, "%s", told);
        return;
    }
    struct wm_metric metric = {0};
    enum verdict verdict = judge(builder, bare, mode, &metric);
    wm_problem_copy(problem, &metric.problem);
    wm_metric_clear(&metric);
    if (verdict == UNCHECKED) {
        fail_unchecked(builder, bare, mode, reason, told, problem);
    } else if (verdict == VALID) {
        wm_fail(problem, reason, "%s has this metric, but %s", wm_builder_chip(builder), told);
        offer_run(builder, problem, bare, mode);
    }
}

/* ncu takes only NVIDIA's full names, and nvprof only its own. */
static void fail_foreign_name(const struct wm_builder *builder, const char *name,
                              const struct wm_metric *metric, enum wm_mode mode,
                              struct wm_problem *finding)
{
    if (wm_builder_needs_nvprof(builder) && wm_definition_find_nvprof(name)) {
        wm_fail(finding, WM_TOOLKIT_TOO_OLD,
                "nvprof has this metric for the chip, so this toolkit is older than the chip");
        wm_builder_offer_toolkits(builder, finding);
    } else if (!metric->formula || strcmp(metric->formula, name) == 0) {
        wm_fail(finding, WM_UNKNOWN_METRIC,
                "the chip has this metric, so the tool is too old for it or names it otherwise");
    } else {
        wm_fail(finding, WM_UNKNOWN_METRIC, "it is another tool's name for %s", metric->formula);
        char *counters = wm_strings_join(&metric->counters, ",");
        wm_offer_metric(finding, counters, wm_mode_name(mode), "NVIDIA's names for it");
        free(counters);
    }
    offer_run(builder, finding, name, mode);
}

static void explain_not_found(struct wm_builder *builder, const char *name, enum wm_mode mode,
                              struct wm_problem *finding)
{
    static const char told[] = "it knows no such name";
    if (!is_metric_name(name)) {
        wm_fail(finding, WM_UNKNOWN_METRIC, "%s", told);
        return;
    }
    struct wm_metric metric = {0};
    enum verdict verdict = judge(builder, name, mode, &metric);
    wm_problem_copy(finding, &metric.problem);
    const struct wm_definition *definition = wm_definition_find(name);
    if (verdict == VALID) {
        fail_foreign_name(builder, name, &metric, mode, finding);
    } else if (verdict == UNCHECKED && definition) {
        wm_fail(finding, WM_UNKNOWN_METRIC, "the name is %s",
                definition->portable ? "warpmeter's" : "nvprof's");
        offer_check(builder, finding, name, mode, "gives NVIDIA's names for it");
        offer_run(builder, finding, name, mode);
    } else if (verdict == UNCHECKED) {
        fail_unchecked(builder, name, mode, WM_UNKNOWN_METRIC, told, finding);
    }
    wm_metric_clear(&metric);
}

void wm_builder_store_not_found(struct wm_builder *builder)
{
    for (enum wm_mode mode = WM_MODE_KERNEL; mode <= WM_MODE_SAMPLE; mode++)
        for (size_t i = 0; i < builder->not_found[mode].count; i++) {
            const char *name = builder->not_found[mode].items[i];
            const char *bare = wm_name_without_prefix(name);
            struct wm_problem finding = {0};
            explain_not_found(builder, bare, bare == name ? mode : WM_MODE_SAMPLE, &finding);
            char *cause = finding.message;
            finding.message = wm_format("the tool cannot find %s: %s", name, cause);
            free(cause);
            wm_writer_add_finding(builder->writer, &finding);
            wm_problem_clear(&finding);
        }
}

void wm_builder_free_causes(struct wm_builder *builder)
{
    close_causes(builder->causes);
    free(builder->blame);
    wm_strings_clear(&builder->not_found[WM_MODE_KERNEL]);
    wm_strings_clear(&builder->not_found[WM_MODE_SAMPLE]);
}
