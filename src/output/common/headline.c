#include "output/common/headline.h"

#include <string.h>

#include "base/data.h"

enum {
    FEWEST = 8
};

bool *wm_choose_headline(const struct wm_metric *metrics, size_t count, size_t most)
{
    bool *shown = wm_alloc(count, sizeof(*shown));
    const struct wm_table *table = wm_data(WM_DATA_HEADLINE);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        shown[i] = count <= most;
        for (size_t row = 0; !shown[i] && row < table->rows; row++) {
            const char *name = wm_table_cell(table, row, "name");
            shown[i] = strcmp(name, metrics[i].request) == 0 ||
                       (metrics[i].formula && strcmp(name, metrics[i].formula) == 0);
        }
        chosen += shown[i];
    }
    for (size_t i = 0; i < count && chosen < FEWEST; i++) {
        chosen += !shown[i];
        shown[i] = true;
    }
    return shown;
}
