#include "import/text/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/text/labels.h"

enum {
    MOST_COLUMNS = 20000,
    MOST_UNITS = 1000,
    LONGEST_UNIT = 60,
    KEY_BYTES = 1024,
};

struct wm_text_column {
    /* It owns the texts, and has the base unit. */
    struct wm_label label;
    /* The first column with this name and unit, which may be this one. */
    size_t first;
    /* The next in the same place, plus 1. */
    size_t next;
    /* In a place's first column: the last of the place that last_launch filled. */
    size_t last_filled;
    uint64_t last_launch;
    double last_value;
    bool has_value;
    bool ends_launch;
    /* In some launch it was not equal to the first. */
    bool differs;
    /* In a first column, once the survey is over. It may be NULL. */
    struct wm_text_column *describer;
    /* Plus 1. */
    size_t metric;
};

const struct wm_text_unit *wm_columns_unit(struct wm_columns *columns, const struct wm_label *label)
{
    static const struct wm_text_unit unknown = {"", NAN};
    bool binary = label->source != WM_FROM_NCU;
    if (columns->unit_count == MOST_UNITS || strnlen(label->unit, LONGEST_UNIT) == LONGEST_UNIT) {
        columns->overflowed = true;
        return &unknown;
    }
    char key[LONGEST_UNIT + 1] = {binary ? '2' : '1'};
    memcpy(key + 1, label->unit, strlen(label->unit));
    int64_t *number = wm_index_at(&columns->by_spelling, key);
    if (!*number) {
        struct wm_text_unit *unit = WM_APPEND(columns->units, columns->unit_count);
        unit->base = wm_base_unit(label->unit, binary, &unit->scale);
        /* ncu writes 2,614 %/byte as 2.61 %/Kbyte. */
        if (wm_starts_with(label->unit, "%/"))
            unit->scale = 1 / unit->scale;
        *number = (int64_t)columns->unit_count;
    }
    return &columns->units[*number - 1];
}

void wm_columns_next_launch(struct wm_columns *columns)
{
    if (columns->last_put)
        columns->items[columns->last_put - 1].ends_launch = true;
    columns->last_put = 0;
    columns->launch++;
}

bool wm_columns_at_usual_end(const struct wm_columns *columns)
{
    return columns->last_put && columns->items[columns->last_put - 1].ends_launch;
}

static int64_t *entry_of(struct wm_index **index, const char *const *parts, size_t count)
{
    char key[KEY_BYTES], *end = key;
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, parts[i], strnlen(parts[i], (size_t)(key + KEY_BYTES - end) - count));
        *end = '\n';
        end += i + 1 < count && end < key + KEY_BYTES - count;
    }
    *end = 0;
    return wm_index_at(index, key);
}

static size_t add_column(struct wm_columns *columns, const struct wm_label *label, const char *unit)
{
    int64_t *first = entry_of(&columns->by_name_and_unit, (const char *[]){unit, label->name}, 2);
    if (!*first)
        *first = (int64_t)columns->count + 1;
    *WM_APPEND(columns->items, columns->count) =
        (struct wm_text_column){.label = {.source = label->source,
                                          .section = wm_strdup(label->section),
                                          .table = wm_strdup(label->table),
                                          .name = wm_strdup(label->name),
                                          .unit = wm_strdup(unit)},
                                .first = (size_t)*first - 1};
    return columns->count;
}

/* The first in the label's place that this launch has not filled, or NULL. */
static struct wm_text_column *free_column(struct wm_columns *columns, const struct wm_label *label,
                                          const char *unit, bool may_add)
{
    may_add &= columns->count < MOST_COLUMNS;
    int64_t *start = entry_of(&columns->by_place,
                              (const char *[]){unit, label->name, label->section, label->table}, 4);
    if (!*start && may_add)
        *start = (int64_t)add_column(columns, label, unit);
    if (!*start)
        return NULL;
    size_t head = (size_t)*start - 1, number = head + 1;
    if (columns->items[head].last_launch == columns->launch) {
        size_t last = columns->items[head].last_filled;
        number = columns->items[last].next;
        if (!number && may_add) {
            number = add_column(columns, label, unit);
            columns->items[last].next = number;
        }
        if (!number)
            return NULL;
    }
    columns->items[head].last_filled = number - 1;
    return &columns->items[number - 1];
}

