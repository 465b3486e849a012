#include "catalog/hint.h"

#include <string.h>

#include "base/data.h"
#include "model/name.h"

bool wm_hint_find(const struct wm_catalog *catalog, const char *name, struct wm_hint *hint)
{
    const struct wm_table *table = wm_data(WM_DATA_HINTS);
    for (size_t row = 0; row < table->rows; row++) {
        const char *where = wm_table_cell(table, row, "where");
        const char *mode = wm_table_cell(table, row, "mode");
        if (!wm_cell_matches(wm_table_cell(table, row, "names"), wm_name_without_group(name)) ||
            !wm_chip_matches(&catalog->chip, where) ||
            (*mode && strcmp(mode, wm_mode_name(catalog->mode)) != 0))
            continue;
        *hint = (struct wm_hint){
            .reason = wm_reason_from_name(wm_table_cell(table, row, "reason")),
            .message = wm_table_cell(table, row, "message"),
            .nearest = wm_table_cell(table, row, "nearest"),
            .offers_soc_commands = wm_cell_has(where, "soc") || wm_cell_has(where, "emc"),
        };
        return true;
    }
    return false;
}

bool wm_hint_forbids(const struct wm_catalog *catalog, const char *name)
{
    struct wm_hint hint;
    return catalog->source == WM_SOURCE_CUPTI && catalog->mode == WM_MODE_SAMPLE &&
           wm_is_nvidia_name(name) && wm_chip_has(&catalog->chip, "soc") &&
           wm_hint_find(catalog, name, &hint) && hint.reason == WM_SOC_COUNTER;
}
