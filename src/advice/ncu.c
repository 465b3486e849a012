/* ncu's rules: NVIDIA's names only, no arithmetic, and fewer suffixes when sampling. */
#include "advice/judge.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern_limits.h"
#include "catalog/expand.h"
#include "catalog/hint.h"
#include "catalog/offer.h"
#include "catalog/soc.h"
#include "catalog/translate.h"
#include "model/name.h"

enum {
    /* More than this many matches of a regex: would bury the warpmeter command. */
    MAX_MATCHES = 24,
    MAX_REGEX_BYTES = 512,
};

static bool ncu_takes_suffix(const char *name, enum wm_mode mode)
{
    const char *suffix = wm_name_suffix(name);
    return mode == WM_MODE_KERNEL ||
           !(wm_starts_with(suffix, ".min") || wm_starts_with(suffix, ".max") ||
             wm_ends_with(suffix, ".peak_sustained"));
}

/* The nearest name that ncu can sample. */
static char *with_sampling_suffix(const char *name, const char *rollup)
{
    const char *suffix = wm_name_suffix(name);
    return wm_format("%.*s%s%s%s", (int)(suffix - name), name, rollup, strchrnul(suffix + 1, '.'),
                     wm_ends_with(name, ".peak_sustained") ? "_elapsed" : "");
}

static void refuse_suffix(struct wm_catalog *catalog, struct wm_metric *metric)
{
    wm_fail(&metric->problem, WM_BAD_SUFFIX,
            "ncu samples only .avg and .sum, and no bare .peak_sustained; warpmeter record takes "
            "this name as it is");
    const char *rollups[] = {".avg", ".sum"};
    for (size_t i = 0; i < WM_COUNT_OF(rollups); i++) {
        char *name = with_sampling_suffix(metric->formula, rollups[i]);
        wm_offer_proved(catalog, name, "a suffix that ncu takes", &metric->problem);
        free(name);
    }
}

static void refuse_formula(struct wm_catalog *catalog, const struct wm_item *item,
                           struct wm_metric *metric)
{
    if (wm_soc_samples_any(catalog, &metric->counters)) {
        wm_fail(&metric->problem, WM_SOC_COUNTER, "%s comes from the SoC, which ncu cannot sample",
                item->text);
        wm_soc_offer_commands(catalog->chip.name, &metric->problem);
        return;
    }
    if (item->label || strpbrk(item->text, "+-*/()"))
        wm_fail(&metric->problem, WM_BAD_EXPRESSION,
                "ncu takes no arithmetic: ask it for each counter, or let warpmeter work this out");
    else
        wm_fail(&metric->problem, WM_UNKNOWN_METRIC, "ncu knows only NVIDIA's own names; %s is %s",
                item->text, metric->formula);
    char *list = wm_strings_join(&metric->counters, ",");
    wm_offer_metric(&metric->problem, list, wm_mode_name(catalog->mode), "what ncu can collect");
    free(list);
}

static void fix_sampling_suffixes(struct wm_ruling *verdict)
{
    struct wm_strings fixed = {0};
    for (size_t i = 0; i < verdict->for_tool.count; i++) {
        const char *name = verdict->for_tool.items[i];
        bool taken = wm_name_without_prefix(name) == name || ncu_takes_suffix(name, WM_MODE_SAMPLE);
        char *text = taken ? wm_strdup(name) : with_sampling_suffix(name, ".avg");
        wm_strings_intern(&fixed, text);
        free(text);
    }
    wm_strings_clear(&verdict->for_tool);
    verdict->for_tool = fixed;
}

static void accept_unexamined(struct wm_ruling *verdict, const char *request, const char *note)
{
    wm_strings_add(&wm_verdict_add(verdict, request, WM_MODE_KERNEL)->metric.notes, note);
    wm_strings_intern(&verdict->for_tool, request);
}

static bool is_bare_name(const struct wm_item *item)
{
    return !item->label && !strpbrk(item->text, "+-*/()") && wm_is_nvidia_name(item->text);
}

