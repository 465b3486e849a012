#include "model/communication.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "base/kernel_name.h"
#include "model/name.h"

bool wm_kernel_communicates(const char *name)
{
    const struct wm_table *table = wm_data(WM_DATA_COMMUNICATION);
    char *bare_name = wm_kernel_bare_name(name);
    char *whole = wm_lower_case(name), *bare = wm_lower_case(bare_name);
    size_t row = 0;
    for (; row < table->rows; row++) {
        const char *patterns = wm_table_cell(table, row, "kernels");
        if (wm_cell_matches(patterns, whole) || wm_cell_matches(patterns, bare))
            break;
    }
    free(whole);
    free(bare);
    free(bare_name);
    return row < table->rows && !*wm_table_cell(table, row, "local");
}

void wm_communication_domains(char *text, size_t size)
{
    const struct wm_table *table = wm_data(WM_DATA_COMMUNICATION);
    *text = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const char *domain = wm_table_cell(table, row, "domain");
        size_t used = strlen(text);
        if (*domain && used + strlen(domain) + 1 < size)
            snprintf(text + used, size - used, "%s\n", domain);
    }
}
