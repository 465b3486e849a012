#include "model/definition.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"

static const char *const nvprof_architectures[] = {"Kepler", "Maxwell", "Pascal", "Volta"};

static struct wm_definition *definitions;
static size_t definition_count;

static void read_table(const struct wm_table *table, bool portable)
{
    struct wm_definition *definition = NULL;
    for (size_t row = 0; row < table->rows; row++) {
        const char *name = wm_table_cell(table, row, "name");
        if (!definition || strcmp(definition->name, name) != 0) {
            definition = WM_APPEND(definitions, definition_count);
            *definition = (struct wm_definition){
                .name = name,
                .unit = wm_table_cell(table, row, "unit"),
                .portable = portable,
                .is_total = portable && *wm_table_cell(table, row, "total"),
                .about = portable ? wm_table_cell(table, row, "about") : "",
                .had = portable ? "" : wm_table_cell(table, row, "had"),
                .except = portable ? "" : wm_table_cell(table, row, "except"),
                .nearest = wm_table_cell(table, row, "nearest"),
            };
        }
        if (!*wm_table_cell(table, row, "formula"))
            continue;
        *WM_APPEND(definition->variants, definition->variant_count) = (struct wm_variant){
            .where = portable ? wm_table_cell(table, row, "where") : "",
            .mode = portable ? wm_table_cell(table, row, "mode") : "",
            .formula = wm_table_cell(table, row, "formula"),
            .note = wm_table_cell(table, row, "note"),
            .proxy = portable && *wm_table_cell(table, row, "proxy"),
        };
    }
}

static void read_tables(void)
{
    read_table(wm_data(WM_DATA_PORTABLE), true);
    read_table(wm_data(WM_DATA_NVPROF), false);
    (void)WM_APPEND(definitions, definition_count);
}

const struct wm_definition *wm_definitions(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_tables);
    return definitions;
}

const struct wm_definition *wm_definition_find(const char *name)
{
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

const struct wm_definition *wm_definition_find_nvprof(const char *name)
{
    for (const struct wm_definition *each = wm_definitions(); each->name; each++)
        if (!each->portable && strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

bool wm_definition_had_on(const struct wm_definition *definition, const char *architecture)
{
    return strchr(definition->had, *architecture) != NULL;
}

bool wm_definition_in_nvprof(const struct wm_definition *definition, const struct wm_chip *chip)
{
    bool differs = *definition->except && wm_chip_matches(chip, definition->except);
    for (size_t i = 0; i < WM_COUNT_OF(nvprof_architectures); i++)
        if (wm_chip_has(chip, nvprof_architectures[i]))
            return wm_definition_had_on(definition, nvprof_architectures[i]) != differs;
    return false;
}

char *wm_definition_architectures(const struct wm_definition *definition)
{
    struct wm_strings words = {0};
    size_t left = strlen(definition->had);
    for (size_t i = 0; i < WM_COUNT_OF(nvprof_architectures); i++) {
        if (!wm_definition_had_on(definition, nvprof_architectures[i]))
            continue;
        wm_strings_add(&words, nvprof_architectures[i]);
        if (--left)
            wm_strings_add(&words, left == 1 ? " and " : ", ");
    }
    char *text = wm_strings_join(&words, "");
    wm_strings_clear(&words);
    return text;
}

void wm_renames_of(const char *name, struct wm_strings *names)
{
    const struct wm_table *table = wm_data(WM_DATA_RENAMES);
    for (size_t row = 0; row < table->rows; row++) {
        const char *sides[] = {wm_table_cell(table, row, "one"),
                               wm_table_cell(table, row, "other")};
        for (size_t side = 0; side < 2; side++)
            if (wm_starts_with(name, sides[side]))
                wm_strings_take(names, wm_format("%s%s", sides[!side], name + strlen(sides[side])));
    }
}
