/* Whether full names are listed, and proof that they can be collected. */
#include "catalog/catalog.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "catalog/soc.h"
#include "catalog/survey.h"
#include "model/name.h"
#include "model/unit.h"

/* What is known of one full name, or of several joined by commas. */
struct answer {
    struct wm_counter counter;
    bool looked_up;
    bool listed;
    bool proved;
    bool configured;
    size_t passes;
};

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct answer *)left)->counter.name,
                  ((const struct answer *)right)->counter.name);
}

static struct answer *answer_for(struct wm_catalog *catalog, const char *name)
{
    struct answer key = {.counter.name = (char *)name};
    struct answer **found = tfind(&key, &catalog->answers, by_name);
    if (found)
        return *found;
    struct answer *answer = wm_alloc(1, sizeof(*answer));
    answer->counter.name = wm_strdup(name);
    if (!tsearch(answer, &catalog->answers, by_name))
        abort();
    return answer;
}

static void free_answer(void *item)
{
    struct answer *answer = item;
    free(answer->counter.name);
    free(answer->counter.unit);
    free(answer);
}

void wm_catalog_forget(struct wm_catalog *catalog)
{
    tdestroy(catalog->answers, free_answer);
    catalog->answers = NULL;
}

bool wm_catalog_vouch(struct wm_catalog *catalog, const struct wm_counter *counter)
{
    struct answer *answer = answer_for(catalog, counter->name);
    if (answer->listed)
        return false;
    answer->counter.unit = wm_strdup(counter->unit ? counter->unit : "");
    answer->counter.scale = counter->scale;
    answer->counter.combine = counter->combine;
    answer->looked_up = answer->listed = answer->proved = true;
    return true;
}

void wm_catalog_hold(struct wm_catalog *catalog, const struct wm_counter *counter)
{
    if (wm_catalog_vouch(catalog, counter))
        wm_strings_add(&catalog->held, counter->name);
}

/* A roll-up counts events, as does the most that there could have been in the same time. */
static enum wm_combine combine_of(const char *name)
{
    bool counts = wm_cell_has(".sum .avg .min .max .peak_sustained_active .peak_sustained_elapsed",
                              strrchr(name, '.'));
    return counts ? WM_COMBINE_SUM : WM_COMBINE_MEAN;
}

const struct wm_counter *wm_catalog_counter(struct wm_catalog *catalog, const char *name)
{
    struct answer *answer = answer_for(catalog, name);
    struct wm_host_metric metric;
    if (!answer->looked_up && catalog->host && *wm_name_suffix(name) &&
        wm_host_describe(catalog->host, name, &metric)) {
        answer->listed = true;
        answer->counter.unit = wm_unit_of_dimension(metric.dimension, &answer->counter.scale);
        answer->counter.combine = combine_of(name);
    }
    answer->looked_up = true;
    return answer->listed ? &answer->counter : NULL;
}

bool wm_catalog_keeps_apart(struct wm_catalog *catalog, const struct wm_strings *names)
{
    size_t of_controller = 0;
    for (size_t i = 0; i < names->count; i++)
        of_controller += wm_is_memory_controller_counter(names->items[i]);
    return catalog->mode == WM_MODE_KERNEL && of_controller && of_controller < names->count &&
           !wm_host_passes(catalog->host, names->items, names->count);
}

/* The SoC's counters take no room in the GPU's pass, and those kept apart take their own. */
static size_t configure(struct wm_catalog *catalog, const struct wm_strings *names)
{
    bool apart = wm_catalog_keeps_apart(catalog, names);
    struct wm_strings parts[2] = {0};
    for (size_t i = 0; i < names->count; i++)
        if (!wm_soc_samples(catalog, names->items[i]))
            wm_strings_add(&parts[apart && wm_is_memory_controller_counter(names->items[i])],
                           names->items[i]);
    size_t passes = parts->count ? wm_host_passes(catalog->host, parts->items, parts->count) : 1;
    if (apart && passes) {
        size_t more = wm_host_passes(catalog->host, parts[1].items, parts[1].count);
        passes = more ? passes + more : 0;
    }
    wm_strings_clear(&parts[0]);
    wm_strings_clear(&parts[1]);
    return passes;
}

size_t wm_catalog_passes(struct wm_catalog *catalog, const struct wm_strings *names)
{
    if (!catalog->host || !names->count)
        return 0;
    char *key = wm_strings_join(names, ",");
    struct answer *answer = answer_for(catalog, key);
    free(key);
    if (answer->configured)
        return answer->passes;
    answer->configured = true;
    answer->passes = configure(catalog, names);
    bool works = answer->passes == 1 || (answer->passes && catalog->mode == WM_MODE_KERNEL);
    for (size_t i = 0; works && i < names->count; i++) {
        struct answer *part = answer_for(catalog, names->items[i]);
        part->proved = true;
        if (answer->passes == 1) {
            part->configured = true;
            part->passes = 1;
        }
    }
    return answer->passes;
}

size_t wm_catalog_passes_alone(struct wm_catalog *catalog, const char *name)
{
    char *only = (char *)name;
    return wm_catalog_passes(catalog, &(struct wm_strings){&only, 1});
}

enum wm_rigour wm_catalog_require(struct wm_catalog *catalog, enum wm_rigour proof)
{
    enum wm_rigour before = catalog->proof;
    catalog->proof = proof;
    return before;
}

bool wm_catalog_fits(struct wm_catalog *catalog, const struct wm_strings *names)
{
    if (!catalog->host || catalog->proof != WM_PROOF_CONFIGURATION)
        return true;
    size_t passes = wm_catalog_passes(catalog, names);
    return passes == 1 || (passes && catalog->mode == WM_MODE_KERNEL);
}

bool wm_catalog_collects(struct wm_catalog *catalog, const char *name)
{
    if (!wm_catalog_counter(catalog, name))
        return false;
    if (catalog->proof == WM_PROOF_NONE)
        return true;
    /* The survey merges the releases, which disagree about the memory controller. */
    if (catalog->proof == WM_PROOF_SURVEY && !wm_is_memory_controller_counter(name))
        return !wm_survey_refuses(catalog, name);
    const struct answer *answer = answer_for(catalog, name);
    if (!answer->proved)
        wm_catalog_passes_alone(catalog, name);
    return answer->proved;
}
