#include "catalog/dcgm.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/data.h"
#include "base/distance.h"
#include "base/strings.h"
#include "model/name.h"

enum {
    MOST_EDITS = 2
};

static const char *look_up(const char *key, const char *text, const char *column)
{
    const struct wm_table *table = wm_data(WM_DATA_DCGM_FIELDS);
    for (size_t row = 0; row < table->rows; row++)
        if (strcasecmp(wm_table_cell(table, row, key), text) == 0)
            return wm_table_cell(table, row, column);
    return NULL;
}

const char *wm_portable_of_dcgm(const char *name)
{
    return look_up("field", name, "name") ?: look_up("short", name, "name");
}

const char *wm_dcgm_field_numbered(const char *digits)
{
    return look_up("number", digits, "field");
}

const char *wm_dcgm_field_near(const char *lower_case_name)
{
    const struct wm_table *table = wm_data(WM_DATA_DCGM_FIELDS);
    const char *nearest = NULL;
    size_t least = MOST_EDITS + 1;
    for (size_t row = 0; row < table->rows; row++) {
        char *field = wm_lower_case(wm_table_cell(table, row, "field"));
        size_t edits = wm_edit_distance(lower_case_name, field, MOST_EDITS);
        /* People leave out a word such as PIPE_ after DCGM_FI_PROF_. */
        const char *meaning = strstr(lower_case_name, "prof_");
        if (edits > MOST_EDITS && meaning && strchr(meaning + strlen("prof_"), '_') &&
            wm_ends_with(field, meaning + strlen("prof")))
            edits = MOST_EDITS;
        if (edits < least) {
            least = edits;
            nearest = wm_table_cell(table, row, "field");
        }
        free(field);
    }
    return nearest;
}