void wm_columns_put(struct wm_columns *columns, struct wm_builder *builder,
                    const struct wm_label *label, const struct wm_text_unit *unit, double value)
{
    struct wm_text_column *column = free_column(columns, label, unit->base, !builder);
    columns->overflowed |= !column;
    if (!column)
        return;
    columns->last_put = column->first + 1;
    column->last_launch = columns->launch;
    column->last_value = value;
    column->label.failed |= label->failed;
    if (builder) {
        if (column->metric)
            wm_builder_set(builder, column->metric - 1, value);
    } else if (!isnan(value)) {
        const struct wm_text_column *first = &columns->items[column->first];
        column->has_value = true;
        column->differs |= first->last_launch == columns->launch && !isnan(first->last_value) &&
                           first->last_value != value;
    }
}

/* For a label that stands for another value elsewhere. */
static char *distinct_name(const struct wm_label *label, struct wm_index **taken)
{
    const char *place = *label->table ? label->table : label->section;
    char *name = *place ? wm_format("%s (%s)", label->name, place) : wm_strdup(label->name);
    int64_t repeat = ++*entry_of(taken, (const char *[]){label->unit, name}, 2) + !*place;
    if (repeat == 1)
        return name;
    char *numbered = wm_format("%s #%d", name, (int)repeat);
    free(name);
    return numbered;
}

static void declare(struct wm_text_column *column, bool takes_counter, struct wm_index **taken,
                    struct wm_builder *builder)
{
    const struct wm_label *label = &column->label;
    struct wm_strings texts = {0};
    struct wm_foreign_metric metric = {
        .name = label->name, .unit = label->unit, .known = label->failed};
    if (column->differs) {
        wm_strings_take(&texts, distinct_name(label, taken));
        metric.name = texts.items[0];
    }
    wm_describe_label(label, takes_counter, &metric, &texts);
    column->metric = wm_builder_metric(builder, &metric) + 1;
    wm_strings_clear(&texts);
}

/* Of the columns that repeat one value, one that is known as a counter describes them all. */
static void choose_describers(struct wm_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        struct wm_text_column *column = &columns->items[i], *first = &columns->items[column->first];
        if (!first->describer && wm_label_has_counter(&column->label))
            first->describer = column;
    }
}

void wm_columns_declare(struct wm_columns *columns, struct wm_builder *builder)
{
    columns->last_put = 0;
    choose_describers(columns);
    /* ncu prints n/a with no unit, which must not make a second metric of the same name. */
    struct wm_index *has_value = NULL, *taken = NULL;
    for (size_t i = 0; i < columns->count; i++)
        *wm_index_at(&has_value, columns->items[i].label.name) |= columns->items[i].has_value;

    for (size_t i = 0; i < columns->count; i++) {
        struct wm_text_column *column = &columns->items[i], *first = &columns->items[column->first];
        struct wm_text_column *describer = first->describer;
        if (!column->has_value && !*column->label.unit &&
            *wm_index_at(&has_value, column->label.name))
            continue;
        if (column->differs) {
            declare(column, column == describer, &taken, builder);
            continue;
        }
        if (!describer || describer->differs)
            describer = first;
        if (!describer->metric)
            declare(describer, true, &taken, builder);
        column->metric = describer->metric;
    }
    wm_index_clear(&has_value);
    wm_index_clear(&taken);
}

void wm_columns_clear(struct wm_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        const struct wm_label *label = &columns->items[i].label;
        free((char *)label->section);
        free((char *)label->table);
        free((char *)label->name);
        free((char *)label->unit);
    }
    for (size_t i = 0; i < columns->unit_count; i++)
        free(columns->units[i].base);
    free(columns->items);
    free(columns->units);
    wm_index_clear(&columns->by_place);
    wm_index_clear(&columns->by_name_and_unit);
    wm_index_clear(&columns->by_spelling);
    *columns = (struct wm_columns){0};
}
