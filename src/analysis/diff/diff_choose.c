/* Finds the metrics that both recordings can give. */
#include "analysis/diff/diff_parts.h"

#include <string.h>

#include "analysis/report/choice.h"
#include "base/index.h"
#include "catalog/translate.h"

/* Files that share more names than this are compared by those alone. */
enum {
    PLENTY = 256
};

/* All that one recording has, for launches and timelines together. */
struct stock {
    struct wm_strings names;
    struct wm_index *recorded;
    struct wm_catalog *catalogs[2];
    bool computes;
};

static void add_request(struct stock *stock, const struct wm_request *request, enum wm_mode mode)
{
    for (size_t i = 0; i < request->counter_count; i++)
        if (!wm_catalog_counter(stock->catalogs[mode], request->counters[i].name))
            wm_catalog_hold(stock->catalogs[mode], &request->counters[i]);
    for (size_t i = 0; i < request->metric_count; i++)
        if (!(*wm_index_at(&stock->recorded, request->metrics[i].request))++)
            wm_strings_add(&stock->names, request->metrics[i].request);
}

static struct stock take_stock(const struct wm_recording *recording)
{
    struct stock stock = {0};
    for (enum wm_mode mode = WM_MODE_KERNEL; mode <= WM_MODE_SAMPLE; mode++)
        stock.catalogs[mode] =
            wm_catalog_of_counters(wm_recording_info(recording, "chip"), mode, NULL, 0);
    struct wm_choice choice;
    wm_choice_make(&choice, recording, NULL);
    add_request(&stock, &choice.launches, WM_MODE_KERNEL);
    for (size_t i = 0; i < choice.lineup_count; i++)
        add_request(&stock, &choice.lineups[i], WM_MODE_SAMPLE);
    wm_choice_clear(&choice);
    return stock;
}

static size_t count_recorded(struct stock *stock, const struct wm_strings *names)
{
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        count += *wm_index_at(&stock->recorded, names->items[i]) > 0;
    return count;
}

static bool can_give(struct stock *stock, const char *name)
{
    return *wm_index_at(&stock->recorded, name) ||
           (stock->computes && (wm_translates(stock->catalogs[WM_MODE_KERNEL], name) ||
                                wm_translates(stock->catalogs[WM_MODE_SAMPLE], name)));
}

static const char *info_or(const struct wm_recording *recording, const char *key)
{
    const char *value = wm_recording_info(recording, key);
    return value ? value : "";
}

/* Then the same thing may have been recorded under two names. */
static bool differ_in_kind(struct wm_recording *const recordings[WM_AGE_COUNT])
{
    return strcmp(info_or(recordings[WM_OLD], "format"), info_or(recordings[WM_NEW], "format")) !=
               0 ||
           strcmp(info_or(recordings[WM_OLD], "chip"), info_or(recordings[WM_NEW], "chip")) != 0;
}

static void choose_shared(struct wm_diff *diff, struct stock stocks[WM_AGE_COUNT], bool portable)
{
    struct wm_index *seen = NULL;
    /* The gate must notice a time that only one side has. */
    *wm_index_at(&seen, "duration") = 1;
    if (diff->timed)
        wm_strings_add(&diff->chosen, "duration");
    for (const struct wm_definition *each = wm_definitions(); portable && each->name; each++)
        if (each->portable && can_give(&stocks[WM_OLD], each->name) &&
            can_give(&stocks[WM_NEW], each->name) && !(*wm_index_at(&seen, each->name))++)
            wm_strings_add(&diff->chosen, each->name);
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++)
        for (size_t i = 0; i < stocks[age].names.count; i++) {
            const char *name = stocks[age].names.items[i];
            if (strcasecmp(name, "duration") != 0 && !(*wm_index_at(&seen, name))++)
                wm_strings_add(can_give(&stocks[!age], name) ? &diff->chosen : &diff->unshared[age],
                               name);
        }
    wm_index_clear(&seen);
}

void wm_diff_choose(struct wm_diff *diff, struct wm_recording *const recordings[WM_AGE_COUNT])
{
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++)
        diff->timed |= recordings[age]->kernel_count &&
                       wm_request_find_counter(&recordings[age]->request, WM_DURATION_COUNTER) >= 0;
    if (wm_diff_has_list(diff)) {
        wm_strings_intern_all(&diff->chosen, diff->options.report.metrics);
        return;
    }
    struct stock stocks[] = {take_stock(recordings[WM_OLD]), take_stock(recordings[WM_NEW])};
    stocks[WM_OLD].computes = stocks[WM_NEW].computes =
        count_recorded(&stocks[WM_NEW], &stocks[WM_OLD].names) <= PLENTY;
    choose_shared(diff, stocks, differ_in_kind(recordings));
    for (size_t i = 0; i < diff->chosen.count; i++)
        *wm_index_at(&diff->is_chosen, diff->chosen.items[i]) = 1;
    for (enum wm_age age = WM_OLD; age < WM_AGE_COUNT; age++) {
        diff->has_recorded[age] = count_recorded(&stocks[age], &diff->chosen) == diff->chosen.count;
        wm_strings_clear(&stocks[age].names);
        wm_index_clear(&stocks[age].recorded);
        wm_catalog_close(stocks[age].catalogs[WM_MODE_KERNEL]);
        wm_catalog_close(stocks[age].catalogs[WM_MODE_SAMPLE]);
    }
}

bool wm_diff_wants(struct wm_diff *diff, const char *name)
{
    return wm_diff_has_list(diff) || *wm_index_at(&diff->is_chosen, name);
}
