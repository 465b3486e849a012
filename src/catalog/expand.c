#include "catalog/expand.h"

#include <stdlib.h>
#include <string.h>

#include "base/distance.h"
#include "catalog/dcgm.h"
#include "catalog/sets.h"
#include "catalog/survey.h"
#include "catalog/translate.h"
#include "model/name.h"

enum {
    MAX_SET_DEPTH = 8,
    SHOWN_BYTES = 60,
};

struct expansion {
    struct wm_catalog *catalog;
    struct wm_request *wanted;
    struct wm_sets sets;
    struct wm_problem sets_error;
    /* The sets being expanded, outermost first. */
    struct wm_strings open_sets;
    /* Items met so far, sets included, so that sets of sets cannot multiply without end. */
    size_t met;
};

static void expand_list(struct expansion *expansion, const char *list);

static bool is_known_name(void *state, const char *text)
{
    struct wm_catalog *catalog = state;
    char *name = wm_lower_case(wm_name_without_prefix(text));
    bool known = wm_definition_find(name) || wm_portable_of_dcgm(name) ||
                 wm_catalog_counter(catalog, name) || wm_catalog_has_base(catalog, name);
    free(name);
    return known;
}

void wm_split_for(struct wm_catalog *catalog, const char *list, struct wm_items *items)
{
    wm_split_list(list, &(struct wm_name_test){is_known_name, catalog}, items);
}

static struct wm_metric *append(struct wm_request *wanted, const char *request, const char *text)
{
    struct wm_metric *metric = WM_APPEND(wanted->metrics, wanted->metric_count);
    metric->request = wm_strdup(request);
    metric->expression = wm_strdup(text);
    metric->unit = wm_strdup("");
    return metric;
}

static struct wm_problem *refuse(struct wm_request *wanted, const char *request)
{
    return &append(wanted, request, request)->problem;
}

bool wm_all_fit(struct wm_catalog *catalog, const struct wm_request *request,
                const struct wm_request *wanted)
{
    struct wm_strings names = {0};
    if (request)
        wm_request_counter_names(request, &names);
    enum wm_rigour proof = wm_catalog_require(catalog, WM_PROOF_NONE);
    for (size_t i = 0; i < wanted->metric_count; i++) {
        struct wm_metric trial = {0};
        if (!wanted->metrics[i].problem.reason)
            wm_translate(catalog, wanted->metrics[i].expression, NULL, &trial, NULL);
        wm_strings_intern_all(&names, &trial.counters);
        wm_metric_clear(&trial);
    }
    wm_catalog_require(catalog, proof);
    bool fits = wm_catalog_fits(catalog, &names);
    wm_strings_clear(&names);
    return fits;
}

bool wm_list_works(struct wm_catalog *catalog, const char *list)
{
    if (catalog->proof == WM_PROOF_SURVEY && wm_survey_refuses(catalog, list))
        return false;
    struct wm_request wanted = {0};
    struct wm_strings counters = {0};
    wm_expand(catalog, list, &wanted);
    bool works = true;
    for (size_t i = 0; i < wanted.metric_count && works; i++) {
        struct wm_metric *metric = &wanted.metrics[i];
        works = !metric->problem.reason &&
                wm_translate(catalog, metric->expression, &wanted, metric, NULL) &&
                wm_complete_metric(catalog, metric);
        for (size_t each = 0; each < metric->counters.count; each++)
            wm_strings_intern(&counters, metric->counters.items[each]);
    }
    works = works && wm_catalog_fits(catalog, &counters);
    wm_strings_clear(&counters);
    wm_request_clear(&wanted);
    return works;
}

static void refuse_unknown_set(struct expansion *expansion, const struct wm_item *item)
{
    struct wm_problem *problem = refuse(expansion->wanted, item->typed);
    struct wm_strings names = {0};
    for (size_t i = 0; i < expansion->sets.count; i++)
        wm_strings_take(&names, wm_format("@%s", expansion->sets.items[i].name));
    char *known = wm_strings_join(&names, ", ");
    wm_fail(problem, WM_UNKNOWN_METRIC, "no set or file has this name; the sets are %s", known);
    /* Inside a set, proving the neighbour could lead back here. */
    for (size_t i = 0; i < names.count && !expansion->open_sets.count; i++)
        if (wm_edit_distance(item->text, names.items[i], 3) <= 1 + strlen(names.items[i]) / 4 &&
            wm_list_works(expansion->catalog, names.items[i]))
            wm_offer_metric(problem, names.items[i], wm_mode_name(expansion->catalog->mode),
                            "the nearest set");
    free(known);
    wm_strings_clear(&names);
}