static void judge_item(struct wm_catalog *catalog, const struct wm_item *item,
                       struct wm_ruling *verdict)
{
    struct wm_hint hint;
    if (wm_is_own_to_ncu(item->text) ||
        (is_bare_name(item) && wm_hint_find(catalog, item->text, &hint) &&
         hint.reason == WM_UNKNOWN_METRIC)) {
        accept_unexamined(verdict, item->text, "ncu works this out itself, so it is not checked");
        wm_verdict_carry_over(verdict, catalog, item->text, false);
        return;
    }
    if (strcasestr(item->text, WM_SAMPLING_PREFIX))
        catalog = wm_catalog_relative(catalog, catalog->chip.name, WM_MODE_SAMPLE);
    struct wm_judged *judged = wm_verdict_resolve(verdict, catalog, item);
    struct wm_metric *metric = &judged->metric;
    wm_verdict_carry_best(verdict, catalog, judged);
    if (metric->formula && !is_bare_name(item))
        refuse_formula(catalog, item, metric);
    else if (metric->formula && !ncu_takes_suffix(metric->formula, catalog->mode))
        refuse_suffix(catalog, metric);
}

static void find_matches(struct wm_catalog *catalog, const regex_t *regex, bool by_suffix,
                         struct wm_strings *matches)
{
    const struct wm_strings *bases = wm_catalog_bases(catalog);
    for (size_t i = 0; i < bases->count && matches->count <= MAX_MATCHES; i++) {
        if (regexec(regex, bases->items[i], 0, NULL, 0) == 0) {
            wm_strings_take(matches, wm_catalog_natural_name(catalog, bases->items[i]));
            continue;
        }
        struct wm_strings suffixes = {0};
        if (by_suffix)
            wm_catalog_suffixes(catalog, bases->items[i], &suffixes);
        for (size_t each = 0; each < suffixes.count; each++) {
            char *name = wm_format("%s%s", bases->items[i], suffixes.items[each]);
            if (regexec(regex, name, 0, NULL, 0) == 0)
                wm_strings_add(matches, name);
            free(name);
        }
        wm_strings_clear(&suffixes);
    }
}

static void judge_regex(struct wm_catalog *catalog, const char *request, struct wm_ruling *verdict)
{
    const char *pattern = strchr(request, ':') + 1;
    struct wm_problem excess = {0};
    bool is_costly = strlen(pattern) > MAX_REGEX_BYTES || strchr(pattern, '{') ||
                     !wm_pattern_is_within_limits(pattern, &excess);
    wm_problem_clear(&excess);
    if (is_costly) {
        accept_unexamined(verdict, request, "this pattern is not checked");
        return;
    }
    struct wm_metric *metric = &wm_verdict_add(verdict, request, WM_MODE_KERNEL)->metric;
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        wm_fail(&metric->problem, WM_BAD_EXPRESSION, "this is not a regular expression");
        return;
    }
    struct wm_strings matches = {0};
    find_matches(catalog, &regex, false, &matches);
    if (!matches.count)
        find_matches(catalog, &regex, true, &matches);
    regfree(&regex);
    if (!matches.count)
        wm_fail(&metric->problem, WM_UNKNOWN_METRIC, "no counter of %s matches",
                catalog->chip.name);
    else
        wm_strings_intern(&verdict->for_tool, request);
    if (matches.count > MAX_MATCHES)
        wm_strings_add(&metric->notes, "it matches too many metrics for the warpmeter command; "
                                       "choose some with warpmeter list");
    for (size_t i = 0; i < matches.count && matches.count <= MAX_MATCHES; i++)
        wm_verdict_carry_over(verdict, catalog, matches.items[i], false);
    wm_strings_clear(&matches);
}

static void judge_breakdown(struct wm_catalog *catalog, const char *request,
                            struct wm_ruling *verdict)
{
    struct wm_item item = {.typed = (char *)request, .text = strchr(request, ':') + 1};
    struct wm_judged *judged = wm_verdict_resolve(verdict, catalog, &item);
    enum wm_mode mode;
    const char *best = wm_best_request(judged, &mode);
    if (!best || mode != catalog->mode)
        return;
    wm_strings_take(&verdict->for_tool, wm_format("breakdown:%s", best));
    wm_strings_add(&judged->metric.notes, "warpmeter gives the metric without its breakdown");
    wm_verdict_carry_over(verdict, catalog, best, false);
}

static void judge_names(struct wm_catalog *catalog, const char *list, struct wm_ruling *verdict)
{
    struct wm_items items = {0};
    wm_split_for(catalog, list, &items);
    for (size_t i = 0; i < items.count && !wm_verdict_is_full(verdict); i++)
        judge_item(catalog, &items.items[i], verdict);
    wm_items_clear(&items);
}

