#include "analysis/diff/direction.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/data.h"

const char *wm_direction_name(enum wm_direction direction)
{
    static const char *const names[] = {
        [WM_BETTER_EITHER] = "either", [WM_BETTER_LOWER] = "lower", [WM_BETTER_HIGHER] = "higher"};
    return names[direction];
}

enum wm_direction wm_direction_of(const char *name, const char *unit, bool is_count)
{
    char *plain = wm_format("%s", name);
    for (char *at = plain; *at; at++)
        *at = (char)(*at == ' ' ? '_' : tolower((unsigned char)*at));
    const struct wm_table *table = wm_data(WM_DATA_DIRECTIONS);
    const char *better = NULL;
    for (size_t row = 0; !better && row < table->rows; row++) {
        const char *units = wm_table_cell(table, row, "units");
        if ((is_count || !*wm_table_cell(table, row, "kind")) &&
            wm_cell_matches(wm_table_cell(table, row, "names"), plain) &&
            (!*units || wm_cell_matches(units, unit)))
            better = wm_table_cell(table, row, "better");
    }
    enum wm_direction direction = better ? WM_BETTER_HIGHER : WM_BETTER_EITHER;
    while (direction && strcmp(wm_direction_name(direction), better) != 0)
        direction--;
    free(plain);
    return direction;
}