/* Where no member would be left they all stay, so that each gets its reason. */
static void leave_out(struct wm_request *wanted, size_t first, const struct wm_strings *members,
                      const char *set, const char *why)
{
    if (!members->count || members->count == wanted->metric_count - first)
        return;
    struct wm_strings notes = wanted->metrics[first].notes;
    wanted->metrics[first].notes = (struct wm_strings){0};
    size_t kept = first;
    for (size_t i = first; i < wanted->metric_count; i++) {
        if (wm_strings_find(members, wanted->metrics[i].request) < 0)
            wanted->metrics[kept++] = wanted->metrics[i];
        else
            wm_metric_clear(&wanted->metrics[i]);
    }
    wanted->metric_count = kept;
    char *names = wm_strings_join(members, ", ");
    wm_strings_take(&notes, wm_format("@%s leaves out what %s: %s", set, why, names));
    wm_strings_intern_all(&wanted->metrics[first].notes, &notes);
    wm_strings_clear(&notes);
    free(names);
}

static bool is_absent(struct wm_catalog *catalog, const struct wm_set *set, const char *member)
{
    return !wm_is_listed(catalog, member) &&
           (set->fitted || catalog->mode == WM_MODE_KERNEL ||
            !wm_is_listed(wm_catalog_other_mode(catalog), member));
}

static void drop_absent_members(struct expansion *expansion, size_t first, const struct wm_set *set)
{
    struct wm_request *wanted = expansion->wanted;
    struct wm_strings absent = {0};
    for (size_t i = first; i < wanted->metric_count; i++)
        if (is_absent(expansion->catalog, set, wanted->metrics[i].expression))
            wm_strings_add(&absent, wanted->metrics[i].request);
    char *why = wm_format("this chip lacks in %s mode", wm_mode_name(expansion->catalog->mode));
    leave_out(wanted, first, &absent, set->name, why);
    free(why);
    wm_strings_clear(&absent);
}

/* Adds the metric's counters to the pass, if it has room for them. */
static bool join_pass(struct wm_catalog *catalog, const struct wm_request *wanted,
                      const char *expression, struct wm_strings *pass)
{
    struct wm_metric trial = {0};
    struct wm_strings both = {0};
    bool joins = wm_translate(catalog, expression, wanted, &trial, NULL);
    wm_strings_intern_all(&both, pass);
    wm_strings_intern_all(&both, &trial.counters);
    joins = joins && (both.count == pass->count || wm_catalog_fits(catalog, &both));
    if (joins)
        wm_strings_intern_all(pass, &trial.counters);
    wm_strings_clear(&both);
    wm_metric_clear(&trial);
    return joins;
}

static void drop_crowded_members(struct expansion *expansion, size_t first, const char *set)
{
    struct wm_catalog *catalog = expansion->catalog;
    struct wm_request *wanted = expansion->wanted;
    if (wm_all_fit(catalog, NULL, wanted))
        return;
    struct wm_strings pass = {0}, crowded = {0};
    for (size_t i = 0; i < wanted->metric_count; i++) {
        const struct wm_metric *metric = &wanted->metrics[i];
        if (!metric->problem.reason && !join_pass(catalog, wanted, metric->expression, &pass) &&
            i >= first)
            wm_strings_add(&crowded, metric->request);
    }
    leave_out(wanted, first, &crowded, set, "one sampling pass has no room for");
    wm_strings_clear(&pass);
    wm_strings_clear(&crowded);
}