/* What follows one of ncu's own prefixes is not in our grammar, so it is cut out first. */
static void judge_list(struct wm_catalog *catalog, const char *list, struct wm_ruling *verdict)
{
    struct wm_catalog *kernel = wm_catalog_relative(catalog, catalog->chip.name, WM_MODE_KERNEL);
    const char *plain = list;
    for (const char *at = list; *(at += strspn(at, ", \n")); at += strcspn(at, ",")) {
        bool regex = wm_starts_with(at, "regex:"), group = wm_starts_with(at, "group:");
        if (!regex && !group && !wm_starts_with(at, "breakdown:"))
            continue;
        const char *comma = memrchr(plain, ',', (size_t)(at - plain));
        char *before = wm_strndup(plain, comma ? (size_t)(comma - plain) : 0);
        char *request = wm_strndup(at, strcspn(at, ","));
        judge_names(catalog, before, verdict);
        if (wm_verdict_is_full(verdict))
            at += strlen(at);
        else if (group)
            accept_unexamined(verdict, request,
                              "a group of ncu's section files; it is not checked");
        else
            (regex ? judge_regex : judge_breakdown)(kernel, request, verdict);
        plain = at + strcspn(at, ",");
        plain += *plain == ',';
        free(request);
        free(before);
    }
    judge_names(catalog, plain, verdict);
}

static void carry_over_sections(struct wm_catalog *catalog, const struct wm_tool_line *line,
                                struct wm_ruling *verdict)
{
    struct wm_catalog *kernel = wm_catalog_relative(catalog, catalog->chip.name, WM_MODE_KERNEL);
    for (size_t i = 0; i < line->sections.count; i++) {
        const char *section = line->sections.items[i];
        const char *nearest = wm_nearest_to_section(section);
        if (nearest && wm_list_works(kernel, nearest)) {
            wm_strings_intern(&verdict->for_warpmeter[WM_MODE_KERNEL], nearest);
            wm_strings_take(
                &verdict->notes,
                wm_format("%s is not checked; warpmeter's nearest is %s", section, nearest));
        } else {
            wm_strings_take(&verdict->notes,
                            wm_format("%s is not checked, and warpmeter has no equal", section));
        }
    }
}

/* ncu dropped Pascal in 2020, and never had the chips before it. */
static void judge_on_old_chip(struct wm_catalog *catalog, const struct wm_tool_line *line,
                              struct wm_ruling *verdict)
{
    struct wm_strings lists = {0};
    wm_strings_take(&lists, line->metrics.count ? wm_strings_join(&line->metrics, ",")
                                                : wm_strdup("achieved_occupancy"));
    struct wm_items items = {0};
    wm_split_for(catalog, lists.items[0], &items);
    for (size_t i = 0; i < items.count && !wm_verdict_is_full(verdict); i++) {
        struct wm_judged *judged = wm_verdict_resolve(verdict, catalog, &items.items[i]);
        enum wm_mode mode;
        char *best = wm_strdup(wm_best_request(judged, &mode));
        wm_fail(&judged->metric.problem, WM_UNSUPPORTED_PLATFORM,
                "today's ncu cannot profile %s (%s); nvprof can", catalog->chip.name,
                catalog->chip.architecture);
        struct wm_metric metric = {0};
        if (best && wm_translate(catalog, best, NULL, &metric, NULL))
            wm_offer_proved(catalog, best, "with nvprof", &judged->metric.problem);
        for (size_t each = 0; each < metric.counters.count; each++)
            if (wm_definition_find_nvprof(metric.counters.items[each]))
                wm_strings_intern(&verdict->for_tool, metric.counters.items[each]);
        wm_metric_clear(&metric);
        free(best);
    }
    verdict->other_tool = "nvprof";
    wm_items_clear(&items);
    wm_strings_clear(&lists);
}

void wm_judge_ncu(struct wm_catalog *catalog, const struct wm_tool_line *line,
                  struct wm_ruling *verdict)
{
    if (catalog->source == WM_SOURCE_NVPROF) {
        judge_on_old_chip(wm_catalog_relative(catalog, catalog->chip.name, WM_MODE_KERNEL), line,
                          verdict);
        return;
    }
    for (size_t i = 0; i < line->metrics.count; i++)
        judge_list(catalog, line->metrics.items[i], verdict);
    fix_sampling_suffixes(verdict);
    carry_over_sections(catalog, line, verdict);
}
