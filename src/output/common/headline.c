#include "output/common/headline.h"

#include <string.h>

#include "base/table.h"

extern const char wm_data_headline[];

enum {
    FEWEST = 8
};

bool *wm_choose_headline(const struct wm_metric *metrics, size_t count, size_t most)
{
    bool *shown = wm_alloc(count, sizeof(*shown));
    struct wm_table table;
    wm_table_parse(&table, wm_data_headline);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        shown[i] = count <= most;
        for (size_t row = 0; !shown[i] && row < table.rows; row++) {
            const char *name = wm_table_cell(&table, row, "name");
            shown[i] = strcmp(name, metrics[i].request) == 0 ||
                       (metrics[i].formula && strcmp(name, metrics[i].formula) == 0);
        }
        chosen += shown[i];
    }
    wm_table_clear(&table);
    for (size_t i = 0; i < count && chosen < FEWEST; i++) {
        chosen += !shown[i];
        shown[i] = true;
    }
    return shown;
}
