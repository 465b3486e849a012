#include "catalog/survey.h"

#include <string.h>

#include "base/data.h"
#include "model/name.h"

/* Adds the name of each row that is for this chip and mode. */
static void gather(const struct wm_catalog *catalog, const char *mode, struct wm_strings *names)
{
    const struct wm_table *table = wm_data(WM_DATA_UNSCHEDULABLE);
    for (size_t row = 0; row < table->rows; row++)
        if (strcmp(wm_table_cell(table, row, "mode"), mode) == 0 &&
            wm_cell_has(wm_table_cell(table, row, "chips"), catalog->chip.eldest))
            wm_strings_add(names, wm_table_cell(table, row, "name"));
}

bool wm_survey_covers(const struct wm_catalog *catalog)
{
    char version[16];
    snprintf(version, sizeof(version), "%u", wm_cupti_version(catalog->cupti));
    struct wm_strings versions = {0};
    gather(catalog, "cupti", &versions);
    bool covered = wm_strings_find(&versions, version) >= 0;
    wm_strings_clear(&versions);
    return covered;
}

bool wm_survey_refuses(struct wm_catalog *catalog, const char *name)
{
    struct wm_strings *patterns = &catalog->surveyed;
    if (!patterns->count) {
        /* It matches nothing, and marks the list as read. */
        wm_strings_add(patterns, "?");
        gather(catalog, wm_mode_name(catalog->mode), patterns);
    }
    size_t length = (size_t)(wm_name_suffix(name) - name);
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        size_t same = 0;
        while (same < length && pattern[same] == name[same])
            same++;
        if (pattern[same] == '*' || (same == length && !pattern[same]))
            return true;
    }
    return false;
}