static void expand_members(struct expansion *expansion, const struct wm_item *item,
                           const char *list)
{
    struct wm_request *wanted = expansion->wanted;
    struct wm_strings *open = &expansion->open_sets;
    if (wm_strings_find(open, item->text) >= 0 || open->count >= MAX_SET_DEPTH) {
        wm_fail(refuse(wanted, item->typed), WM_BAD_EXPRESSION,
                "the set includes itself, or lies deeper than the limit of %d sets", MAX_SET_DEPTH);
        return;
    }
    size_t first = wanted->metric_count;
    wm_strings_add(open, item->text);
    expand_list(expansion, list);
    free(open->items[--open->count]);
    if (wanted->metric_count == first && expansion->met <= WM_MAX_METRICS)
        wm_fail(refuse(wanted, item->typed), WM_BAD_EXPRESSION, "the set is empty");
}

static void expand_set(struct expansion *expansion, const struct wm_item *item)
{
    if (!expansion->sets.count)
        wm_sets_load(&expansion->sets, &expansion->sets_error);
    const struct wm_set *set = wm_sets_find(&expansion->sets, item->text + 1);
    struct wm_request *wanted = expansion->wanted;
    size_t first = wanted->metric_count;
    if (expansion->sets_error.reason && !(set && set->built_in)) {
        wm_problem_copy(refuse(wanted, item->typed), &expansion->sets_error);
    } else if (set) {
        expand_members(expansion, item, set->list);
        if (set->built_in && expansion->catalog->source != WM_SOURCE_RECORDING)
            drop_absent_members(expansion, first, set);
        if (set->fitted && expansion->catalog->host && expansion->catalog->mode == WM_MODE_SAMPLE)
            drop_crowded_members(expansion, first, set->name);
    } else if (strpbrk(item->text, "./")) {
        struct wm_problem error = {0};
        char *list = wm_read_metric_file(item->text + 1, &error);
        if (list)
            expand_members(expansion, item, list);
        else
            *refuse(wanted, item->typed) = error;
        free(list);
    } else {
        refuse_unknown_set(expansion, item);
    }
}

static void expand_list(struct expansion *expansion, const char *list)
{
    struct wm_request *wanted = expansion->wanted;
    struct wm_items items = {0};
    wm_split_for(expansion->catalog, list, &items);
    for (size_t i = 0; i < items.count && ++expansion->met <= WM_MAX_METRICS; i++) {
        const struct wm_item *item = &items.items[i];
        size_t first = wanted->metric_count;
        if (*item->text == '@' && !item->label)
            expand_set(expansion, item);
        else
            append(wanted, item->label ? item->label : item->typed, item->text)->named =
                item->label;
        for (size_t note = 0; note < item->notes.count && first < wanted->metric_count; note++)
            wm_strings_intern(&wanted->metrics[first].notes, item->notes.items[note]);
    }
    wm_items_clear(&items);
}

static struct wm_problem *refuse_whole(struct wm_request *wanted, const char *list)
{
    wm_request_clear(wanted);
    char *start = wm_format("%.*s%s", SHOWN_BYTES, list,
                            strnlen(list, SHOWN_BYTES + 1) > SHOWN_BYTES ? "..." : "");
    struct wm_problem *problem = refuse(wanted, start);
    free(start);
    return problem;
}

void wm_expand(struct wm_catalog *catalog, const char *list, struct wm_request *wanted)
{
    if (strnlen(list, WM_MAX_LIST_BYTES + 1) > WM_MAX_LIST_BYTES) {
        wm_fail(refuse_whole(wanted, list), WM_BAD_EXPRESSION,
                "the list is longer than the limit of %d bytes", WM_MAX_LIST_BYTES);
        return;
    }
    struct expansion expansion = {.catalog = catalog, .wanted = wanted};
    expand_list(&expansion, list);
    if (expansion.met > WM_MAX_METRICS)
        wm_fail(refuse_whole(wanted, list), WM_BAD_EXPRESSION,
                "the list has more than the limit of %d metrics", WM_MAX_METRICS);
    else if (!wanted->metric_count)
        wm_fail(refuse_whole(wanted, list), WM_BAD_EXPRESSION, "the list names no metric");
    wm_sets_clear(&expansion.sets);
    wm_problem_clear(&expansion.sets_error);
    wm_strings_clear(&expansion.open_sets);
}
